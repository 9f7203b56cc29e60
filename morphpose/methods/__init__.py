"""Built-in methods for `morphpose.experiment`.

A *method* is any callable `method(model, train, seed)` that returns a function from a true clip to its
reconstruction. `train` maps names to clips.
"""

from morphpose.methods._keyframes import Keyframes
from morphpose.methods._pad import Pad

__all__ = ["Keyframes", "Pad"]
