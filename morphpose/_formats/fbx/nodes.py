"""An FBX file's models as the nodes of a rig.

A model is T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹. That is one translation, rotation
and scale, about any point that we choose. We choose the point that R turns about, and move all that hangs on
the model to suit.
"""

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit
from morphpose._base.transforms import compose
from morphpose._formats.fbx.inheritance import IGNORES_SCALE, USUAL
from morphpose._formats.fbx.scene import FbxScene

ZEROS, ONES = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)

# Columns of an mp_fbx_node.
WIDTH = 25
SCALE, OFFSET, SCALED_OFFSET = slice(6, 9), slice(15, 18), slice(21, 24)


class FbxNodes:
    def __init__(self, scene: FbxScene) -> None:
        self._scene = scene
        self.items, self.parents = _parents_first(scene)
        self.places = {item: place for place, item in enumerate(self.items)}
        self.names = [scene.name(item) for item in self.items]
        self.inheritance = self._numbers("InheritType", (USUAL,))[:, 0]

        translation, rotation, before, after, turn_offset, turn_pivot, scale_offset, scale_pivot = (
            self._numbers(name, ZEROS)
            for name in (
                *("Lcl Translation", "Lcl Rotation", "PreRotation", "PostRotation"),
                *("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"),
            )
        )
        scale, is_active = self._numbers("Lcl Scaling", ONES), self._numbers("RotationActive", (1,)) != 0
        gap = scale_offset + scale_pivot - turn_pivot
        pivots = np.where(abs(scale) > 1e-6, scale_pivot - gap / scale, turn_pivot)
        # Where a parent's scale is handled apart, only the model's own origin stays where it should.
        self.origins: F64 = pivots * (self.inheritance != IGNORES_SCALE)[:, None]
        above = np.vstack([self.origins, ZEROS])[self.parents]
        self.chains: F64 = np.hstack(
            [
                *(translation, rotation, scale, before * is_active, after * is_active),
                *(turn_offset + turn_pivot - above, gap, self.origins - scale_pivot),
                self._numbers("RotationOrder", (0,)) * is_active,
            ]
        )

    def _numbers(self, name: str, default: tuple[float, ...]) -> F64:
        return self._scene.numbers(self.items, name, default)

    def mesh_matrices(self) -> F64:
        """From the coordinates of each model's own mesh to its node's; shape (N, 4, 4)."""
        chains = np.zeros((len(self.items), WIDTH))
        chains[:, :3] = self._numbers("GeometricTranslation", ZEROS) - self.origins
        chains[:, 3:6], chains[:, SCALE] = (
            self._numbers("GeometricRotation", ZEROS),
            self._numbers("GeometricScaling", ONES),
        )
        return compose(*placements(chains))

    def hidden(self) -> list[bool]:
        shown = self._numbers("Visibility", (1,))[:, 0] * self._numbers("Show", (1,))[:, 0]
        flags: list[bool] = (shown == 0).tolist()
        return flags


def placements(chains: F64) -> tuple[F64, F64, F64]:
    """The translation, rotation and scale of each, at rest."""
    rows = _core.fbx_rest(chains)
    return rows[:, :3], rows[:, 3:7], rows[:, 7:]


def _parents_first(scene: FbxScene) -> tuple[list[int], list[int]]:
    """The models, in the file's order where that has parents first; and the place of each one's parent."""
    models = scene.objects("Model").tolist()
    check_limit(len(models), _core.MAX_NODES, "nodes")
    known, (children, holders, _) = set(models), scene.connections("Model")
    pairs = zip(children.tolist(), holders.tolist(), strict=True)
    parent_of = {child: holder for child, holder in pairs if holder in known}
    places: dict[int, int] = {}
    for model in models:
        line: dict[int, None] = {}
        while model in known and model not in places:
            if model in line:
                scene.document.fail(model, f"model {scene.name(model)!r} is its own ancestor")
            line[model] = None
            model = parent_of.get(model, -1)
        places.update((own, place) for place, own in enumerate(reversed(line), len(places)))
    return list(places), [places.get(parent_of.get(model, -1), -1) for model in places]
