"""Placing labels in a picture so that they don't overlap. The page's placer.js does the same."""

from collections.abc import Iterable, Sequence


class Placer:
    """Places labels greedily, so the most important one should come first."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._taken: list[tuple[float, float, float, float]] = []  # left, top, right, bottom
        self._discs: list[tuple[float, float, float, float]] = []

    def block(self, left: float, top: float, width: float, height: float) -> None:
        """Keep later labels out of a rectangle."""
        self._taken.append((left, top, left + width, top + height))

    def block_discs(self, centres: Iterable[Sequence[float]], radius: float) -> None:
        """Keep later labels off some markers."""
        self._discs += [(x - radius, y - radius, x + radius, y + radius) for x, y in centres]

    def place(
        self, width: float, height: float, corners: Iterable[Sequence[float]], *, is_vital: bool = False
    ) -> tuple[float, float] | None:
        """Take the first top left corner at which a label is inside the picture and overlaps nothing.

        A vital label that has no such corner may cover markers.
        """
        inside = [
            (x, y) for x, y in corners if 0 <= x <= self.width - width and 0 <= y <= self.height - height
        ]
        for obstacles in (self._taken + self._discs, self._taken)[: 1 + is_vital]:
            for x, y in inside:
                if not any(
                    x < right and left < x + width and y < bottom and top < y + height
                    for left, top, right, bottom in obstacles
                ):
                    self.block(x, y, width, height)
                    return x, y
        return None
