"""Adding morph targets, given as world-space shapes of the whole model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import Rig, with_morphs
from morphpose._base.arguments import check_name
from morphpose._base.arrays import F32, F64
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset, Edit
from morphpose._geometry.deformation import NO_TARGETS, Deformer, complete_skin, inverses
from morphpose._geometry.parts import Part, Shape
from morphpose._model.model import Model, check_model
from morphpose._model.user_arrays import positions_of
from morphpose.edit._parts import part_indices
from morphpose.motion._adopt import Adoption

# A smaller displacement, relative to the vertex's coordinates, is only rounding error.
ROUNDING = 4 * float(np.finfo(np.float32).eps)


def add_targets(model: Model, shapes: Mapping[str, ArrayLike], pose: Pose | None = None) -> Model:
    """Add a morph target for each given shape.

    Parameters
    ----------
    model : Model
        The model to edit.
    shapes : mapping
        From each new morph's name to world-space vertices (V, 3), in the order of `Model.vertices`.
    pose : Pose, optional
        The single pose in which the shapes were sculpted; by default the rest pose. In it, a morph at 1 gives
        exactly its shape.

    Returns
    -------
    Model
        Its rig has more morphs. The model's clips are converted, and `motion.adopt` converts other motions.

    Raises
    ------
    ValueError
        If the model already has a morph of one of those names.

    Examples
    --------
    >>> import morphpose as mp
    >>> flat = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    >>> model = mp.edit.add_targets(flat, {"tall": flat.vertices() * (1, 3, 1)})
    >>> model.vertices(model.rest.morph(tall=0.5))[2].tolist()
    [0.0, 2.0, 0.0]
    """
    check_model(model)
    if not isinstance(shapes, Mapping):
        raise TypeError(f"shapes must map names to arrays of vertices, not be a {type(shapes).__name__}")
    if model._pose_or_rest(pose).shape:
        raise ValueError("pose must be a single pose, not a batch")
    for name in shapes:
        check_name(name, "target")
    count = int(model._asset.first_vertices[-1])
    checked = ((name, positions_of(shape, f"target {name!r}", count)) for name, shape in shapes.items())
    return model._edited(AddTargets.from_world_shapes(model, checked, pose))


@immutable
class AddTargets(Edit):
    shapes: dict[str, dict[str, Shape]]  # by the name of the morph, and then of each part that it moves
    vertex_counts: dict[str, int]  # by part name, to detect that the model's file has changed

    @staticmethod
    def from_world_shapes(
        model: Model, shapes: Iterable[tuple[str, F32]], pose: Pose | None = None
    ) -> AddTargets:
        """Morphs that each move the vertices from their positions in `pose` to a world-space shape."""
        asset, points = model._asset, model.vertices(pose)
        world = np.concatenate(
            [model.transforms(pose), model._asset.root_transform[None]]
        )  # the last is node -1
        to_local: dict[Part, F64] = {}
        found: dict[str, dict[str, Shape]] = {}
        for name, shape in shapes:
            found[name] = {}
            pieces = np.split(_displacements(points, shape), asset.first_vertices[1:-1])
            for part, displacements in zip(asset.parts, pieces, strict=False):
                if displacements.any():
                    if part not in to_local:
                        to_local[part] = _world_to_local(part, model._pose_or_rest(pose), world)
                    with np.errstate(all="ignore"):
                        deltas = np.einsum("...ij,...j->...i", to_local[part], displacements)
                        found[name][part.name] = Shape.from_deltas(deltas)
        return AddTargets(found, {part.name: len(part.positions) for part in to_local})

    def by_part(self, parts: Sequence[Part], first: int) -> Iterator[tuple[int, dict[int, Shape]]]:
        """The index of each part that moves, and its shapes, numbered from `first`."""
        indices = part_indices(self.vertex_counts, parts)
        for index, (name, count) in zip(indices, self.vertex_counts.items(), strict=True):
            if len(parts[index].positions) != count:
                raise ValueError(
                    f"targets were added for {count} vertices of {name!r}, "
                    f"but it now has {len(parts[index].positions)}"
                )
            numbered = enumerate(self.shapes.values(), first)
            yield index, {number: moved[name] for number, moved in numbered if name in moved}

    def applied(self, asset: Asset) -> Asset:
        rig, parts = with_morphs(asset.rest.rig, self.shapes), list(asset.parts)
        for index, added in self.by_part(asset.parts, len(asset.rest.morphs)):
            parts[index] = replace(parts[index], shapes=parts[index].shapes | added)
        return replace(with_added_morphs(asset, rig), parts=tuple(parts))


def with_added_morphs(asset: Asset, rig: Rig) -> Asset:
    """The asset with its rest pose and clips converted to `rig`, which appends morphs. These rest at 0."""
    old = asset.rest
    weights = np.pad(old.morphs, (0, len(rig.morph_names) - len(old.morphs)))
    rest = unchecked_pose(rig, old.translation, old.rotation, old.scale, weights)
    nodes, morphs = (
        {index: index for index in range(len(members))} for members in (old.rig.names, old.morphs)
    )
    return asset.with_motions(Adoption(old.rig, rest, nodes, morphs))


def _displacements(start: F32, end: F32) -> F64:
    with np.errstate(invalid="ignore"):
        displacements = end.astype(np.float64) - start
    displacements[abs(displacements).max(axis=1) <= ROUNDING * abs(start).max(axis=1)] = 0
    return displacements


def _world_to_local(part: Part, pose: Pose, world: F64) -> F64:
    """The matrices that map world displacements to the part's frame: (1, 3, 3), or (V, 3, 3) if skinned."""
    if part.skin is None:
        return inverses(world[[part.node], :3, :3])
    skin = complete_skin(part)
    if skin.dual_weights is not None:
        deformer = Deformer(part.positions, replace(skin, conversion=world[-1]), NO_TARGETS)
        return inverses(deformer.skin_jacobians(pose)[0])
    bones = (world[skin.nodes] @ skin.offsets)[:, :3, :3]
    return inverses(np.add.reduceat(bones[skin.bones] * skin.weights[:, None, None], skin.starts[:-1]))
