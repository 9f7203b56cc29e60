"""The keys' names in a plot. They are placed as it is drawn, since only then is its size known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.offsetbox import AnnotationBbox
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation, Text

from morphpose._base.arrays import F64
from morphpose._base.labels import distinct_labels
from morphpose._base.messages import one_line
from morphpose._base.placing import Placer

MAX_LENGTH = 24  # characters
GAP = 1.5  # points around a label
# Where a label may go, best first, as steps to the right and up from its key.
DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
LEADER_LENGTHS = 9, 20  # points; a label with no room beside its key goes this far away, at the end of a line


class KeyLabel(Annotation):
    """The first label of a plot places them all."""

    place_all: Callable[[RendererBase], None] | None = None

    def draw(self, renderer: RendererBase) -> None:
        if self.place_all:
            self.place_all(renderer)
        super().draw(renderer)


def add_key_labels(
    ax: Axes, sites: F64, names: Sequence[str], keys: Sequence[int], radius: float, style: Mapping[str, Any]
) -> None:
    """Label `keys`, the most important first. `radius` is that of a key's dot, in points."""
    texts, outline = distinct_labels(names, MAX_LENGTH), [withStroke(linewidth=2.5, foreground="white")]
    style = {
        "textcoords": "offset points",
        "ha": "center",
        "va": "center",
        "in_layout": False,
        "zorder": 6,
        **style,
    }
    leader = {"arrowstyle": "-", "linewidth": 0.5, "color": style["color"], "shrinkA": 0, "shrinkB": radius}
    labels = [
        KeyLabel(
            one_line(texts[key]), tuple(sites[key]), (0, 0), path_effects=outline, arrowprops=leader, **style
        )
        for key in keys
    ]
    for label in labels:
        ax.add_artist(label)
    if labels:
        labels[0].place_all = partial(_place, ax, labels, sites, radius)


def _place(ax: Axes, labels: list[KeyLabel], sites: F64, radius: float, renderer: RendererBase) -> None:
    """Keep labels off the dots and each other, and if they can be, off the pictures of poses too."""
    point, origin = ax.figure.dpi / 72, np.array(ax.bbox.min)
    strict, lenient = placers = [Placer(*ax.bbox.size) for _ in range(2)]
    for placer in placers:
        placer.block_discs(ax.transData.transform(sites) - origin, radius * point)
    for picture in (artist for artist in ax.artists if isinstance(artist, AnnotationBbox)):
        box = picture.get_window_extent(renderer)
        strict.block(box.x0 - origin[0], box.y0 - origin[1], box.width, box.height)
    leaders = [length * point for length in LEADER_LENGTHS]
    for label in labels:
        label.set_visible(True)
        key = ax.transData.transform(label.xy) - origin
        width, height = np.add(Text.get_window_extent(label, renderer).size, GAP * point)
        corners = list(_corners(key, width, height, (radius + 0.5) * point, leaders, ax.bbox.width))
        corner = strict.place(width, height, corners[:4]) or lenient.place(
            width, height, corners, is_vital=label is labels[0]
        )
        label.set_visible(bool(corner))
        if corner and label.arrow_patch:
            label.arrow_patch.set_visible(corner not in corners[:4])
            for placer in placers:
                placer.block(*corner, width, height)
            label.set_position(tuple((corner - key + (width / 2, height / 2)) / point))


def _corners(
    key: F64, width: float, height: float, gap: float, leaders: list[float], room: float
) -> Iterator[tuple[float, float]]:
    """The bottom left corners to try. Above or below its key, a label slides in from the plot's sides."""
    beside = [(direction, gap) for direction in DIRECTIONS[:4]]
    for (right, up), distance in beside + [(way, gap + length) for length in leaders for way in DIRECTIONS]:
        x, y = key[0] - width / 2, key[1] - height / 2 + up * (distance + height / 2)
        yield x + right * (distance + width / 2) if right else max(0, min(x, room - width)), y
