"""Tools for motions. A motion is a pose, a batch of poses or a clip, and each tool returns the same kind."""

from morphpose.motion._adopt import adopt
from morphpose.motion._retarget import retarget

__all__ = ["adopt", "retarget"]
