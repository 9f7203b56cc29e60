"""Placing labels so that none covers another."""

from collections.abc import Iterable

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom


class Placer:
    """Whatever matters most should ask first."""

    def __init__(self) -> None:
        self._taken: list[Rectangle] = []

    def block(self, rectangle: Rectangle) -> None:
        """Take it, free or not."""
        self._taken.append(rectangle)

    def take(self, choices: Iterable[Rectangle]) -> Rectangle | None:
        """The first of `choices` that is free, which then no longer is; or None."""
        return next((choice for choice in choices if self.take_all([choice])), None)

    def take_all(self, parts: list[Rectangle]) -> bool:
        """Take all the parts of one label if they are free, and otherwise none."""
        is_free = not any(_overlap(part, other) for part in parts for other in self._taken)
        if is_free:
            self._taken += parts
        return is_free


def _overlap(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
