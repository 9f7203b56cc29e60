"""What a browser would do for the editor's controls: drawing, hitting, scrolling and typing."""

from collections.abc import Callable, Iterator

from morphpose._editor import shapes
from morphpose._editor.editor import Editor, Frame
from morphpose._editor.events import LEFT, Event, Pixel
from morphpose._editor.shapes import Box, Shape
from morphpose._editor.ui.controls import Button, Panel, Placed, Slider, TextField
from morphpose._editor.ui.layout import GAP
from morphpose._viewer.control_shapes import Typing, ground_of, shapes_of, value_at

NOTCH = 60  # pixels that the wheel scrolls
SCROLLBAR = 9  # the width that takes a press
LONGEST_TEXT = 1000
EDITING_KEYS = ("Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End")


class DrawnEditor:
    """Takes a window's raw events, with "text" for each letter typed, and adds the controls to the shapes."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._pointer: Pixel | None = None
        self._scrolls: dict[str, float] = {}
        self._typing: Typing | None = None
        self._offered = ""  # the last field that asked for the keyboard
        self._held: Callable[[Event], None] | None = None  # takes the pointer's events, up to the release
        self._keep_up()

    def handle(self, event: Event) -> None:
        if event.kind in ("move", "press", "release", "wheel"):
            self._pointer = event.pixel
            self._point(event)
        elif self._typing and event.kind in ("key", "text"):
            self._type(self._typing, event)
        elif event.kind != "text":
            self._pointer = None if event.kind == "leave" else self._pointer
            self._held = None if event.kind == "key" else self._held
            self.editor.handle(event)
        self._keep_up()

    def frame(self, time: float) -> Frame:
        frame = self.editor.frame(time)
        self._keep_up()
        is_free = self._pointer and not self.editor.is_dragging
        _, hovered = self._under(self._pointer) if self._pointer and is_free else (None, None)
        drawn: list[Shape] = []
        for panel in frame.panels:
            drawn += ground_of(panel)
            for item in self._in_sight(panel):
                typing = self._typing if self._typing and self._typing.id == item.id else None
                drawn += shapes_of(
                    item.control, item.box, panel.look, bool(hovered and hovered.id == item.id), typing
                )
            drawn += filter(None, [self._thumb(panel)])
        return frame._replace(shapes=frame.shapes + drawn)

    def _keep_up(self) -> None:
        """Forget what has gone, open a long menu at its choice, and give a new field the keyboard."""
        panels = self.editor.panels
        self._scrolls = {own.name: self._scrolls.get(own.name, _opening_scroll(own)) for own in panels}
        fields = self._fields()
        asking = next((name for name, field in fields.items() if field.takes_focus), "")
        if asking and asking != self._offered:
            self._typing = Typing(asking, fields[asking].text)
        self._offered = asking
        if self._typing and self._typing.id not in fields:
            self._typing = None

    def _fields(self) -> dict[str, TextField]:
        items = (item for panel in self.editor.panels for item in panel.items)
        return {item.id: item.control for item in items if isinstance(item.control, TextField)}

    # Scrolling

    def _scroll(self, panel: Panel) -> float:
        return min(max(self._scrolls[panel.name], 0), _overflow(panel))

    def _in_sight(self, panel: Panel) -> Iterator[Placed]:
        """With their boxes in the window. Nothing clips them, so a panel scrolls by whole rows."""
        scroll, shift = self._scroll(panel), _overflow(panel)
        if scroll < shift:
            tops = (item.box.y - GAP for item in panel.items if item.box.x <= GAP)
            shift = max((top for top in tops if 0 <= top <= scroll), default=0)
        for item in panel.items:
            x, y, _, height, *_ = box = item.box
            if 0 <= y - shift <= panel.box.height - height + 1:
                yield item._replace(box=box._replace(x=panel.box.x + x, y=panel.box.y + y - shift))

    def _thumb(self, panel: Panel) -> Box | None:
        if not _overflow(panel):
            return None
        box, room = panel.box, panel.box.height - 2 * GAP
        length = max(room * box.height / panel.content_height, 16)
        top = box.y + GAP + (room - length) * self._scroll(panel) / _overflow(panel)
        return Box(box.x + box.width - 6, top, 4, length, shapes.DISABLED, 2)

    # The pointer

    def _under(self, pixel: Pixel) -> tuple[Panel | None, Placed | None]:
        panels = (own for own in reversed(self.editor.panels) if not own.is_inert and own.box.holds(pixel))
        if not (panel := next(panels, None)):
            return None, None
        return panel, next((item for item in self._in_sight(panel) if item.box.holds(pixel, GAP / 2)), None)

    def _point(self, event: Event) -> None:
        if self._held and event.kind in ("move", "release"):
            held, self._held = self._held, None if event.kind == "release" else self._held
            held(event)
            return
        panel, item = self._under(event.pixel)
        if event.kind == "press" and self._typing and not (item and item.id == self._typing.id):
            self._stop_typing(self._typing, event)
        passes = event.kind == "release" or (event.kind == "press" and (event.button != LEFT or event.shift))
        is_performing = event.kind == "move" and self.editor.machine.mode.is_recording
        if panel is None or passes or is_performing or self.editor.is_dragging:
            self.editor.handle(event)
        elif event.kind == "wheel":
            self._scrolls[panel.name] = self._scroll(panel) - NOTCH * event.amount
        else:
            self.editor.handle(event._replace(kind="leave"))
            if event.kind == "press":
                self._press(panel, item, event)

    def _press(self, panel: Panel, item: Placed | None, event: Event) -> None:
        def scroll(own: Event) -> None:
            share = (own.y - panel.box.y) / panel.box.height
            self._scrolls[panel.name] = share * panel.content_height - panel.box.height / 2

        def slide(slider: Slider, placed: Placed, own: Event) -> None:
            kind, value = "use" if own.kind == "release" else "slide", value_at(slider, placed.box, own.x)
            self.editor.handle(own._replace(kind=kind, control=placed.id, amount=value))

        if _overflow(panel) and event.x >= panel.box.x + panel.box.width - SCROLLBAR:
            self._held = scroll
        elif item and isinstance(slider := item.control, Slider):
            self._held = lambda own: slide(slider, item, own)
        elif item and isinstance(item.control, TextField):
            is_again = self._typing and self._typing.id == item.id
            self._typing = (
                self._typing._replace(caret=len(self._typing.text))
                if self._typing and is_again
                else Typing(item.id, item.control.text)
            )
        elif item and isinstance(item.control, Button):
            self.editor.handle(event._replace(kind="use", control=item.id))
        if self._held:
            self._held(event)

    # The keyboard

    def _type(self, typing: Typing, event: Event) -> None:
        field = self._fields()[typing.id]
        if event.kind == "text" or event.key in EDITING_KEYS or (event.ctrl and event.key == "a"):
            self._typing = _edited(typing, event)
            if field.is_live:
                self._enter(self._typing, event)
        elif event.key == "Escape":
            self._typing = None
            if self.editor.session.menu:
                self.editor.handle(event)
        elif event.key == "Enter":
            self._typing = None
            self._enter(typing, event)
        elif event.key == "Tab":
            self._stop_typing(typing, event)
            names = list(fields := self._fields())
            if typing.id in names:
                following = names[(names.index(typing.id) + (-1 if event.shift else 1)) % len(names)]
                self._typing = Typing(following, fields[following].text)
        elif event.ctrl:
            self._stop_typing(typing, event)
            self.editor.handle(event)

    def _stop_typing(self, typing: Typing, event: Event) -> None:
        self._typing, field = None, self._fields()[typing.id]
        if typing.text != field.text and not field.needs_enter:
            self._enter(typing, event)

    def _enter(self, typing: Typing, event: Event) -> None:
        self.editor.handle(Event("use", event.time, key=typing.text, control=typing.id))


def _edited(typing: Typing, event: Event) -> Typing:
    text, caret = typing.text, typing.caret
    start, end = (0, len(text)) if caret is None else (caret, caret)
    moves = {
        "ArrowLeft": max(start - 1, 0),
        "ArrowRight": min(end + 1, len(text)),
        "Home": 0,
        "End": len(text),
    }
    if event.kind == "key" and event.key not in ("Backspace", "Delete"):
        return typing._replace(caret=moves.get(event.key))  # Ctrl+A is no move, and selects it all
    if event.kind == "key" and caret is not None:
        start, end = (moves["ArrowLeft"], end) if event.key == "Backspace" else (start, moves["ArrowRight"])
    letter = event.key if event.kind == "text" and len(text) < LONGEST_TEXT else ""
    return Typing(typing.id, text[:start] + letter + text[end:], start + len(letter))


def _overflow(panel: Panel) -> float:
    return max(panel.content_height - panel.box.height, 0)


def _opening_scroll(panel: Panel) -> float:
    """A menu of choices opens with the current one in the middle."""
    chosen = (item.box.y for item in panel.items if isinstance(item.control, Button) and item.control.active)
    return next(chosen, 0) - panel.box.height / 2 if panel.look == "menu" and panel.name != "more" else 0
