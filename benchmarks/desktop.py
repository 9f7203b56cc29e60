"""A private X display, and a mouse and keyboard on it: for the viewer's benchmark, tests and screenshot."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from PIL import Image, ImageGrab

PROGRAMS = ("Xvfb", "xdotool")
PATIENCE = 60  # seconds

Result = TypeVar("Result")


class Desktop:
    """It has no window manager, so the keyboard goes to the window under the pointer."""

    def __init__(self, display: str) -> None:
        self.display = display
        self.environment = {**os.environ, "DISPLAY": display, "XDG_SESSION_TYPE": "x11"}
        self.environment.pop("WAYLAND_DISPLAY", None)
        self.window = ""

    def xdotool(self, *words: object) -> str:
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout.strip()

    def viewer_window(self) -> str:
        return self.xdotool("search", "--onlyvisible", "--name", "morphpose")

    def await_viewer(self) -> None:
        """Wait for the window to open and draw itself."""
        self.window = until(self.viewer_window)
        until(lambda: self.screenshot().getbbox())
        self.move(3, 100)

    def title(self) -> str:
        return self.xdotool("getwindowname", self.window)

    def move(self, x: float, y: float) -> None:
        self.xdotool("mousemove", "--window", self.window, round(x), round(y))

    def type(self, *keys: str) -> None:
        self.xdotool("key", *keys)

    def click(self, x: float, y: float, button: int = 1) -> None:
        self.move(x, y)
        self.xdotool("click", button)

    def drag(self, start: tuple[float, float], end: tuple[float, float], button: int = 1) -> None:
        self.move(*start)
        self.xdotool("mousedown", button)
        self.move(*end)
        self.xdotool("mouseup", button)

    def screenshot(self) -> Image.Image:
        facts = dict(
            line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", self.window).split()
        )
        x, y, width, height = (int(facts[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))
        return ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display)


@contextmanager
def virtual_desktop(*options: str) -> Iterator[Desktop]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1440x24", "-nolisten", "tcp", "-noreset"]
    command += options
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                raise RuntimeError("Xvfb did not start")
            yield Desktop(f":{number}")
        finally:
            server.terminate()


def until(attempt: Callable[[], Result | None]) -> Result:
    """The first true result of `attempt`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up after {PATIENCE} s")
        time.sleep(0.05)
    return result
