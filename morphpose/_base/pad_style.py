"""How the pad is drawn in the editor, in a video's overlay and on a page.

A key is a marker, with a halo that shows its weight and a label. A page receives `PAD_STYLE` as data, and its
pad_style.js repeats the methods. tests/web/test_pad_style.py checks that the three drawings agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphpose._base.arrays import F64


@dataclass(frozen=True)
class PadStyle:
    """Colours are CSS hex strings. Lengths are in pixels, and the overlay scales them to its panel."""

    marker_color: str = "#2563eb"
    cursor_color: str = "#e8710a"
    outline_color: str = "#ffffff"
    positive_color: str = "#d92d3a"
    negative_color: str = "#2563eb"
    halo_alpha: str = "38"  # appended to either of those two colours
    # A page uses its theme's colours in place of these three, since it has a dark mode.
    label_color: str = "#ffffffd9"
    name_color: str = "#1f2633"
    weight_color: str = "#6b7485"

    marker_radius: float = 6
    outline_width: float = 1.5  # around a marker
    halo_width: float = 20  # beyond the marker's radius, at a weight of 1
    min_halo_weight: float = 0.005  # a smaller weight has no halo
    max_halo_weight: float = 2  # a larger weight has the same halo

    max_labels: int = 40
    significant_weight: float = 0.05
    label_gap: float = 11  # between a marker's centre and its label
    # Where a label may go, best first: below the marker, above, left, right, and a row further below.
    label_directions: tuple[tuple[int, int], ...] = ((0, 1), (0, -1), (-1, 0), (1, 0), (0, 2))

    def halo_color(self, weight: float) -> str:
        return (self.negative_color if weight < 0 else self.positive_color) + self.halo_alpha

    def halo_radius(self, weight: float) -> float:
        """The radius is 0 if the key has no halo."""
        size = min(abs(weight), self.max_halo_weight)
        return self.marker_radius + self.halo_width * size**0.5 if size >= self.min_halo_weight else 0

    def labelled_keys(self, weights: F64, focused: Sequence[int] = ()) -> list[int]:
        """The indices of the keys that get a label, in the order in which to place the labels.

        The `focused` keys come first, and then the significant ones by the magnitude of their weight. The
        largest weight is always significant. The other keys are labelled only if there are at most
        `max_labels` keys, and in index order, or their labels would jump about with every small change.
        """
        sizes = abs(weights)
        ranks = np.where(sizes >= min(self.significant_weight, sizes.max(initial=0)), sizes, 0)
        ranks[list(focused)] = np.inf
        count = len(ranks) if len(ranks) <= self.max_labels else min(np.count_nonzero(ranks), self.max_labels)
        return [int(key) for key in np.argsort(-ranks, kind="stable")[:count]]

    def label_corners(
        self, marker: Sequence[float], width: float, height: float, pad_width: float
    ) -> list[tuple[float, float]]:
        """The top left corners to try for a label. Above or below its marker, it slides in from the sides."""
        x, y = marker[0] - width / 2, marker[1] - height / 2
        step_x, step_y = self.label_gap + width / 2, self.label_gap + height / 2
        return [
            (x + right * step_x if right else max(0, min(x, pad_width - width)), y + down * step_y)
            for right, down in self.label_directions
        ]


PAD_STYLE = PadStyle()
