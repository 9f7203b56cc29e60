"""Putting an asset together from a file's nodes, mesh instances and animations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError
from morphpose._base.messages import counted
from morphpose._base.names import unique_names
from morphpose._base.transforms import compose
from morphpose._formats.budget import Budget
from morphpose._geometry import shear
from morphpose._geometry.asset import Asset, Axis
from morphpose._geometry.driven_targets import InBetween
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part, Skin

LARGEST = float(np.finfo(np.float32).max)
WEIGHT_SUM_TOLERANCE = 0.05


def in_range(values: F64) -> bool:
    """Whether all are finite, and would be in single precision too."""
    return bool(values.min(initial=0) >= -LARGEST and values.max(initial=0) <= LARGEST)


@dataclass(frozen=True)
class Placement:
    """Parent-relative transforms, of many nodes or of one at many times."""

    translation: F64  # (N, 3)
    rotation: F64  # (N, 4)
    scale: F64  # (N, 3)
    exact: F64  # (N, 4, 4) the file's matrices, with any shear

    @staticmethod
    def join(placements: Sequence[Placement], rows: list[int] | slice = slice(None)) -> Placement:
        """The chosen `rows` of several, taken end to end."""
        columns = zip(*(vars(placement).values() for placement in placements), strict=True)
        return Placement(*(np.concatenate(arrays)[rows] for arrays in columns))

    @property
    def channels(self) -> tuple[F64, F64, F64]:
        return self.translation, self.rotation, self.scale

    @property
    def posed(self) -> F64:
        return compose(*self.channels)


class Assembly:
    def __init__(
        self, names: Sequence[str | None], parents: list[int], rest: Placement, warn: Callable[[str], None]
    ) -> None:
        self.names = unique_names(names, "node")
        self.rest = rest
        self.budget = Budget()
        self._parents = parents
        self._warn = warn
        self._remainders = shear.remainders(parents, rest.exact, rest.posed)
        for node, remainder in self._remainders.items():
            if not in_range(remainder):
                raise FormatError(f"the transforms down to node {self.names[node]!r} overflow")
        self._morph_names: list[str | None] = []
        self._morph_weights: list[float] = []
        self._namesakes: list[int] = []  # morphs that are named like an earlier one of the same mesh
        self._in_betweens: list[InBetween] = []
        self._parts: list[Part] = []
        self._clips: list[tuple[str | None, list[Track], float, float]] = []

    def add_morphs(self, names: Sequence[str | None], weights: Sequence[float]) -> range:
        """Add one mesh's morphs to the rig, and return their indices.

        Each is grouped with those of other meshes that have its name, but never with one of its own mesh.
        """
        morphs = range(len(self._morph_names), len(self._morph_names) + len(names))
        firsts = dict(zip(reversed(names), reversed(morphs), strict=True))
        self._namesakes += [morph for morph, name in zip(morphs, names, strict=True) if firsts[name] != morph]
        self._morph_names += names
        self._morph_weights += weights
        return morphs

    def add_part(self, mesh: Part, node: int, morphs: Sequence[int], skin: Skin | None) -> None:
        """Put an instance of `mesh` on a node. `morphs` has the rig's index for each of its targets."""
        part = mesh.changed(name=self.names[node], node=node, skin=skin)
        if morphs:
            shapes, normal_shapes, tangent_shapes = (
                {morphs[target]: shape for target, shape in own.items()}
                for own in (mesh.shapes, mesh.normal_shapes, mesh.tangent_shapes)
            )
            part = part.changed(shapes=shapes, normal_shapes=normal_shapes, tangent_shapes=tangent_shapes)
        self._parts.append(shear.with_remainders(part, self._remainders) if self._remainders else part)

    def add_in_between(self, in_between: InBetween) -> int:
        """Returns its index, for a part's `in_between_shapes`."""
        self._in_betweens.append(in_between)
        return len(self._in_betweens) - 1

    def check_weights(self, skin: Skin, name: str) -> None:
        sums = skin.sums
        if loose := np.count_nonzero(sums == 0):
            fate = "follows its first joint" if np.diff(skin.starts).all() else "stays where it was bound"
            vertices = counted(int(loose), "vertex", "vertices")
            self._warn(f"{name!r} has no skin weights at {vertices}; such a vertex {fate}")
            sums = sums[sums != 0]
        if uneven := np.count_nonzero(abs(sums - 1) > WEIGHT_SUM_TOLERANCE):
            vertices = counted(int(uneven), "vertex", "vertices")
            self._warn(
                f"the skin weights of {vertices} of {name!r} don't sum to 1 "
                f"(sums run from {sums.min():.3g} to {sums.max():.3g}), and were renormalised"
            )

    def add_clip(self, name: str | None, tracks: list[Track], start: float, end: float) -> None:
        """Add a clip, after all the morphs have been added. The caller charges its tracks to the budget."""
        self.budget.spend(animation_values=10 * len(self.names) + len(self._morph_names))
        self._clips.append((name, [self._under_shear(track) for track in tracks], start, end))

    def _under_shear(self, track: Track) -> Track:
        if track.channel == "morphs" or not self._remainders:
            return track
        if track.channel != "translation":
            remainder = self._remainders.get(self._parents[track.index], np.eye(4))
            if abs(remainder - np.eye(4)).max() > shear.VISIBLE:
                self._warn(
                    f"node {self.names[track.index]!r} moves under a sheared parent: only its rest is exact"
                )
            return track
        return replace(track, values=self._in_parent(track.index, track.values))

    def _in_parent(self, node: int, translations: F64) -> F64:
        remainder = self._remainders.get(self._parents[node])
        return translations if remainder is None else translations @ remainder[:3, :3].T

    def asset(self, materials: Sequence[Material], up: Axis = "y", meters_per_unit: float = 1.0) -> Asset:
        translation = self.rest.translation.copy()
        for node in self._remainders:
            translation[node] = self._in_parent(node, translation[node])
        morph_names, suffixed = list(self._morph_names), unique_names(self._morph_names, "morph")
        for morph in self._namesakes:
            morph_names[morph] = suffixed[morph]
        rig = Rig(self.names, self._parents, morph_names)
        rest = Pose(rig, translation, self.rest.rotation, self.rest.scale, self._morph_weights)
        part_names = unique_names((part.name for part in self._parts), "part")
        parts = tuple(
            part if part.name == name else part.changed(name=name)
            for part, name in zip(self._parts, part_names, strict=True)
        )
        clip_names = unique_names((name for name, *_ in self._clips), "clip")
        clips = {
            name: Clip(Keyframes(rest, tuple(tracks)), start, end)
            for name, (_, tracks, start, end) in zip(clip_names, self._clips, strict=True)
        }
        return Asset(
            rest, parts, tuple(materials), up, meters_per_unit, clips, in_betweens=tuple(self._in_betweens)
        )
