"""Everything that a model is made of, before it is compiled for posing and drawing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, I32, positive_number, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.files import PathLike, is_same_file
from morphpose._geometry.driven_targets import Corrective, DrivenTargets, InBetween
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part
from morphpose._geometry.passthrough import GltfPassthrough

Axis = Literal["x", "y", "z"]
Skinning = Literal["linear", "dual-quaternion"]

# Entries of skins and of morph targets, instances counted. Their offsets are 32-bit.
MAX_ENTRIES = 500_000_000


@dataclass(frozen=True)
class FileStamp:
    """A file as it was when it was read."""

    path: Path  # absolute
    size: int
    modified_ns: int
    changed_ns: int  # unlike that, this can't be set back; but on Windows it is when the file was created

    @staticmethod
    def of(path: Path) -> FileStamp:
        status = path.stat()
        return FileStamp(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def is_current(self) -> bool:
        """Whether the file is still there, and untouched."""
        try:
            return FileStamp.of(self.path) == self
        except OSError:
            return False


class Edit(ABC):
    """A change that a project can save and make again."""

    @abstractmethod
    def applied(self, asset: Asset) -> Asset:
        """Raises ValueError or KeyError if it doesn't fit, as when the model's file has changed."""


@dataclass(frozen=True)
class ReplaceSettings(Edit):
    """Says how a model's coordinates are meant, and how its skins blend. None keeps what the file said."""

    up: Axis | None = None
    meters_per_unit: float | None = None
    skinning: Skinning | None = None

    def applied(self, asset: Asset) -> Asset:
        up = asset.up if self.up is None else self.up
        meters = asset.meters_per_unit if self.meters_per_unit is None else self.meters_per_unit
        check_choice(up, "up", get_args(Axis))
        asset = replace(asset, up=up, meters_per_unit=positive_number(meters, "meters_per_unit"))
        if self.skinning is None:
            return asset
        check_choice(self.skinning, "skinning", get_args(Skinning))
        return replace(asset, parts=tuple(map(self._skinned, asset.parts)))

    def _skinned(self, part: Part) -> Part:
        duals = None if self.skinning == "linear" else np.ones(len(part.positions), np.float32)
        return replace(part, skin=part.skin and replace(part.skin, dual_weights=duals))


class ClipFile(NamedTuple):
    """One of the `clips` of `load`."""

    name: str | None  # that was given, if any
    path: Path  # absolute
    stamp: FileStamp | None  # None if a project was opened without it, because it couldn't be read


class ClipSource(NamedTuple):
    """Which clip of which file. Unlike the clip's name in the model, this survives renaming the file."""

    file: int | None  # among the files of clips; None is the model's own file
    name: str | None  # in that file; None for its only clip, where that is named from outside the file


@dataclass(frozen=True)
class Origin:
    """The call to `load` that, with the asset's edits, would give the model again."""

    file: FileStamp
    targets: dict[str, FileStamp] = field(default_factory=dict)  # by morph name
    clips: tuple[ClipFile, ...] = ()
    encoding: str | None = None
    texture_dirs: tuple[Path, ...] = ()  # absolute
    companions: tuple[FileStamp, ...] = ()  # the buffers, material libraries and images that were read
    clip_sources: dict[str, ClipSource] = field(default_factory=dict)  # by the name in the model

    @property
    def named_files(self) -> list[FileStamp]:
        """Those that were passed to `load`."""
        return [self.file, *self.targets.values(), *(own.stamp for own in self.clips if own.stamp)]

    @property
    def stamps(self) -> list[FileStamp]:
        return [*self.named_files, *self.companions]

    def includes(self, path: PathLike) -> bool:
        """Whether `path` is one of the files that the model was read from."""
        return any(is_same_file(path, stamp.path) for stamp in self.stamps)


@dataclass(frozen=True, eq=False)
class Asset:
    rest: Pose
    parts: tuple[Part, ...]  # a model's vertices and faces are theirs, end to end
    materials: tuple[Material, ...]
    up: Axis = "y"
    meters_per_unit: float = 1.0
    clips: dict[str, Clip] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    origin: Origin | None = None
    edits: tuple[Edit, ...] = ()  # that have been made since it was read or built
    # A turn and an even scale (4, 4) above the rig's roots. A GLB of ours has one if the model was not Y-up
    # and in metres. It is no node, so that poses and clips suit both the model and its export.
    conversion: F64 | None = None
    copyright: str = ""
    passthrough: GltfPassthrough | None = None  # of the file, its scene, its nodes and its animations
    lost: tuple[str, ...] = ()  # what the file has that no export can carry
    in_betweens: tuple[InBetween, ...] = ()
    mixed_morphs: tuple[str, ...] = ()  # the morphs that the file defines as mixtures of its others
    joints: tuple[str, ...] = ()  # the nodes that the file marks as a skeleton's; if it marks none, all are
    humanoid: dict[str, str] = field(default_factory=dict)  # the names of nodes, by VRM's names for bones
    correctives: tuple[Corrective, ...] = ()

    @property
    def is_skeleton(self) -> bool:
        is_rigged = len(self.rest.rig.names) > (0 if self.clips else 1)
        return is_rigged and not any(len(part.positions) for part in self.parts)

    @property
    def is_joint(self) -> NDArray[np.bool_]:
        """For each node."""
        marked = set(self.joints)
        return np.array([not marked or name in marked for name in self.rest.rig.names], bool)

    @cached_property
    def controlling_joints(self) -> I32:
        """For each node, the one to turn so as to pose it: itself, or the joint that its mesh hangs from.

        Where a file marks no joints, a bare node counts as the joint of its one leaf that has a mesh.
        """
        parents, is_joint = self.rest.rig.parents, self.is_joint
        has_mesh = np.isin(np.arange(len(parents)), [part.node for part in self.parts if part.skin is None])
        if not self.joints:
            is_leaf = has_mesh & ~np.isin(np.arange(len(parents)), parents) & (parents >= 0)
            leaves = np.bincount(parents[is_leaf], minlength=len(parents))
            is_joint = ~(is_leaf & (leaves[parents] == 1) & ~has_mesh[parents])
        carriers = np.arange(len(parents), dtype=np.int32)
        for node in np.flatnonzero(~is_joint & (parents >= 0)):
            if is_joint[above := carriers[parents[node]]]:
                carriers[node] = above
        return carriers

    @property
    def driven_targets(self) -> DrivenTargets:
        return DrivenTargets(self.in_betweens, self.correctives)

    @property
    def target_count(self) -> int:
        """The morphs, and then their followers."""
        return len(self.rest.morphs) + len(self.in_betweens) + len(self.correctives)

    @cached_property
    def linear_parts(self) -> list[Part]:
        """The parts, with their followers as further targets after the morphs."""
        first = len(self.rest.morphs)
        return [part.with_driven_targets(first, first + len(self.in_betweens)) for part in self.parts]

    @property
    def first_vertices(self) -> I32:
        """Where each part starts among the model's vertices, and then their number."""
        return starts_of([len(part.positions) for part in self.parts])

    @property
    def shown_parts(self) -> list[Part]:
        return [part.as_shown() for part in self.parts]

    def __post_init__(self) -> None:
        check_limit(sum(len(part.positions) for part in self.parts), _core.MAX_VERTICES, "vertices")
        check_limit(sum(len(part.faces) for part in self.parts), _core.MAX_TRIANGLES, "triangles")
        check_limit(
            sum(len(part.skin.bones) for part in self.parts if part.skin), MAX_ENTRIES, "skin weights"
        )
        moves = sum(len(shape.vertices) for part in self.parts for shape in part.shapes.values())
        check_limit(moves, MAX_ENTRIES, "moved vertices in morph targets")
