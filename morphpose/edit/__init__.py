"""Edits to models. Each returns a new model. A project stores the edit with a link to the model's file."""

from morphpose.edit._correctives import add_corrective
from morphpose.edit._join_parts import join_parts
from morphpose.edit._joints import set_parent, set_pivot
from morphpose.edit._parts import remove_parts, set_material
from morphpose.edit._targets import add_targets

__all__ = [
    "add_corrective",
    "add_targets",
    "join_parts",
    "remove_parts",
    "set_material",
    "set_parent",
    "set_pivot",
]
