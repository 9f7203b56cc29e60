"""Placing labels in a picture so that they don't overlap. The page's placer.js does the same."""

from collections.abc import Iterable, Sequence


class Placer:
    """Places labels greedily, so the most important one should come first."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._taken: list[tuple[float, float, float, float]] = []  # left, top, right, bottom

    def block(self, left: float, top: float, width: float, height: float) -> None:
        """Keep later labels out of a rectangle."""
        self._taken.append((left, top, left + width, top + height))

    def place(
        self, width: float, height: float, corners: Iterable[Sequence[float]]
    ) -> tuple[float, float] | None:
        """Take the first top left corner at which a label is inside the picture and overlaps nothing."""
        for x, y in corners:
            is_inside = 0 <= x <= self.width - width and 0 <= y <= self.height - height
            if is_inside and not any(
                x < right and left < x + width and y < bottom and top < y + height
                for left, top, right, bottom in self._taken
            ):
                self.block(x, y, width, height)
                return x, y
        return None
