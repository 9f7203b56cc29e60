"""Pictures of a pose space, for papers and notebooks.

All but `side_by_side` need matplotlib, from the extra ``notebook``, and return the axes that they drew on.
They share these options.

Parameters
----------
ax : matplotlib Axes, optional
    The axes to draw on. By default, those of a new figure.
scheme : str or callable, optional
    A scheme to use instead of the space's.
bounds : array_like (4,), optional
    The part of the pad to show, as (left, right, bottom, top). By default, a box around the keys.
through : array_like (D,), optional
    A pad of more than two dimensions is cut along its first two axes, through this point. By default it is
    the key that is drawn, or else the mean of the keys.
resolution : int
    How many samples to take along each side.
"""

from morphpose._analysis.plots.contact_sheet import contact_sheet
from morphpose._analysis.plots.curves import error_by_keys, weights_along
from morphpose._analysis.plots.fields import dominant_key, height_field, weight_field
from morphpose._analysis.plots.grid import grid
from morphpose._analysis.plots.side_by_side import side_by_side
from morphpose._analysis.plots.strobe import strobe
from morphpose._analysis.plots.take_path import take_path

__all__ = [
    "contact_sheet",
    "dominant_key",
    "error_by_keys",
    "grid",
    "height_field",
    "side_by_side",
    "strobe",
    "take_path",
    "weight_field",
    "weights_along",
]
