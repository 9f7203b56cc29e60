"""Positioning the controls. The pad fills the window, so they are kept to its edges. Lengths are pixels."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from morphpose._editor.modes.mode import ModeSwitcher
from morphpose._editor.shapes import Box
from morphpose._editor.timeline import ruler
from morphpose._editor.typeface import width_of, wrapped
from morphpose._editor.ui.commands import Commands
from morphpose._editor.ui.controls import (
    Button,
    Control,
    Menu,
    Note,
    Panel,
    PanelStyle,
    PlacedControl,
    ProgressBar,
    Row,
    Slider,
    TextField,
)
from morphpose._editor.ui.key_menu import key_menu
from morphpose._editor.ui.state import Message

EDGE = 6  # from the window's edge to a control
GAP = 4
PADDING = 10  # at each end of a control
ARROW_WIDTH = 13  # for the arrow on a button that opens a menu
INDENT, MAX_DEPTH = 9, 12  # a tree's indentation for each level, and the deepest level that is indented
SMALL_TEXT = 11
# The heights of a row, of a slider or two-line button, and of a line of text.
ROW, TALL_ROW, LINE = 26, 38, 17
BELOW_TOOLBAR = EDGE + ROW + GAP
MAX_BUTTON_WIDTH, MAX_MENU_WIDTH = 170, 380
SIDE_WIDTHS = 176, 214  # the side panel's minimum and maximum
MAX_ROWS_WITHOUT_SEARCH = {  # by the name of the list
    "morphs": 8,
    "nodes": 8,
    "parts": 8,
    "pass's morphs": 8,
    "clips": 12,
}
MAX_ROWS = 400
MAX_MESSAGE_WIDTH, MAX_MESSAGE_LINES = 600, 12
MIN_RULER_WIDTH = 260  # with less room than this between its controls, the ruler gets a row of its own
ESSENTIAL_HINTS = 3  # the hints get a second line only if fewer than this many fit on the first
HINT_SEPARATOR = "   ·   "


def lay_out(switcher: ModeSwitcher, commands: Commands) -> list[Panel]:
    """The panels for the editor's current state, from back to front."""
    return _Layout(switcher, commands).panels


class _Layout:
    def __init__(self, switcher: ModeSwitcher, commands: Commands) -> None:
        self._switcher, self._session, self._commands = switcher, switcher.session, commands
        self._width, self._height = self._session.pad.size
        self._free_bottom = self._height  # the y of the top of the panels that are stacked at the bottom
        self.panels: list[Panel] = []
        self._add_toolbar()
        self._add_hints()
        if timeline := switcher.mode.timeline_controls():
            self._add_timeline(*timeline)
        self._add_side()
        if job := self._session.ui.job:
            self._add_at_bottom(
                "job", "card", [[ProgressBar(job.title, job.progress), Button("Cancel", job.cancel)]], 340
            )
        if (offer := commands.offer()) and not switcher.mode.ignores_controls:
            self._add_message("offer", offer)
        if failure := self._session.blender.error:
            self._add_message("failure", Message(failure, is_error=True))
        for number, message in enumerate(self._session.ui.messages):
            self._add_message("question" if message.answers else f"message {number}", message)
        if self._session.ui.menu:
            self._add_menu(*self._session.ui.menu)

    def _add_toolbar(self) -> None:
        modes, tools = self._commands.modes(), self._commands.tools()
        shown = [tool._replace(shortcut="") for tool in tools]

        def more() -> list[Button]:
            overflow = self._commands.tools()[len(shown) :]
            return [_titled(tool) for tool in overflow] + self._commands.extras()

        last = Button("More", menu=Menu("more", more))
        room = self._width - 2 * EDGE - _total_width([last]) - GAP
        named = [mode._replace(shortcut="") for mode in modes]
        lettered = [mode._replace(label=mode.shortcut, shortcut="") for mode in modes]
        modes = next((style for style in (modes, named) if _total_width(style) <= room), lettered)
        while shown and _total_width(shown) > room - _total_width(modes) - 2 * GAP:
            shown.pop()
        last = last._replace(is_unsaved=any(tool.is_unsaved for tool in tools[len(shown) :]))
        self._add_bar("modes", modes, EDGE)
        self._add_bar("tools", [*shown, last], self._width - EDGE - _total_width([*shown, last]))

    def _add_bar(self, name: str, buttons: list[Button], left: float) -> None:
        is_inert = self._switcher.mode.ignores_controls
        row = [button.only_if(not is_inert) for button in buttons]
        items, _ = _placed(name, [row], _total_width(buttons), margin=0, fills=False)
        self.panels.append(
            Panel(name, "bar", Box(left, EDGE, _total_width(buttons), ROW), items, ROW, is_inert)
        )

    def _add_hints(self) -> None:
        room = self._width - 2 * PADDING
        lines = wrapped(HINT_SEPARATOR.join(self._switcher.mode.hints()), room, 3, HINT_SEPARATOR)
        is_enough = len(lines[0].split(HINT_SEPARATOR)) >= ESSENTIAL_HINTS or self._height < 240
        self._free_bottom += EDGE
        self._add_at_bottom("hints", "hints", [[Note(line)] for line in lines[: 2 - is_enough]], self._width)

    def _add_timeline(self, playback: Row, edits: Row) -> None:
        """The editor draws the ruler itself, in an empty panel. It is between the controls, or above them."""
        left, right = (sum(_button_width(control) + GAP for control in row) for row in (playback, edits))
        room = self._width - 2 * EDGE
        is_between = room - left - right >= MIN_RULER_WIDTH
        self._free_bottom -= ruler.HEIGHT + EDGE + (0 if is_between else ROW + GAP)
        box = Box(EDGE, self._free_bottom, room, ruler.HEIGHT)
        top = box.y + ((ruler.HEIGHT - ROW) / 2 if is_between else ruler.HEIGHT + GAP)
        shrink = min(room / (left + right), 1)
        for name, row, x, width in (
            ("playback", playback, 0, left),
            ("edits", edits, room - shrink * right + GAP, right),
        ):
            items, _ = _placed(name, [row], shrink * width - GAP, margin=0)
            self.panels.append(Panel(name, "bar", Box(EDGE + x, top, shrink * width - GAP, ROW), items, ROW))
        box = box._replace(x=EDGE + left, width=room - left - right) if is_between else box
        self.panels.append(Panel("timeline", "bar", box, [], ruler.HEIGHT, is_inert=True))

    def _add_message(self, name: str, message: Message) -> None:
        lines = wrapped(message.text, min(self._width - 4 * PADDING, MAX_MESSAGE_WIDTH), MAX_MESSAGE_LINES)
        width = max(*map(width_of, lines), _total_width(message.answers)) + 2 * PADDING + 2 * GAP
        rows: list[Row] = [*([Note(line)] for line in lines), *filter(None, [message.answers])]
        self._add_at_bottom(name, "error" if message.is_error else "message", rows, width)

    def _add_at_bottom(self, name: str, style: PanelStyle, rows: Sequence[Row], width: float) -> None:
        width = min(width, self._width)
        items, height = _placed(name, rows, width)
        self._free_bottom -= height + EDGE
        is_inert = all(isinstance(item.control, Note) for item in items)
        box = Box((self._width - width) / 2, self._free_bottom, width, height)
        self.panels.append(Panel(name, style, box, items, height, is_inert))

    def _add_side(self) -> None:
        session, key = self._session, self._switcher.mode.posed_key
        if not key:
            return
        fixed, listed = self._switcher.mode.side_panel()
        search, listed = self._filtered("morphs", listed)
        rows = [[Button(key, menu=key_menu(self._switcher, key))], *fixed, *search]
        width = min(max(round(self._width / 4), SIDE_WIDTHS[0]), SIDE_WIDTHS[1], self._width / 2)
        room = Box(self._width - EDGE - width, BELOW_TOOLBAR, width, self._free_bottom - EDGE - BELOW_TOOLBAR)
        needed = room._replace(height=len(rows) * (ROW + GAP) + len(listed) * TALL_ROW)
        if needed.holds(session.pad.mapping.pixels(session.pad.site_of(key)).tolist(), ROW):
            room = room._replace(x=EDGE)  # move the panel to the left, so it doesn't cover the posed key
        self._add_column(("side", "morphs"), "card", rows, listed, room)

    def _add_menu(self, menu: Menu, anchor: Box) -> None:
        search, rows = self._filtered(menu.name, [[item] for item in menu.items()], takes_focus=True)
        search = [*([item] for item in menu.head()), *search]
        longest = sorted((row[0] for row in rows), key=lambda item: len(item.label))[-24:]
        longest += [row[0] for row in rows[:8]]  # a row with a short label may have a long detail
        width = max([*map(_natural_width, longest), 220 * bool(search)], default=0) + 6 * GAP
        width = min(width, MAX_MENU_WIDTH, self._width - 2 * EDGE)
        height = min(
            sum(_height(row) for row in [*search, *rows]) + 2 * GAP * (1 + len(search)) + GAP * len(search),
            self._height - 2 * EDGE,
        )
        below, above = self._height - EDGE - (anchor.y + anchor.height + GAP), anchor.y - GAP - EDGE
        if below >= min(height, above):
            top, height = anchor.y + anchor.height + GAP, min(height, below)
        else:
            top, height = anchor.y - GAP - min(height, above), min(height, above)
        left = min(
            max(anchor.x + anchor.width - width if anchor.width else anchor.x, EDGE),
            self._width - EDGE - width,
        )
        self._add_column(
            (f"{menu.name} search", menu.name), "menu", search, rows, Box(left, top, width, height)
        )

    def _filtered(
        self, name: str, rows: Sequence[Row], *, takes_focus: bool = False
    ) -> tuple[list[Row], Sequence[Row]]:
        """A search field if the list is long, and the rows whose labels contain every word typed in it."""
        if len(rows) <= MAX_ROWS_WITHOUT_SEARCH.get(name, MAX_ROWS):
            return [], rows
        searches = self._session.ui.searches
        text = searches.get(name, "")
        words = text.casefold().split()
        found = [row for row in rows if all(word in row[0].label.casefold() for word in words)]
        if len(found) > MAX_ROWS:
            found[MAX_ROWS:] = [[Note(f"Search for the other {len(found) - MAX_ROWS}")]]
        enter = partial(searches.__setitem__, name)
        field = TextField(f"Search the {name}", text, enter, "Search", is_live=True, takes_focus=takes_focus)
        return [[field]], found or [[Note("Nothing has that name")]]

    def _add_column(
        self,
        names: tuple[str, str],
        style: PanelStyle,
        fixed: Sequence[Row],
        listed: Sequence[Row],
        room: Box,
    ) -> None:
        """Add a panel of `fixed` rows above a scrolling one of `listed` rows. A short card merges the two."""
        if (
            listed
            and sum(_height(row) + GAP for row in fixed) + 3 * TALL_ROW > room.height
            and style == "card"
        ):
            fixed, listed = [*fixed, *listed], ()
        for name, rows, between in zip(names, (fixed, listed), (GAP, 0), strict=True):
            if rows:
                items, height = _placed(name, rows, room.width, between=between)
                box = room._replace(height=max(min(height, room.height), ROW))
                self.panels.append(Panel(name, style, box, items, height))
                room = room._replace(y=room.y + box.height + GAP, height=room.height - box.height - GAP)


def _placed(
    panel: str,
    rows: Sequence[Row],
    width: float,
    *,
    margin: float = GAP,
    between: float = 0,
    fills: bool = True,
) -> tuple[list[PlacedControl], float]:
    """Lay out `rows` from the top down. Returns the placed controls and their total height."""
    items, top, seen = list[PlacedControl](), margin, Counter[str]()
    for row in rows:
        left, height = margin, _height(row)
        widths = _widths(row, width - 2 * margin) if fills else map(_button_width, row)
        for control, control_width in zip(row, widths, strict=True):
            control_height = height if isinstance(control, Slider | ProgressBar) or len(row) == 1 else ROW
            seen[name := f"{panel}/{type(control).__name__}/{control.label}"] += 1
            items.append(
                PlacedControl(
                    f"{name}/{seen[name]}",
                    control,
                    Box(left, top + (height - control_height) / 2, control_width, control_height),
                )
            )
            left += control_width + GAP
        top += height + between
    return items, top - between + margin


def _widths(row: Row, width: float) -> list[float]:
    """The width of each control. A slider or progress bar gets the spare room; otherwise all stretch."""
    room = width - GAP * (len(row) - 1)
    if len(row) == 1:
        return [room]
    if any(isinstance(control, Slider | ProgressBar) for control in row):
        fixed = [
            0 if isinstance(item, Slider | ProgressBar) else min(_button_width(item), room / 3)
            for item in row
        ]
        return [length or room - sum(fixed) for length in fixed]
    preferred = [_button_width(control) or 1 for control in row]
    return [room * wanted / sum(preferred) for wanted in preferred]


def _height(row: Row) -> float:
    first = row[0]
    if isinstance(first, Note) and not first.shortcut:
        return LINE
    is_tall = any(
        isinstance(item, Slider | ProgressBar) or (isinstance(item, Button) and item.detail) for item in row
    )
    return TALL_ROW if is_tall else ROW


def _natural_width(control: Control) -> float:
    if isinstance(control, TextField):
        return width_of(control.caption) + max(width_of(control.text[:80]), 110) + 3 * PADDING
    shortcut = getattr(control, "shortcut", "")
    width = width_of(control.label[:200]) + (
        0.6 * PADDING + width_of(shortcut, SMALL_TEXT) if shortcut else 0
    )
    if isinstance(control, Button):
        width = max(
            width + ARROW_WIDTH * bool(control.menu), width_of(control.detail, SMALL_TEXT)
        ) + indent_of(control)
    return int(width) + 2 * PADDING + 1


def indent_of(button: Button) -> float:
    return INDENT * min(button.depth, MAX_DEPTH)


def _button_width(control: Control) -> float:
    if isinstance(control, TextField) or (isinstance(control, Button) and control.width):
        return control.width
    return min(_natural_width(control), MAX_BUTTON_WIDTH)


def _total_width(buttons: Sequence[Button]) -> float:
    return sum(_button_width(button) + GAP for button in buttons) - GAP


def _titled(tool: Button) -> Button:
    """Prefix a button that shows a current choice with its menu's name, as in "Shading: smooth"."""
    is_choice = tool.menu and tool.menu.name != tool.label.lower()
    return tool._replace(label=f"{tool.menu.name.title()}: {tool.label}") if tool.menu and is_choice else tool
