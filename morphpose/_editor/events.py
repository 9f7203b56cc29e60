"""The input events that a front end sends to the editor."""

from typing import NamedTuple

LEFT, MIDDLE, RIGHT = range(3)

Pixel = tuple[float, float]  # from the top left, in device-independent pixels, like CSS's


class Event(NamedTuple):
    """One input event. Buttons and keys are numbered and named as in a browser.

    `kind` is one of these:

    - "move", "press", "release" or "wheel": the pointer is at (x, y) on the pad.
    - "leave": the pointer has left the pad.
    - "key": `key` was pressed.
    - "resize": the window is x wide and y high.
    - "use": `control` was activated. `key` holds a field's text, and `amount` a slider's value.
    - "slide": like "use", but the slider is still held, or a search is still being typed.
    """

    kind: str
    time: float  # seconds on the front end's clock
    x: float = 0.0
    y: float = 0.0
    button: int = LEFT
    key: str = ""
    shift: bool = False
    ctrl: bool = False  # or Command
    amount: float = 0.0  # notches of the wheel, positive away from the user
    control: str = ""  # the `id` of a PlacedControl

    @property
    def pixel(self) -> Pixel:
        return self.x, self.y
