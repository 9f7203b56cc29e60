"""What a front end tells the editor."""

from typing import NamedTuple

LEFT, MIDDLE, RIGHT = range(3)

Pixel = tuple[float, float]  # from the top left, in the pixels of an ordinary monitor, like CSS's


class Event(NamedTuple):
    """Buttons and keys are numbered and named as in a browser.

    kind: "move", "press", "release" or "wheel", with the pointer at (x, y) on the pad; "leave"; "key";
        "resize", to a width of x and a height of y; "use", of a control, with a field's text as `key` or a
        slider's value as `amount`; or "slide", while a slider is still held.
    time: seconds on the front end's clock.
    """

    kind: str
    time: float
    x: float = 0.0
    y: float = 0.0
    button: int = LEFT
    key: str = ""
    shift: bool = False
    ctrl: bool = False  # or Command
    amount: float = 0.0  # notches of the wheel, positive away from the user
    control: str = ""  # the id that the layout gave it

    @property
    def pixel(self) -> Pixel:
        return self.x, self.y
