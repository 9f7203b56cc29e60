"""The `Asset`: a model's data as it was read, before it is compiled for posing and drawing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.changes import Change, changed
from morphpose._animation.clip import Clip
from morphpose._animation.kinematics import world_matrices, world_positions
from morphpose._animation.pose import Pose, channels
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, I32, positive_number, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.files import PathLike, is_same_file
from morphpose._base.immutable import immutable
from morphpose._geometry.axes import Axis, SignedAxis
from morphpose._geometry.driven_targets import Corrective, DrivenTargets, InBetween
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part
from morphpose._geometry.passthrough import GltfPassthrough

Skinning = Literal["linear", "dual-quaternion"]

# The limit on skin weights, and on morph deltas, counting each instance. Indices into them are 32-bit.
MAX_ENTRIES = 500_000_000


@dataclass(frozen=True)
class FileStamp:
    """A file's size and times when it was read, which show whether it has changed since."""

    path: Path  # absolute
    size: int
    modified_ns: int
    changed_ns: int  # st_ctime, which programs can't set as they can mtime. On Windows, the creation time.

    @staticmethod
    def of(path: Path) -> FileStamp:
        status = path.stat()
        return FileStamp(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def is_current(self) -> bool:
        """Whether the file still exists, and is unchanged."""
        try:
            return FileStamp.of(self.path) == self
        except OSError:
            return False


class Edit(ABC):
    """A change to an asset, which a project can save and apply again."""

    @abstractmethod
    def applied(self, asset: Asset) -> Asset:
        """The edited copy of the asset.

        Raises ValueError or KeyError if the edit doesn't fit the asset, as when the model's file has changed.
        """


@dataclass(frozen=True)
class ReplaceSettings(Edit):
    """The edit that `Model.replace` makes. A field that is None keeps the asset's value."""

    up: Axis | None = None
    meters_per_unit: float | None = None
    skinning: Skinning | None = None
    front: SignedAxis | None = None
    neutral: Pose | None = None

    def applied(self, asset: Asset) -> Asset:
        up = asset.up if self.up is None else self.up
        meters = asset.meters_per_unit if self.meters_per_unit is None else self.meters_per_unit
        check_choice(up, "up", get_args(Axis))
        inferred = tuple(name for name in asset.inferred if getattr(self, name) is None)
        asset = replace(
            asset, up=up, meters_per_unit=positive_number(meters, "meters_per_unit"), inferred=inferred
        )
        if self.front is not None:
            check_choice(self.front, "front", [axis for axis in get_args(SignedAxis) if axis[1] != up])
            asset = replace(asset, front=self.front)
        elif asset.front and asset.front[1] == up:
            asset = replace(asset, front=None)
        if self.neutral is not None:
            asset = replace(asset, neutral=_on_rig(self.neutral, asset.rest))
        if self.skinning is None:
            return asset
        check_choice(self.skinning, "skinning", get_args(Skinning))
        return replace(asset, parts=tuple(map(self._with_skinning, asset.parts)))

    def _with_skinning(self, part: Part) -> Part:
        weights = None if self.skinning == "linear" else np.ones(len(part.positions), np.float32)
        return replace(part, skin=part.skin and replace(part.skin, dual_weights=weights))


def _on_rig(pose: Pose, rest: Pose) -> Pose:
    """`pose`; or if a model's file has changed since a project saved it, its nodes by name over `rest`."""
    if pose.rig == rest.rig:
        return pose
    saved = {name: index for index, name in enumerate(pose.rig.names)}
    rows = [saved.get(name, len(saved) + node) for node, name in enumerate(rest.rig.names)]
    pairs = zip(channels(pose)[:3], channels(rest), strict=False)
    translation, rotation, scale = (np.vstack(pair)[rows] for pair in pairs)
    return rest.replace(translation=translation, rotation=rotation, scale=scale)


class ClipFile(NamedTuple):
    """A motion file that was passed to `load` in `clips`."""

    name: str | None  # the name that the user gave it, if any
    path: Path  # absolute
    stamp: FileStamp | None  # None if it couldn't be read, and the project was opened without it


class ClipSource(NamedTuple):
    """Identifies a clip by its file. Unlike the clip's name in the model, this survives renaming the file."""

    file: int | None  # an index into `Origin.clips`; None is the model's file
    name: str | None  # the clip's name in that file; None for a file's only clip, if it is named from outside


@dataclass(frozen=True)
class Origin:
    """The arguments of the `load` call that read an asset. With its edits, they reproduce the model."""

    file: FileStamp
    targets: dict[str, FileStamp] = field(default_factory=dict)  # by morph name
    clips: tuple[ClipFile, ...] = ()
    encoding: str | None = None
    texture_dirs: tuple[Path, ...] = ()  # absolute
    companions: tuple[FileStamp, ...] = ()  # the buffers, material libraries and images that were read
    clip_sources: dict[str, ClipSource] = field(default_factory=dict)  # by the clip's name in the model

    @property
    def named_files(self) -> list[FileStamp]:
        """The files that were passed to `load`, as opposed to the companions that they refer to."""
        return [self.file, *self.targets.values(), *(clip.stamp for clip in self.clips if clip.stamp)]

    @property
    def stamps(self) -> list[FileStamp]:
        return [*self.named_files, *self.companions]

    def includes(self, path: PathLike) -> bool:
        """Whether `path` is one of the files that the model was read from."""
        return any(is_same_file(path, stamp.path) for stamp in self.stamps)


@immutable
class Asset:
    """A model's rest pose, meshes, materials and clips. Readers make one, and edits make changed copies."""

    rest: Pose
    parts: tuple[Part, ...]  # the model's vertices and faces are those of its parts, concatenated
    materials: tuple[Material, ...]
    up: Axis = "y"
    meters_per_unit: float = 1.0
    clips: dict[str, Clip] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    origin: Origin | None = None
    edits: tuple[Edit, ...] = ()  # the edits applied since it was read or built
    # A rotation and uniform scale (4, 4) applied above the rig's roots. A GLB that we exported has one if its
    # model wasn't Y-up and in metres. It isn't a node, so that poses and clips fit both the model and its
    # export.
    conversion: F64 | None = None
    copyright: str = ""
    passthrough: GltfPassthrough | None = None  # for the file, its scene, nodes and animations
    lost: tuple[str, ...] = ()  # descriptions of the file's contents that no export can preserve
    in_betweens: tuple[InBetween, ...] = ()
    mixed_morphs: tuple[str, ...] = ()  # the morphs that the file defines as mixtures of its others
    joints: tuple[str, ...] = ()  # the nodes that the file marks as joints; if empty, every node is a joint
    humanoid: dict[str, str] = field(default_factory=dict)  # VRM bone name → node name
    correctives: tuple[Corrective, ...] = ()
    front: SignedAxis | None = None  # if the file or the user declares an unusual one; see `Body.front`
    neutral: Pose | None = None  # if the user declares one; see `Body.neutral`
    inferred: tuple[Literal["up", "meters_per_unit"], ...] = ()  # what the file left to be inferred

    @property
    def root_transform(self) -> F64:
        """The world matrix of the rig roots' parent frame. It is nearly always the identity."""
        return np.eye(4) if self.conversion is None else self.conversion

    def transforms(self, pose: Pose) -> F64:
        """Each node's world matrix; shape (..., J, 4, 4)."""
        return world_matrices(pose, self.conversion)

    def positions(self, pose: Pose) -> F64:
        return world_positions(pose, self.conversion)

    def parent_transforms(self, pose: Pose) -> F64:
        """The world matrix of each node's parent, in a single pose; shape (J, 4, 4)."""
        return np.concatenate([self.transforms(pose), self.root_transform[None]])[pose.rig.parents]

    def with_motions(self, change: Change) -> Asset:
        """The asset with a change, which may give them another rig, applied to all its poses and clips."""
        clips = {name: changed(clip, change) for name, clip in self.clips.items()}
        return replace(
            self, rest=change(self.rest), neutral=self.neutral and change(self.neutral), clips=clips
        )

    @cached_property
    def skinning_nodes(self) -> set[int]:
        """The nodes that move a vertex of a skin."""
        skins = [part.skin for part in self.parts if part.skin]
        return {node for skin in skins for node in skin.nodes[np.unique(skin.bones)].tolist() if node >= 0}

    @property
    def is_skeleton(self) -> bool:
        is_rigged = len(self.rest.rig.names) > (0 if self.clips else 1)
        return is_rigged and not any(len(part.positions) for part in self.parts)

    @property
    def is_joint(self) -> NDArray[np.bool_]:
        """Whether each node is a joint; shape (J,)."""
        marked = set(self.joints)
        return np.array([not marked or name in marked for name in self.rest.rig.names], bool)

    @property
    def has_skin(self) -> bool:
        return any(part.skin for part in self.parts)

    @property
    def is_morphs_only(self) -> bool:
        """Whether it has morphs and no skin, as a face may, so that its nodes say little of its motion."""
        return bool(self.rest.rig.morph_names and self.parts) and not self.has_skin

    @cached_property
    def controlling_joints(self) -> I32:
        """The node to rotate when the user grabs each node; shape (J,).

        That is its nearest ancestor that is a joint, or the node itself if it is a joint or has no such
        ancestor. If the file marks no joints, every node counts as one, except a leaf with a rigid mesh whose
        parent has no mesh and no other such leaf.
        """
        parents, is_joint = self.rest.rig.parents, self.is_joint
        has_mesh = np.isin(np.arange(len(parents)), [part.node for part in self.parts if part.skin is None])
        if not self.joints:
            is_leaf = has_mesh & ~np.isin(np.arange(len(parents)), parents) & (parents >= 0)
            leaf_counts = np.bincount(parents[is_leaf], minlength=len(parents))
            is_joint = ~(is_leaf & (leaf_counts[parents] == 1) & ~has_mesh[parents])
        controlling = np.arange(len(parents), dtype=np.int32)
        for node in np.flatnonzero(~is_joint & (parents >= 0)):
            if is_joint[joint := controlling[parents[node]]]:
                controlling[node] = joint
        return controlling

    @property
    def driven_targets(self) -> DrivenTargets:
        return DrivenTargets(self.in_betweens, self.correctives)

    @property
    def target_count(self) -> int:
        """The number of linear targets: the morphs, and then the driven targets."""
        return len(self.rest.morphs) + len(self.in_betweens) + len(self.correctives)

    @cached_property
    def linear_parts(self) -> list[Part]:
        """The parts, with their driven targets appended to `shapes` after the morphs."""
        first = len(self.rest.morphs)
        return [part.with_driven_targets(first, first + len(self.in_betweens)) for part in self.parts]

    @property
    def first_vertices(self) -> I32:
        """The index of each part's first vertex in the model, and then the total number of vertices."""
        return starts_of([len(part.positions) for part in self.parts])

    @property
    def shown_parts(self) -> list[Part]:
        return [part.as_shown() for part in self.parts]

    def __post_init__(self) -> None:
        vertices = triangles = weights = deltas = 0
        for part in self.parts:
            vertices += len(part.positions)
            triangles += len(part.faces)
            weights += len(part.skin.bones) if part.skin else 0
            for shape in part.shapes.values():
                deltas += len(shape.vertices)
        check_limit(vertices, _core.MAX_VERTICES, "vertices")
        check_limit(triangles, _core.MAX_TRIANGLES, "triangles")
        check_limit(weights, MAX_ENTRIES, "skin weights")
        check_limit(deltas, MAX_ENTRIES, "moved vertices in morph targets")
