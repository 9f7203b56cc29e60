"""Hit testing, scrolling and keyboard focus for the desktop's controls."""

from collections.abc import Callable, Iterator

from morphpose._editor import shapes
from morphpose._editor.editor import Editor, Frame
from morphpose._editor.events import LEFT, Event, Pixel
from morphpose._editor.shapes import Box, Shape
from morphpose._editor.ui.controls import Button, Panel, PlacedControl, Slider, TextField
from morphpose._editor.ui.layout import GAP
from morphpose._viewer.control_shapes import background_of, shapes_of, value_at
from morphpose._viewer.text_edit import Clipboard, TextEdit, edited

PIXELS_PER_NOTCH = 60  # scrolled by the wheel
SCROLLBAR = 9  # the width in pixels in which a press grabs the scrollbar


class DesktopEditor:
    """Wraps an editor: turns a window's raw events into uses of controls, and draws the controls as shapes.

    Besides the editor's kinds of event, it takes a "text" event for each character that is typed.
    """

    def __init__(self, editor: Editor, host: Clipboard) -> None:
        self.editor, self._host = editor, host
        self._pointer: Pixel | None = None
        self._scrolls: dict[str, float] = {}
        self._edit: TextEdit | None = None
        self._last_focus_request = ""  # the id of the field that last asked for the focus
        self._capture: Callable[[Event], None] | None = None  # gets pointer events until the release
        self._sync_with_panels()

    def handle(self, event: Event) -> None:
        if event.kind in ("move", "press", "release", "wheel"):
            self._pointer = event.pixel
            self._handle_pointer(event)
        elif self._edit and event.kind in ("key", "text"):
            self._handle_key(self._edit, event)
        elif event.kind != "text":
            self._pointer = None if event.kind == "leave" else self._pointer
            self._capture = None if event.kind == "key" else self._capture
            self.editor.handle(event)
        self._sync_with_panels()

    def frame(self, time: float) -> Frame:
        frame = self.editor.frame(time)
        self._sync_with_panels()
        is_free = self._pointer and not self.editor.is_dragging
        _, hovered = self._under(self._pointer) if self._pointer and is_free else (None, None)
        drawn: list[Shape] = []
        for panel in frame.panels:
            drawn += background_of(panel)
            for item in self._visible_items(panel):
                edit = self._edit if self._edit and self._edit.field_id == item.id else None
                drawn += shapes_of(
                    item.control, item.box, panel.style, bool(hovered and hovered.id == item.id), edit
                )
            drawn += filter(None, [self._thumb(panel)])
        return frame._replace(shapes=frame.shapes + drawn)

    def _sync_with_panels(self) -> None:
        """Drop the state of controls that have gone, scroll new panels, and focus a new field that asks."""
        panels = self.editor.panels
        self._scrolls = {
            panel.name: self._scrolls.get(panel.name, _initial_scroll(panel)) for panel in panels
        }
        fields = self._fields()
        asking = next((name for name, field in fields.items() if field.takes_focus), "")
        if asking and asking != self._last_focus_request:
            self._edit = TextEdit(asking, fields[asking].text)
        self._last_focus_request = asking
        if self._edit and self._edit.field_id not in fields:
            self._edit = None

    def _fields(self) -> dict[str, TextField]:
        items = (item for panel in self.editor.panels for item in panel.items)
        return {item.id: item.control for item in items if isinstance(item.control, TextField)}

    # Scrolling

    def _scroll(self, panel: Panel) -> float:
        return min(max(self._scrolls[panel.name], 0), _overflow(panel))

    def _visible_items(self, panel: Panel) -> Iterator[PlacedControl]:
        """The visible controls, in window coordinates. Nothing is clipped, so panels scroll by whole rows."""
        scroll, shift = self._scroll(panel), _overflow(panel)
        if scroll < shift:
            tops = (item.box.y - GAP for item in panel.items if item.box.x <= GAP)
            shift = max((top for top in tops if 0 <= top <= scroll), default=0)
        for item in panel.items:
            x, y, _, height, *_ = box = item.box
            if 0 <= y - shift <= panel.box.height - height + 1:
                yield item._replace(box=box._replace(x=panel.box.x + x, y=panel.box.y + y - shift))

    def _thumb(self, panel: Panel) -> Box | None:
        """The scrollbar's thumb, if the panel scrolls."""
        if not _overflow(panel):
            return None
        box, room = panel.box, panel.box.height - 2 * GAP
        length = max(room * box.height / panel.content_height, 16)
        top = box.y + GAP + (room - length) * self._scroll(panel) / _overflow(panel)
        return Box(box.x + box.width - 6, top, 4, length, shapes.DISABLED, 2)

    # The pointer

    def _under(self, pixel: Pixel) -> tuple[Panel | None, PlacedControl | None]:
        panels = (
            panel for panel in self.editor.panels[::-1] if not panel.is_inert and panel.box.holds(pixel)
        )
        if not (panel := next(panels, None)):
            return None, None
        return panel, next(
            (item for item in self._visible_items(panel) if item.box.holds(pixel, GAP / 2)), None
        )

    def _handle_pointer(self, event: Event) -> None:
        if self._capture and event.kind in ("move", "release"):
            capture, self._capture = self._capture, None if event.kind == "release" else self._capture
            capture(event)
            return
        panel, item = self._under(event.pixel)
        if event.kind == "press" and self._edit and not (item and item.id == self._edit.field_id):
            self._leave_field(self._edit, event)
        passes = event.kind == "release" or (event.kind == "press" and (event.button != LEFT or event.shift))
        is_recorded = event.kind == "move" and self.editor.switcher.mode.is_recording
        if panel is None or passes or is_recorded or self.editor.is_dragging:
            self.editor.handle(event)
        elif event.kind == "wheel":
            self._scrolls[panel.name] = self._scroll(panel) - PIXELS_PER_NOTCH * event.amount
        else:
            self.editor.handle(event._replace(kind="leave"))
            if event.kind == "press":
                self._press(panel, item, event)

    def _press(self, panel: Panel, item: PlacedControl | None, event: Event) -> None:
        def scroll(moved: Event) -> None:
            fraction = (moved.y - panel.box.y) / panel.box.height
            self._scrolls[panel.name] = fraction * panel.content_height - panel.box.height / 2

        def slide(slider: Slider, placed: PlacedControl, moved: Event) -> None:
            kind, value = "use" if moved.kind == "release" else "slide", value_at(slider, placed.box, moved.x)
            self.editor.handle(moved._replace(kind=kind, control=placed.id, amount=value))

        if _overflow(panel) and event.x >= panel.box.x + panel.box.width - SCROLLBAR:
            self._capture = scroll
        elif item and isinstance(slider := item.control, Slider):
            self._capture = lambda moved: slide(slider, item, moved)
        elif item and isinstance(item.control, TextField):
            is_again = self._edit and self._edit.field_id == item.id
            self._edit = (
                self._edit._replace(caret=len(self._edit.text))
                if self._edit and is_again
                else TextEdit(item.id, item.control.text)
            )
        elif item and isinstance(item.control, Button):
            self.editor.handle(event._replace(kind="use", control=item.id))
        if self._capture:
            self._capture(event)

    # The keyboard

    def _handle_key(self, edit: TextEdit, event: Event) -> None:
        if changed := edited(edit, event, self._host):
            self._edit = changed
            if self._fields()[edit.field_id].is_live:
                self.editor.handle(Event("slide", event.time, key=changed.text, control=changed.field_id))
        elif event.key == "Escape":
            self._edit = None
            if self.editor.session.ui.menu:
                self.editor.handle(event)
        elif event.key == "Enter":
            self._edit = None
            self._enter(edit, event)
        elif event.key == "Tab":
            self._leave_field(edit, event)
            names = list(fields := self._fields())
            if edit.field_id in names:
                following = names[(names.index(edit.field_id) + (-1 if event.shift else 1)) % len(names)]
                self._edit = TextEdit(following, fields[following].text)
        elif event.ctrl:
            self._leave_field(edit, event)
            self.editor.handle(event)

    def _leave_field(self, edit: TextEdit, event: Event) -> None:
        self._edit, field = None, self._fields()[edit.field_id]
        if edit.text != field.text and not field.needs_enter:
            self._enter(edit, event)

    def _enter(self, edit: TextEdit, event: Event) -> None:
        self.editor.handle(Event("use", event.time, key=edit.text, control=edit.field_id))


def _overflow(panel: Panel) -> float:
    return max(panel.content_height - panel.box.height, 0)


def _initial_scroll(panel: Panel) -> float:
    """A menu of choices opens with the current one in the middle."""
    chosen = (item.box.y for item in panel.items if isinstance(item.control, Button) and item.control.active)
    return next(chosen, 0) - panel.box.height / 2 if panel.style == "menu" and panel.name != "more" else 0
