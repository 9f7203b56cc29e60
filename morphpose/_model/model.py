"""The `Model` class: meshes, with the rig that deforms them.

What only pictures and the motion tools need is imported on first use, so that a script starts quickly.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.kinematics import world_matrices_of
from morphpose._animation.pose import Pose, check_pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F32, F64, I32, finite_number, frozen
from morphpose._base.cache import Cache
from morphpose._base.display import Previewed
from morphpose._base.messages import counted, listed
from morphpose._geometry.asset import Asset, Edit, ReplaceSettings, Skinning
from morphpose._geometry.axes import Axis, SignedAxis, WorldAxes
from morphpose._geometry.deformation import Deformer, influence_columns, joined_faces, mirroring_bones
from morphpose._geometry.morphing import (
    BoundMorpher,
    Morphing,
    NonlinearMorpher,
    check_morphing,
    deformer_with_offsets,
    nonlinear_parts,
)
from morphpose._model import user_arrays

if TYPE_CHECKING:
    from morphpose._body.body import Body
    from morphpose._geometry.surface import Surface


class Model(Previewed):
    """Meshes with a rig.

    Get one from `load` or `Model.from_arrays`; the constructor is private. A model is immutable, and
    `morphpose.edit` makes changed copies.

    A pose deforms it by morphs, then the hierarchy, then the skin. Vertices keep the order of their file. A
    skeleton is a model with no vertices: pictures draw its bones, and distances are measured on its joints.

    Examples
    --------
    >>> import morphpose as mp
    >>> model = mp.samples.character()
    >>> bows = model.rest.rotate("chest", x=[0, 20, 40])
    >>> model.vertices(bows).shape == (3, *model.vertices().shape)
    True
    """

    def __init__(
        self, _asset: Asset, _morphing: Morphing = "linear", _morphers: tuple[BoundMorpher, ...] = (), /
    ) -> None:
        if not isinstance(_asset, Asset):
            raise TypeError("make a model with morphpose.load or Model.from_arrays")
        self._asset, self._morphing = _asset, _morphing
        # `_morphers` is for a model that is assembled from others, such as a stage. It reuses their morphers.
        is_linear = _morphing == "linear" or not any(part.shapes for part in _asset.parts)
        self._morphers = _morphers if is_linear else (BoundMorpher(NonlinearMorpher(_asset, _morphing)),)
        self._cache = Cache()  # see `cached_in_argument`

    @staticmethod
    def from_arrays(
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        targets: user_arrays.Shapes | None = None,
        uvs: ArrayLike | None = None,
        texture: ArrayLike | None = None,
        color: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        rig: Rig | None = None,
        rest: Pose | None = None,
        skin: tuple[ArrayLike, ArrayLike] | ArrayLike | None = None,
        up: Axis = "y",
        meters_per_unit: float = 1.0,
    ) -> Model:
        """Build a model from plain arrays, which are copied.

        Parameters
        ----------
        vertices : array_like (V, 3)
            World-space positions.
        faces : array_like (F, 3)
            Triangles, as indices of vertices.
        targets : mapping or sequence of array_like (V, 3), optional
            Morph targets, as absolute positions and not as deltas. A mapping's keys name them.
        uvs : array_like (V, 2) or (F, 3, 2), optional
            Texture coordinates for each vertex or each corner. (0, 0) is the bottom left of `texture`.
        texture : array_like (H, W), (H, W, 3) or (H, W, 4), optional
            An image, top row first. Integers run to 255, and floats to 1. It needs `uvs`.
        color : array_like (3,) or (4,), optional
            RGB or RGBA for the whole model, on the same scale as `texture`.
        colors : array_like (V, C) or (F, 3, C), optional
            RGB or RGBA for each vertex or each corner, so C is 3 or 4.
        rig : Rig, optional
            The node hierarchy. By default, the rig of `rest`, or else a single node, "root".
        rest : Pose, optional
            The bind pose, in which the model's positions are `vertices`.
        skin : tuple or array_like (V, J), optional
            A tuple of node indices (V, I) and weights (V, I), or a matrix of weights. Each vertex's weights
            are divided by their sum. With no skin, the mesh follows the first node.
        up : {"x", "y", "z"}
            The axis that points up.
        meters_per_unit : float
            The length of one unit, in metres.

        Returns
        -------
        Model
            It has one part, "mesh".

        Examples
        --------
        >>> import morphpose as mp
        >>> flat, tall = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 0, 0), (1, 0, 0), (0, 3, 0)]
        >>> model = mp.Model.from_arrays(flat, [(0, 1, 2)], targets={"tall": tall})
        >>> model.vertices(model.rest.morph(tall=0.5))[2].tolist()
        [0.0, 2.0, 0.0]

        A strip that is skinned to an arm of two bones:

        >>> strip = [(x, y, 0) for y in range(3) for x in range(2)]
        >>> faces = [(0, 1, 3), (0, 3, 2), (2, 3, 5), (2, 5, 4)]
        >>> rest = mp.Pose(mp.Rig(["arm", "forearm"], [-1, 0]), translation=[(0, 0, 0), (0, 1, 0)])
        >>> skin = [(1, 0), (1, 0), (0.5, 0.5), (0.5, 0.5), (0, 1), (0, 1)]
        >>> arm = mp.Model.from_arrays(strip, faces, rest=rest, skin=skin)
        >>> arm.vertices(arm.rest.rotate("forearm", x=90))[-1].round(3).tolist()
        [1.0, 1.0, 1.0]
        """
        if texture is not None and uvs is None:
            raise ValueError("a texture needs uvs")
        positions = user_arrays.positions_of(vertices, "vertices")
        triangles = user_arrays.faces_of(faces, len(positions))
        shapes = user_arrays.named_shapes(targets, positions)
        pose = user_arrays.rest_pose(rig, rest, [name for name, _ in shapes])
        binding = user_arrays.skin_of(skin, pose, len(positions))
        part = user_arrays.part_of(positions, triangles, uvs, colors, binding, [shape for _, shape in shapes])
        material = user_arrays.material_of(color, texture, part.colors)
        return Model(ReplaceSettings(up, meters_per_unit).applied(Asset(pose, (part,), (material,))))

    @property
    def rig(self) -> Rig:
        """The `Rig`, with its J nodes and M morphs."""
        return self._asset.rest.rig

    @property
    def rest(self) -> Pose:
        """The `Pose` that the model was saved in, with the file's default morphs."""
        return self._asset.rest

    @property
    def up(self) -> Axis:
        """The axis that points up: "x", "y" or "z"."""
        return self._asset.up

    @property
    def front(self) -> SignedAxis:
        """The axis that the figure faces, such as "+z". Cameras, exports and the motion tools use it.

        It comes from the file, or from which side the left limbs are on. `replace` declares it.
        """
        return self._body.front

    @property
    def neutral(self) -> Pose:
        """A `Pose` in which the figure stands upright and faces the front. `replace` declares it.

        It is `rest` if that is such a pose. Otherwise it is the skin's bind pose, or is estimated from the
        model's clips.
        """
        return self._body.neutral.pose

    @property
    def meters_per_unit(self) -> float:
        """The length of one of the model's units, in metres."""
        return self._asset.meters_per_unit

    @property
    def morphing(self) -> Morphing:
        """How morphs blend: "linear", "gradient" or a callable. `replace` sets it."""
        return self._morphing

    @property
    def skinning(self) -> Skinning:
        """The skinning method: "dual-quaternion" if any mesh uses it, and otherwise "linear"."""
        is_dual = any(part.skin and part.skin.dual_weights is not None for part in self._asset.parts)
        return "dual-quaternion" if is_dual else "linear"

    @property
    def clips(self) -> Mapping[str, Clip]:
        """Each `Clip` of the file by name, in file order and on the file's time axis."""
        return MappingProxyType(self._asset.clips)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was missing, repaired or left out when the file was read."""
        return self._asset.warnings

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the meshes, in the order of their vertices."""
        return tuple(part.name for part in self._asset.parts)

    @property
    def skin(self) -> tuple[I32, F32]:
        """The nodes that move each vertex, largest weight first, and their weights; both of shape (V, I).

        Each row of weights sums to 1, and is padded with 0. A vertex of a rigid part has one node. Node -1 is
        the world.
        """
        return self._skin

    @cached_property
    def _skin(self) -> tuple[I32, F32]:
        skin = self._deformer.skin
        bones, weights = influence_columns(skin)
        return frozen(skin.nodes[bones]), frozen(weights)

    @property
    def faces(self) -> I32:
        """Triangles as indices of vertices, anticlockwise from outside at rest; shape (F, 3)."""
        return self._faces

    @cached_property
    def _faces(self) -> I32:
        parts, first_vertices, skin = self._asset.shown_parts, self._asset.first_vertices, self._deformer.skin
        faces = joined_faces(parts, first_vertices)
        is_mirroring = mirroring_bones(skin, self.rest)
        if is_mirroring.any():
            mirrored = is_mirroring[skin.bones[skin.starts[faces[:, 0]]]]
            faces[mirrored] = faces[mirrored][:, [0, 2, 1]]
        return frozen(faces)

    def vertices(self, pose: Pose | None = None, out: F32 | None = None) -> F32:
        """Compute the world-space position of each vertex.

        Parameters
        ----------
        pose : Pose, optional
            One pose or a batch (...). By default, the rest pose.
        out : ndarray (..., V, 3), optional
            An array to fill and return. It must be float32 and C-contiguous.

        Returns
        -------
        ndarray (..., V, 3)
            float32, in the model's units.

        Examples
        --------
        >>> import morphpose as mp
        >>> model = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
        >>> model.vertices(model.rest.translate("root", z=2)).tolist()
        [[0.0, 0.0, 2.0], [1.0, 0.0, 2.0], [0.0, 1.0, 2.0]]
        """
        pose = self._pose_or_rest(pose)
        deformer = self._deformer
        shape = pose.shape + deformer.base.shape
        if out is None:
            return deformer(pose).reshape(shape)
        if not isinstance(out, np.ndarray) or out.dtype != np.float32:
            raise TypeError(f"out must be a float32 array, not {getattr(out, 'dtype', type(out).__name__)}")
        if out.shape != shape or not out.flags.c_contiguous:
            raise ValueError(f"out must be C-contiguous with shape {shape}; its shape is {out.shape}")
        if out.size:
            deformer(pose, out.reshape(-1, *shape[-2:]))
        return out

    def normals(self, pose: Pose | None = None) -> F32:
        """Compute the world-space unit normal of each vertex.

        Under a morph, a normal changes by the target's normal delta if the file has one, and otherwise
        rotates with the surface. The normal of a vertex whose faces have no area is the up axis.

        Parameters
        ----------
        pose : Pose, optional
            One pose or a batch (...). By default, the rest pose.

        Returns
        -------
        ndarray (..., V, 3)
            float32.

        Examples
        --------
        >>> import morphpose as mp
        >>> model = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
        >>> model.normals()[0].round(3).tolist()
        [0.0, 0.0, 1.0]
        """
        pose = self._pose_or_rest(pose)
        normals = _core.make_unit(self._normal_deformer(pose), "xyz".index(self.up))
        return normals.reshape(pose.shape + normals.shape[1:])

    def transforms(self, pose: Pose | None = None) -> F64:
        """Compute each node's world matrix.

        Parameters
        ----------
        pose : Pose, optional
            One pose or a batch (...). By default, the rest pose.

        Returns
        -------
        ndarray (..., J, 4, 4)
            float64, for column vectors.

        Examples
        --------
        >>> import morphpose as mp
        >>> model = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
        >>> model.transforms(model.rest.translate("root", x=5))[0, :, 3].tolist()
        [5.0, 0.0, 0.0, 1.0]
        """
        return self._asset.transforms(self._pose_or_rest(pose))

    def positions(self, pose: Pose | None = None) -> F64:
        """Compute each node's position in world space.

        Parameters
        ----------
        pose : Pose, optional
            One pose or a batch (...). By default, the rest pose.

        Returns
        -------
        ndarray (..., J, 3)
            float64, in the model's units.

        Examples
        --------
        >>> import morphpose as mp
        >>> model = mp.samples.character()
        >>> model.positions()[model.rig.index("head")].shape
        (3,)
        """
        return self._asset.positions(self._pose_or_rest(pose))

    def replace(
        self,
        *,
        up: Axis | None = None,
        front: SignedAxis | None = None,
        neutral: Pose | None = None,
        meters_per_unit: float | None = None,
        morphing: Morphing | None = None,
        skinning: Skinning | None = None,
    ) -> Model:
        """Make a copy with other axes, or another neutral pose, unit, morphing or skinning.

        An argument that is None keeps its current value.

        Parameters
        ----------
        up : {"x", "y", "z"}, optional
            The axis that points up, for a file that gives none or is wrong. No coordinate changes, but
            cameras and exports use it.
        front : {"+x", "-x", "+y", "-y", "+z", "-z"}, optional
            The axis that the figure faces. It can't be along `up`.
        neutral : Pose, optional
            A pose in which the figure stands on the ground, upright and facing the front.
        meters_per_unit : float, optional
            The length of one unit, in metres. This changes no coordinate either.
        morphing : {"linear", "gradient"} or callable, optional
            "linear" moves each vertex in a straight line. "gradient" rotates and stretches each triangle, so
            a tail curls without shrinking. A callable is a custom method. It takes the base (V, 3), the
            faces (F, 3) and the targets (M, V, 3), and returns a function from weights (N, M) to (N, V, 3).
        skinning : {"linear", "dual-quaternion"}, optional
            Dual quaternions keep a twisted or sharply bent joint from pinching.

        Returns
        -------
        Model
            A model that the same poses and clips still fit.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.samples.fish().replace(meters_per_unit=0.01).meters_per_unit
        0.01
        """
        meters = None if meters_per_unit is None else finite_number(meters_per_unit, "meters_per_unit")
        if neutral is not None and self._pose_or_rest(neutral).shape:
            raise ValueError(f"neutral must be a single pose, not a batch of shape {neutral.shape}")
        edit = ReplaceSettings(up, meters, skinning, front, neutral)
        model = self if edit == ReplaceSettings() else self._edited(edit)
        if morphing is None:
            return model
        check_morphing(morphing)
        return Model(model._asset, morphing)

    @cached_property
    def _deformer(self) -> Deformer:
        return deformer_with_offsets(self._morphers, self._asset)

    @property
    def _drawn_model(self) -> Model:
        """The model that pictures show: this one, or for a skeleton, a mesh of its bones on the same rig."""
        return self._bones if self._asset.is_skeleton else self

    @cached_property
    def _bones(self) -> Model:
        from morphpose._geometry.bones import bones_asset

        return Model(replace(bones_asset(self._asset, self._body.sides), front=self.front))

    @cached_property
    def _surface(self) -> Surface:
        """The drawn model's mesh, with its vertices split by normal and UV."""
        from morphpose._geometry.surface import Surface

        if self._asset.is_skeleton:
            return self._bones._surface
        return Surface.of(self._asset, self._deformer, nonlinear_parts(self._morphers, self._asset))

    @cached_property
    def _normal_deformer(self) -> Deformer:
        from morphpose._geometry.normals import normal_deformer

        return normal_deformer(self._asset, self._deformer, nonlinear_parts(self._morphers, self._asset))

    @cached_property
    def _body(self) -> Body:
        from morphpose._body.body import Body

        return Body(self._asset, self._deformer)

    @property
    def _axes(self) -> WorldAxes:
        return WorldAxes(self.up, self.front)

    def _measured_points(self, pose: Pose | None = None) -> F64:
        """The points that distances are measured on: vertices, or a skeleton's joints; shape (..., P, 3)."""
        if self._asset.is_skeleton:
            return self.positions(pose)[..., self._asset.is_joint, :]
        return self.vertices(pose).astype(np.float64)

    def _node_positions(self, poses: Pose, nodes: Sequence[int]) -> F64:
        """As `positions`, but computed for a few nodes only; shape (..., G, 3)."""
        positions: F64 = world_matrices_of(poses, nodes)[..., 3] @ self._asset.root_transform[:3].T
        return positions

    def _edited(self, edit: Edit) -> Model:
        """The model after an edit. Its asset lists the edit, so that a project can repeat it."""
        return Model(replace(edit.applied(self._asset), edits=(*self._asset.edits, edit)), self._morphing)

    def _pose_or_rest(self, pose: Pose | None) -> Pose:
        """`pose`, checked against the model's rig; or the rest pose for None."""
        if pose is None:
            return self._asset.rest
        check_pose(pose, self._asset.rest.rig)
        return pose

    def __reduce__(self) -> tuple[object, ...]:
        return Model, (self._asset, self._morphing, self._morphers)

    def __repr__(self) -> str:
        asset = self._asset
        facts = [
            counted(sum(len(part.positions) for part in asset.parts), "vertex", "vertices"),
            counted(sum(len(part.faces) for part in asset.shown_parts), "triangle"),
            counted(len(self.rig.names), "node"),
        ]
        named = {"morphs": self.rig.morph_names, "clips": tuple(asset.clips)}
        facts += [f"{kind} [{listed(names, 4)}]" for kind, names in named.items() if names]
        facts += [counted(len(asset.warnings), "warning")] if asset.warnings else []
        name = f" {asset.origin.file.path.name!r}" if asset.origin else ""
        return f"<Model{name}: {', '.join(facts)}>"


def check_model(model: object) -> None:
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, not {type(model).__name__}; morphpose.load reads one from a file")
