"""An FBX file's models as the nodes of a rig.

An FBX model's transform is T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹. That equals a
single translation, rotation and scale, about any origin that we choose. We choose the rotation pivot, and
shift the model's children and meshes to compensate.
"""

from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit
from morphpose._base.transforms import compose
from morphpose._formats.common.hierarchy import parents_first
from morphpose._formats.fbx.inheritance import IGNORES_SCALE, USUAL
from morphpose._formats.fbx.scene import FbxScene

ZEROS, ONES = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)

# Columns of an mp_fbx_node.
WIDTH = 25
SCALE, OFFSET, SCALED_OFFSET = slice(6, 9), slice(15, 18), slice(21, 24)


class FbxNodes:
    def __init__(self, scene: FbxScene) -> None:
        self._scene = scene
        self.items, self.parents = _hierarchy(scene)
        self._records = np.array(self.items, np.int64)
        self.index_of = {item: index for index, item in enumerate(self.items)}
        self.names = [scene.name(item) for item in self.items]
        self.inheritance = self._numbers("InheritType", (USUAL,))[:, 0]

        translation, rotation, before, after, rotation_offset, rotation_pivot, scale_offset, scale_pivot = (
            self._numbers(name, ZEROS)
            for name in (
                *("Lcl Translation", "Lcl Rotation", "PreRotation", "PostRotation"),
                *("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"),
            )
        )
        scale = self._numbers("Lcl Scaling", ONES)
        # The pre-rotation, the post-rotation and the order are the "rotation space", which may be turned off.
        is_active = self._flags("RotationActive", 1) & ~self._flags("RotationSpaceForLimitOnly", 0)
        gap = scale_offset + scale_pivot - rotation_pivot
        pivots = np.where(abs(scale) > 1e-6, scale_pivot - gap / scale, rotation_pivot)
        # A node that ignores its parent's scale keeps the model's origin: no other point would stay in
        # position.
        self.origins: F64 = pivots * (self.inheritance != IGNORES_SCALE)[:, None]
        parent_origins = np.vstack([self.origins, ZEROS])[self.parents]
        self.chains: F64 = np.hstack(
            [
                *(translation, rotation, scale, before * is_active, after * is_active),
                *(rotation_offset + rotation_pivot - parent_origins, gap, self.origins - scale_pivot),
                self._numbers("RotationOrder", (0,)) * is_active,
            ]
        )

    def _numbers(self, name: str, default: tuple[float, ...]) -> F64:
        return self._scene.numbers(self._records, name, default)

    def _flags(self, name: str, default: int) -> NDArray[np.bool_]:
        """A property of every model as a column of truth values; shape (N, 1)."""
        flags: NDArray[np.bool_] = self._numbers(name, (default,)) != 0
        return flags

    def mesh_matrices(self) -> F64:
        """The matrices (N, 4, 4) from each model's mesh coordinates to its node's."""
        chains = np.zeros((len(self.items), WIDTH))
        chains[:, :3] = self._numbers("GeometricTranslation", ZEROS) - self.origins
        chains[:, 3:6], chains[:, SCALE] = (
            self._numbers("GeometricRotation", ZEROS),
            self._numbers("GeometricScaling", ONES),
        )
        return compose(*rest_channels(chains))

    def hidden(self) -> list[bool]:
        """Whether each model's mesh is left undrawn, by its own flags or those of the models above it."""
        scene = self._scene
        visible = self._flags("Visibility", 1)[:, 0].tolist()
        inherits = (self._flags("Visibility Inheritance", 1) & self._flags("VisibilityInheritance", 1))[:, 0]
        # The nearest level of detail is drawn, whichever one the camera's distance made visible at export.
        is_far = [False] * len(visible)
        _, attributed, _ = scene.connections("NodeAttribute", "LodGroup")  # Blender marks only the attribute
        for group in np.union1d(scene.objects("Model", "LodGroup"), attributed).tolist():
            for level, model in enumerate(scene.connected(group, "Model")):
                visible[self.index_of[model]], is_far[self.index_of[model]] = True, level > 0
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                visible[node] &= visible[parent] or not inherits[node]
                is_far[node] |= is_far[parent]
        flags: list[bool] = (~(np.array(visible) & self._flags("Show", 1)[:, 0]) | is_far).tolist()
        return flags


def rest_channels(chains: F64) -> tuple[F64, F64, F64]:
    """The rest translation, rotation and scale for each row of `chains`, which is an mp_fbx_node."""
    rows = _core.fbx_rest(chains)
    return rows[:, :3], rows[:, 3:7], rows[:, 7:]


def _hierarchy(scene: FbxScene) -> tuple[list[int], list[int]]:
    """Return the models in file order but with parents first, and each one's parent as an index into them."""
    models = scene.objects("Model").tolist()
    check_limit(len(models), _core.MAX_NODES, "nodes")
    known, (children, parents, _) = set(models), scene.connections("Model")
    pairs = zip(children.tolist(), parents.tolist(), strict=True)
    parent_of = dict.fromkeys(models, -1) | {child: parent for child, parent in pairs if parent in known}

    def fail(cycle: list[int]) -> NoReturn:
        scene.document.fail(cycle[0], f"model {scene.name(cycle[0])!r} is its own ancestor")

    index_of = {model: index for index, model in enumerate(parents_first(models, parent_of, fail))}
    return list(index_of), [index_of.get(parent_of[model], -1) for model in index_of]
