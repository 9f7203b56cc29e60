"""Editing the text of the field that has the keyboard focus."""

import re
from typing import NamedTuple, Protocol

from morphpose._editor.events import Event

MAX_LENGTH = 1000
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")  # line breaks among them


class Clipboard(Protocol):
    clipboard: str


class TextEdit(NamedTuple):
    field_id: str
    text: str
    caret: int | None = None  # None while the whole text is selected; there is no partial selection


def edited(edit: TextEdit, event: Event, host: Clipboard) -> TextEdit | None:
    """The field after a "key" or "text" event, or None if the event is not one that edits text."""
    text, is_selected = edit.text, edit.caret is None
    start, end = (0, len(text)) if edit.caret is None else (edit.caret, edit.caret)
    before, after = max(start - 1, 0), min(end + 1, len(text))
    carets = {"ArrowLeft": before, "ArrowRight": after, "Home": 0, "End": len(text)}
    inserted = ""
    if event.kind == "text":
        inserted = event.key
    elif event.key in carets:
        return edit._replace(caret=carets[event.key])
    elif event.key == "Backspace":
        start = before
    elif event.key == "Delete":
        end = after
    elif event.ctrl and event.key == "a":
        return edit._replace(caret=None)
    elif event.ctrl and event.key in ("c", "x"):
        if is_selected and text:
            host.clipboard = _single_line(text)
        if event.key == "c":
            return edit
    elif event.ctrl and event.key == "v":
        if not (inserted := _single_line(host.clipboard)):
            return edit
    else:
        return None
    inserted = inserted[: max(MAX_LENGTH - len(text) + end - start, 0)]
    return edit._replace(text=text[:start] + inserted + text[end:], caret=start + len(inserted))


def _single_line(text: str) -> str:
    """`text` with a space for each run of control characters, except at its ends, where they are dropped."""
    return " ".join(filter(None, _CONTROL_CHARACTERS.split(text)))
