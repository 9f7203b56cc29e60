"""Tools for motions. A motion is a pose, a batch of poses or a clip, and each tool returns the same kind."""

from morphpose.motion._adopt import adopt
from morphpose.motion._feet import contacts, lock_feet
from morphpose.motion._fit_morphs import fit_morphs
from morphpose.motion._from_positions import from_positions
from morphpose.motion._in_place import in_place, root
from morphpose.motion._mirror import mirror
from morphpose.motion._paths import chain, follow
from morphpose.motion._reach import reach
from morphpose.motion._retarget import retarget
from morphpose.motion._travel import travel

__all__ = [
    "adopt",
    "chain",
    "contacts",
    "fit_morphs",
    "follow",
    "from_positions",
    "in_place",
    "lock_feet",
    "mirror",
    "reach",
    "retarget",
    "root",
    "travel",
]
