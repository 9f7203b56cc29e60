"""Tools for motions. A motion is a pose, a batch of poses or a clip, and each tool returns the same kind."""

from morphpose.motion._adopt import adopt
from morphpose.motion._fit_morphs import fit_morphs
from morphpose.motion._in_place import in_place
from morphpose.motion._mirror import mirror
from morphpose.motion._reach import reach
from morphpose.motion._retarget import retarget
from morphpose.motion._travel import travel

__all__ = ["adopt", "fit_morphs", "in_place", "mirror", "reach", "retarget", "travel"]
