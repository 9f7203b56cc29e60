"""A mouse drag on the pad, from the press to the release."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from morphpose._editor.events import Pixel
from morphpose._editor.ui.controls import Action

CLICK_TOLERANCE = 4  # pixels that the pointer may stray during a click


@dataclass
class Drag:
    start: Pixel
    step: Callable[[Pixel], object] = lambda _: None  # called with each new position of the pointer
    click: Action | None = None  # called on release if the pointer never left CLICK_TOLERANCE
    end: Action | None = None  # called on release if there was at least one step
    last: Pixel | None = None  # the position at the latest step

    def move(self, pixel: Pixel) -> None:
        if math.dist(pixel, self.last or self.start) > (
            CLICK_TOLERANCE if self.click and not self.last else 0
        ):
            self.step(pixel)
            self.last = pixel

    def release(self) -> None:
        if action := self.end if self.last else self.click:
            action()
