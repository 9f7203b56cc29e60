"""What the mouse does on the pad, from a press to its release."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from morphpose._editor.events import Pixel
from morphpose._editor.ui.controls import Action

CLICK_TOLERANCE = 4  # pixels that the pointer may stray during a click


@dataclass
class Drag:
    start: Pixel
    step: Callable[[Pixel], object] = lambda _: None
    click: Action | None = None  # in place of any step, if the pointer stays put
    end: Action | None = None  # after the last step
    last: Pixel | None = None  # of the latest step

    def move(self, pixel: Pixel) -> None:
        if math.dist(pixel, self.last or self.start) > (
            CLICK_TOLERANCE if self.click and not self.last else 0
        ):
            self.step(pixel)
            self.last = pixel

    def release(self) -> None:
        if action := self.end if self.last else self.click:
            action()
