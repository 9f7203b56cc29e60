"""The sampler that moves a whole figure along the ground, and turns it about the up axis."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from morphpose._animation.changes import sample_of
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, moving_nodes
from morphpose._animation.sampler import Altered, Span
from morphpose._animation.splicing import as_linear, spliced
from morphpose._animation.timing import within_span
from morphpose._animation.tracks import Track, by_target
from morphpose._base.arrays import F64, interpolated
from morphpose._base.immutable import immutable
from morphpose._base.transforms import about_axis
from morphpose._body.body import Body
from morphpose._body.placement import Placement
from morphpose._body.root import C128, in_world

Rates = tuple[float, float, float]


def placement_for(body: Body, motion: Pose | Clip) -> Placement:
    """The placement that also carries every node that the motion moves."""
    moving = np.flatnonzero(moving_nodes(sample_of(motion), body.asset.rest)).tolist()
    return Placement.of(body.asset, [body.hips, *moving])


def moved(
    body: Body,
    clip: Clip,
    times: F64,
    angles: F64,
    pivots: C128,
    destinations: C128,
    rates: Rates | None = None,
) -> Clip:
    """The clip rotated about `pivots` and taken to `destinations`, all linear between `times`."""
    path = np.column_stack([angles, in_world(body, pivots), in_world(body, destinations)])
    if np.allclose(path, interpolated(times[[0, -1]], path[[0, -1]], times), rtol=0, atol=1e-12 * body.size):
        times, path = times[[0, -1]], path[[0, -1]]
    is_loop = repeats(clip) and bool(times[-1] == clip.end)
    sampler = Moved(clip._sampler, placement_for(body, clip), body.up, times, path, is_loop, rates)
    return Clip(sampler, times[0], times[-1])


def repeats(clip: Clip) -> bool:
    """Whether the clip goes on moving past its end, as it did from its start."""
    times = clip.start + clip.duration * np.array([0.21, 0.67])
    first, second = (clip(times + lap * clip.duration) for lap in (0, 1))
    is_alike = np.allclose(first.translation, second.translation) and np.allclose(
        first.rotation, second.rotation
    )
    return bool(clip.duration and is_alike and second[0] != second[1])


@immutable
class Moved(Altered):
    placement: Placement
    up: F64
    times: F64  # (N,) from the clip's start to its end
    path: F64  # (N, 7) an angle in radians, a pivot, and where that goes
    repeats: bool  # otherwise it stands still outside its times
    rates: Rates | None = None  # its `root_rates`, if they are constant and not those of its source

    def __call__(self, times: F64) -> Pose:
        times = within_span(times, self.times[0], self.times[-1], repeats=self.repeats)
        return self.placement(self.source(times), *self._transforms(times))

    def root_rates(self, times: F64) -> F64 | None:
        return self.source.root_rates(times) if self.rates is None else np.tile(self.rates, (len(times), 1))

    def _transforms(self, times: F64) -> tuple[F64, F64, F64]:
        path = interpolated(self.times, self.path, times)
        return about_axis(self.up, path[:, 0]), path[:, 1:4], path[:, 4:]

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        """Linear tracks stay linear under a constant rotation and a steady translation."""
        span = Span(self.source, self.times[0], self.times[-1])
        is_steady = len(self.times) == 2 and self.path[0, 0] == self.path[1, 0]
        if not is_steady or (self.repeats and not span.start <= start <= end <= span.end):
            return None
        if (found := spliced([span], [0.0])) is None:
            return None
        tracks = by_target(found)
        for row, node in enumerate(self.placement.carriers.tolist()):
            one = Placement(self.placement.carriers[[row]], self.placement.frames[[row]])
            still = Track("translation", node, self.times, span.ends.translation[:, node])
            track = as_linear(tracks.get(("translation", node), still))
            values = one.translations(track.values[:, None], *self._transforms(track.times))[:, 0]
            tracks["translation", node] = replace(track, values=values)
            if turning := tracks.get(("rotation", node)):
                values = one.rotations(turning.values[:, None], self._transforms(turning.times)[0])[:, 0]
                tracks["rotation", node] = replace(turning, values=values)
        return tuple(tracks.values())
