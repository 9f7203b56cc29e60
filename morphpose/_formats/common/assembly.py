"""Building an asset from a file's nodes, mesh instances and animations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F32, F64
from morphpose._base.errors import FormatError
from morphpose._base.messages import counted
from morphpose._base.names import unique_names
from morphpose._base.transforms import compose
from morphpose._formats.common.budget import Budget
from morphpose._geometry import shear
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import Axis
from morphpose._geometry.driven_targets import InBetween
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part, Skin

FLOAT32_MAX = float(np.finfo(np.float32).max)
WEIGHT_SUM_TOLERANCE = 0.05


def fits_float32(values: NDArray[np.floating]) -> bool:
    """Whether all the values are finite, and would also be finite as float32."""
    return bool(values.min(initial=0) >= -FLOAT32_MAX and values.max(initial=0) <= FLOAT32_MAX)


def finite_influences(
    bones: NDArray[np.integer], weights: NDArray[np.floating], offsets: F64, warn: Callable[[str], None]
) -> tuple[F32, F64]:
    """A skin's weights and bind matrices (B, 4, 4), with 0 for each weight that can't be used.

    Exporters write NaN as the weights of a prop that has none, and as the inverse of a bone scaled to 0.
    """
    if fits_float32(weights) and fits_float32(offsets):
        return weights.astype(np.float32, copy=False), offsets
    is_bound = abs(offsets).max(axis=(1, 2)) <= FLOAT32_MAX
    is_usable = (abs(weights) <= FLOAT32_MAX) & ~np.isin(bones, np.flatnonzero(~is_bound))
    if weights[~is_usable].any():
        warn("the weights that are NaN or infinite, or whose bind matrices are, were left out")
    return np.where(is_usable, weights, 0).astype(np.float32), np.where(
        is_bound[:, None, None], offsets, np.eye(4)
    )


@dataclass(frozen=True)
class LocalTransforms:
    """Parent-relative transforms: of many nodes, or of one node at many times."""

    translation: F64  # (N, 3)
    rotation: F64  # (N, 4)
    scale: F64  # (N, 3)
    matrices: F64  # (N, 4, 4) as the file gives them, including any shear, which the channels can't hold

    @staticmethod
    def join(groups: Sequence[LocalTransforms], rows: list[int] | slice = slice(None)) -> LocalTransforms:
        """Concatenate several sets of transforms, and select `rows` of the result."""
        columns = zip(*(vars(group).values() for group in groups), strict=True)
        return LocalTransforms(*(np.concatenate(arrays)[rows] for arrays in columns))

    @property
    def channels(self) -> tuple[F64, F64, F64]:
        return self.translation, self.rotation, self.scale

    @property
    def composed(self) -> F64:
        """The matrices (N, 4, 4) that the three channels compose to, which have no shear."""
        return compose(*self.channels)


class Assembly:
    """Collects a file's morphs, parts and clips, and then builds the asset.

    A pose has no shear, so any shear in the nodes' rest matrices is baked into the parts and translations
    below them. `_remainders` has that leftover matrix for each affected node.
    """

    def __init__(
        self,
        names: Sequence[str | None],
        parents: list[int],
        rest: LocalTransforms,
        warn: Callable[[str], None],
    ) -> None:
        self.names = unique_names(names, "node")
        self.rest = rest
        self.budget = Budget()
        self._parents = parents
        self._warn = warn
        self._remainders = shear.remainders(parents, rest.matrices, rest.composed)
        for node, remainder in self._remainders.items():
            if not fits_float32(remainder):
                raise FormatError(f"the transforms down to node {self.names[node]!r} overflow")
        self._morph_names: list[str | None] = []
        self._morph_weights: list[float] = []
        self._duplicate_morphs: list[int] = []  # morphs whose name repeats an earlier one in the same mesh
        self._in_betweens: list[InBetween] = []
        self._parts: list[Part] = []
        self._clips: list[tuple[str | None, list[Track], float, float, float | None]] = []

    def add_morphs(self, names: Sequence[str | None], weights: Sequence[float]) -> range:
        """Add one mesh's morphs to the rig, and return their indices.

        Morphs of different meshes that have the same name form a group. Two morphs of one mesh never do.
        """
        morphs = range(len(self._morph_names), len(self._morph_names) + len(names))
        firsts = dict(zip(reversed(names), reversed(morphs), strict=True))
        self._duplicate_morphs += [
            morph for morph, name in zip(morphs, names, strict=True) if firsts[name] != morph
        ]
        self._morph_names += names
        self._morph_weights += weights
        return morphs

    def add_part(self, mesh: Part, node: int, morphs: Sequence[int], skin: Skin | None) -> None:
        """Put an instance of `mesh` on a node. `morphs` has the rig's index for each of its targets."""
        part = mesh.changed(name=self.names[node], node=node, skin=skin)
        if morphs:
            shapes, normal_shapes, tangent_shapes = (
                {morphs[target]: shape for target, shape in by_target.items()}
                for by_target in (mesh.shapes, mesh.normal_shapes, mesh.tangent_shapes)
            )
            part = part.changed(shapes=shapes, normal_shapes=normal_shapes, tangent_shapes=tangent_shapes)
        self._parts.append(shear.with_remainders(part, self._remainders) if self._remainders else part)

    def add_in_between(self, in_between: InBetween) -> int:
        """Add an in-between, and return its index for a part's `in_between_shapes`."""
        self._in_betweens.append(in_between)
        return len(self._in_betweens) - 1

    def check_weights(self, skin: Skin, name: str) -> None:
        """Warn about vertices that have no skin weights, or whose weights don't sum to 1."""
        sums = skin.sums
        if unweighted := np.count_nonzero(sums == 0):
            behaviour = (
                "follows its first joint" if np.diff(skin.starts).all() else "stays where it was bound"
            )
            vertices = counted(int(unweighted), "vertex", "vertices")
            self._warn(f"{name!r} has no skin weights at {vertices}; such a vertex {behaviour}")
            sums = sums[sums != 0]
        if unnormalized := np.count_nonzero(abs(sums - 1) > WEIGHT_SUM_TOLERANCE):
            vertices = counted(int(unnormalized), "vertex", "vertices")
            self._warn(
                f"the skin weights of {vertices} of {name!r} don't sum to 1 "
                f"(sums run from {sums.min():.3g} to {sums.max():.3g}), and were renormalised"
            )

    def add_clip(
        self, name: str | None, tracks: list[Track], start: float, end: float, rate: float | None = None
    ) -> None:
        """Add a clip. Add all the morphs first. The caller charges the tracks to the budget.

        `rate` is the frame rate, for a format whose tracks' times may not show it.
        """
        self.budget.spend(animation_values=10 * len(self.names) + len(self._morph_names))
        self._clips.append((name, [self._corrected_for_shear(track) for track in tracks], start, end, rate))

    def _corrected_for_shear(self, track: Track) -> Track:
        if track.channel == "morphs" or not self._remainders:
            return track
        if track.channel != "translation":
            remainder = self._remainders.get(self._parents[track.index], np.eye(4))
            if abs(remainder - np.eye(4)).max() > shear.VISIBLE:
                self._warn(
                    f"node {self.names[track.index]!r} moves under a sheared parent: only its rest is exact"
                )
            return track
        return replace(track, values=self._sheared_translations(track.index, track.values))

    def _sheared_translations(self, node: int, translations: F64) -> F64:
        remainder = self._remainders.get(self._parents[node])
        return translations if remainder is None else translations @ remainder[:3, :3].T

    def asset(self, materials: Sequence[Material], up: Axis = "y", meters_per_unit: float = 1.0) -> Asset:
        translation = self.rest.translation.copy()
        for node in self._remainders:
            translation[node] = self._sheared_translations(node, translation[node])
        morph_names, suffixed = list(self._morph_names), unique_names(self._morph_names, "morph")
        for morph in self._duplicate_morphs:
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
            name: Clip(Keyframes(rest, tuple(tracks), rate), start, end)
            for name, (_, tracks, start, end, rate) in zip(clip_names, self._clips, strict=True)
        }
        return Asset(
            rest, parts, tuple(materials), up, meters_per_unit, clips, in_betweens=tuple(self._in_betweens)
        )
