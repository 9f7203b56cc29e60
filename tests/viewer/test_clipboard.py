"""Cutting, copying and pasting in the desktop editor's text fields."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.desktop import PATIENCE, until
from morphpose._editor.events import Event
from morphpose._viewer.text_edit import MAX_LENGTH, TextEdit, edited
from tests.editor.driving import User, three_keys
from tests.viewer.test_window import VIEW, save
from tests.viewer.xlib import request_clipboard_and_exit

XCLIP = ("xclip", "-selection", "clipboard")


@pytest.fixture
def user():
    """Is renaming the key "wave", whose name is selected."""
    user = User(three_keys())
    user.move(user.marker("wave"))
    user.type("F2")
    return user


@pytest.mark.parametrize(
    ("caret", "letter", "after", "clipboard"),
    [
        (None, "c", ("wave", None), "wave"),
        (None, "x", ("", 0), "wave"),
        (None, "v", ("old", 3), "old"),
        (2, "c", ("wave", 2), "old"),
        (2, "x", ("wave", 2), "old"),
        (2, "v", ("waoldve", 5), "old"),
        (2, "a", ("wave", None), "old"),
    ],
)
def test_each_shortcut_with_and_without_a_selection(user, caret, letter, after, clipboard):
    user.clipboard = "old"
    assert edited(TextEdit("", "wave", caret), Event("key", 0, key=letter, ctrl=True), user)[1:] == after
    assert user.clipboard == clipboard


@pytest.mark.parametrize(
    ("clipboard", "name"),
    [
        ("\none\r\ntwo\tthree\x00\x1b\x85\u2028four\n", "one two three four"),
        ("", "wave"),
        ("\r\n", "wave"),
        ("x" * 10**6, "x" * MAX_LENGTH),
    ],
    ids=["lines", "empty", "only a break", "huge"],
)
def test_pasted_text_is_one_line_of_limited_length(user, clipboard, name):
    user.clipboard = clipboard
    user.type("v", ctrl=True)
    assert user.reads(name[-5:])
    user.type("Enter")
    assert user.space.names[1] == name


@contextmanager
def xclip_owning(desktop, content, target):
    command = [*XCLIP, "-quiet", "-target", target]  # -quiet keeps it in the foreground
    with subprocess.Popen(command, env=desktop.environment, stdin=subprocess.PIPE) as owner:
        try:
            owner.stdin.write(content)
            owner.stdin.close()
            until(lambda: read_with_xclip(desktop, target) == content)
            yield
        finally:
            owner.terminate()


def read_with_xclip(desktop, target="UTF8_STRING"):
    command = [*XCLIP, "-out", "-target", target]
    return subprocess.run(command, env=desktop.environment, capture_output=True, timeout=PATIENCE).stdout


@pytest.mark.skipif(not shutil.which("xclip"), reason="xclip is not installed")
def test_a_real_window_exchanges_text_with_another_program(desktop, launch, project):
    process = launch(*VIEW, project)
    desktop.move(*User(three_keys()).marker("wave"))
    desktop.type("F2", "ctrl+v", "ctrl+c")  # nothing owns the clipboard yet
    until(lambda: read_with_xclip(desktop) == b"wave")

    request_clipboard_and_exit(desktop)  # the failed reply must not close the window
    with xclip_owning(desktop, "größer\r\nволна\n".encode() + b"\xff", "UTF8_STRING"):
        desktop.type("End", "ctrl+v", "Return")
        assert save(desktop, process).names[1] == "wavegrößer волна \ufffd"

    desktop.type("F2", "Home", "ctrl+a", "ctrl+x", "b", "Return")
    until(lambda: read_with_xclip(desktop).decode() == "wavegrößer волна \ufffd")
    assert save(desktop, process).names[1] == "b"
