"""Running totals of the resources that a file needs, checked against limits.

Through instancing and shared data, a small file can describe a very large model.
"""

from collections.abc import Mapping

from morphpose import _core
from morphpose._base.errors import check_limit
from morphpose._geometry.asset import MAX_ENTRIES

LIMITS = {
    "vertices": _core.MAX_VERTICES,
    "triangles": _core.MAX_TRIANGLES,
    "mesh_instances": 2 * _core.MAX_NODES,
    "primitives": 16 * _core.MAX_NODES,
    "morph_targets": 16 * _core.MAX_NODES,
    "source_values": _core.MAX_FILE_BYTES // 2,
    "bones": 64 * _core.MAX_NODES,
    "skin_weights": MAX_ENTRIES,
    "moved_vertices": MAX_ENTRIES,
    "animation_tracks": 16 * _core.MAX_NODES,
    "animation_values": _core.MAX_ANIMATION_VALUES,
    "decompressed_bytes": _core.MAX_FILE_BYTES,
    "samples_of_spins": 100_000,
}


class Budget:
    def __init__(self) -> None:
        self._spent = dict.fromkeys(LIMITS, 0)

    def spend(self, **amounts: int) -> None:
        """Add to the totals named in `LIMITS`, and raise LimitError past a limit.

        Call it before allocating.
        """
        self.spend_on_copies(amounts, 1)

    def spend_on_copies(self, cost: Mapping[str, int], copies: int) -> None:
        for name, amount in cost.items():
            spent = self._spent[name] = self._spent[name] + amount * copies
            if spent > LIMITS[name]:
                check_limit(spent, LIMITS[name], f"{name.replace('_', ' ')}, instances counted,")
