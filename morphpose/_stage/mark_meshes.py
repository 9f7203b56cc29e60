"""Marks as models, so that a stage draws and exports them as it does its figures.

A dot is a sphere, and a segment of a line is a capsule. Marks that move have a node for each sphere and for
each end of a capsule. Those that are not needed at the moment are scaled to nothing.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import Channel, Track
from morphpose._base.arrays import F64, unit
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part
from morphpose._geometry.solids import skinned_copies, unit_sphere
from morphpose._model.model import Model
from morphpose._stage.marks import Marks

DOT_SIZE, LINE_SIZE = 0.04, 0.014  # the default widths, as fractions of the largest figure's size
SPHERE, CAPSULE = (7, 16), (4, 8)  # rings and sides. A capsule is stretched between its two middle rings.
KEYS_PER_SECOND = 60  # of moving marks in an export
MAX_BAKED_NODES = 2**24  # summed over those keys
MOVING_CHANNELS: tuple[Channel, ...] = ("translation", "rotation", "scale")


def solids_of(marks: Marks, time: float) -> F64:
    """The centre of each dot (N, 1, 3), or the two ends of each segment (N, 2, 3). Some may be NaN."""
    points = marks._at(time)
    return np.stack([points[:-1], points[1:]], axis=1) if marks.line else points[:, None]


@immutable
class MarkMesh:
    marks: Marks
    capacity: int  # the number of solids that there is room for
    figure_size: float

    @property
    def moves(self) -> bool:
        return callable(self.marks.points)

    @cached_property
    def model(self) -> Model:
        """A white model. If the marks move, it rests with all its solids hidden."""
        part, material = self._part(), Material("marks", (1, 1, 1, 1))
        rest = self._poses(np.full((1, self.capacity, self._ends, 3), np.nan), np.zeros((1, 3)))[0]
        model = Model(Asset(rest, (part,), (material,), front="+z"))
        if self.moves:
            return model
        solids = solids_of(self.marks, 0)
        vertices = model.vertices(self.poses(np.zeros(1), np.zeros((1, 3)))).reshape(self.capacity, -1, 3)
        kept = vertices[: len(solids)][np.isfinite(solids).all(axis=(1, 2))]
        faces = part.faces[: len(kept) * len(part.faces) // self.capacity]
        rigid = Part("marks", 0, kept.reshape(-1, 3), faces, part.materials[: len(faces)])
        return Model(Asset(_unmoved(Rig(["marks"], [-1])), (rigid,), (material,), front="+z"))

    def poses(self, times: F64, hiding_places: F64) -> Pose:
        """The poses of the solids' nodes. Hidden solids are at `hiding_places` (T, 3)."""
        solids = np.full((len(times), self.capacity, self._ends, 3), np.nan)
        for row, time in zip(solids, times.tolist(), strict=True):
            given = solids_of(self.marks, time)[: self.capacity]
            row[: len(given)] = given
        return self._poses(solids, hiding_places)

    def tracks(self, times: F64, hiding_place: F64) -> Iterator[Track]:
        """Tracks that step, since a solid may stand for an unrelated point at the next time."""
        check_limit(len(times) * self.capacity * self._ends, MAX_BAKED_NODES, "keys for moving marks")
        poses = self.poses(times, np.broadcast_to(hiding_place, (len(times), 3)))
        for channel, array in zip(MOVING_CHANNELS, channels(poses), strict=False):
            changes = np.asarray(np.diff(array, axis=0, prepend=np.nan).any(axis=2))
            for node in range(array.shape[1]):
                yield Track(channel, node, times[changes[:, node]], array[changes[:, node], node], "step")

    @property
    def _ends(self) -> int:
        return 2 if self.marks.line else 1

    @cached_property
    def _rig(self) -> Rig:
        count = self.capacity * self._ends
        return Rig([f"mark {node}" for node in range(count)], [-1] * count)

    def _part(self) -> Part:
        sphere, faces = unit_sphere(*(CAPSULE if self.marks.line else SPHERE))
        size = self.marks.size or (LINE_SIZE if self.marks.line else DOT_SIZE) * self.figure_size
        nodes = self._ends * np.arange(self.capacity)[:, None] + (self._ends - 1) * (sphere[:, 2] > 0)
        corners = np.broadcast_to(size / 2 * sphere, (self.capacity, *sphere.shape))
        return skinned_copies(
            "marks", corners, faces, nodes, np.tile(np.eye(4), (len(self._rig.names), 1, 1))
        )

    def _poses(self, solids: F64, hiding_places: F64) -> Pose:
        """`solids` has shape (T, capacity, ends, 3)."""
        is_shown = np.isfinite(solids).all(axis=(2, 3), keepdims=True)
        centres = np.where(is_shown, solids, hiding_places[:, None, None])
        x, y, z = np.moveaxis(unit(centres[:, :, -1:] - centres[:, :, :1]), -1, 0)
        # The shortest rotation from +Z to the segment. For a segment along −Z, that is any half turn.
        rotations = unit(np.stack([np.where(z < 1e-9 - 1, 1, -y), x, np.zeros_like(x), 1 + z], axis=-1))
        scales, batch = np.broadcast_to(1.0 * is_shown, centres.shape), (len(solids), len(self._rig.names))
        return unchecked_pose(
            self._rig,
            centres.reshape(*batch, 3),
            rotations.repeat(self._ends, axis=2).reshape(*batch, 4),
            scales.reshape(*batch, 3),
            np.empty((len(solids), 0)),
        )


def _unmoved(rig: Rig) -> Pose:
    return unchecked_pose(rig, np.zeros((1, 3)), np.array([[0.0, 0, 0, 1]]), np.ones((1, 3)), np.empty(0))


def capacity_for(marks: Marks, times: F64) -> int:
    """Room for the most solids at any of the times, and at least for one."""
    return max(
        [1, *(len(solids_of(marks, time)) for time in (times.tolist() if callable(marks.points) else [0]))]
    )


def key_times(duration: float) -> F64:
    """The times at which moving marks are exported."""
    check_limit(count := math.ceil(duration * KEYS_PER_SECOND), MAX_BAKED_NODES, "keys for moving marks")
    return np.minimum(np.arange(count + 1) / KEYS_PER_SECOND, duration)
