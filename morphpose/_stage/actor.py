"""One figure of a stage."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arguments import check_flag
from morphpose._base.arrays import F64, finite, finite_number, real
from morphpose._base.colors import Color, immutable_color
from morphpose._model.model import Model, check_model
from morphpose._rendering.color_maps import ColorMap
from morphpose._rendering.coloring import ValueRange, Values, VertexValues


@dataclass(frozen=True, eq=False)
class Actor:
    """A figure for a `Stage`.

    Its model is rotated so that +Y is up, and scaled to metres. An actor is immutable, and has each
    parameter as an attribute.

    Parameters
    ----------
    model : Model
        The figure's model, from any format. If its file gives no unit or a wrong one, declare it with
        `Model.replace`.
    motion : Clip or Pose, optional
        A clip, or a single pose. By default, the rest pose.
    offset : array_like (3,)
        Where the model's origin goes: (x, y, z) in metres, Y up.
    color : str or array_like (3,) or (4,), optional
        Paints the whole figure, keeping its light and dark markings. It accepts the same values as the
        `background` of `render`.
    opacity : float
        From 0 to 1. What is behind a translucent figure shows through it, but its inner surfaces don't.
    label : str, optional
        A name to show above the figure. A camera can follow the figure by it.
    skeleton : bool
        Show the bones through the surface.
    values, cmap, value_range, colorbar
        As for `morphpose.record`. A function is given the time of the actor's clip, or with no clip that of
        the stage. Actors that have the same `cmap` and no `value_range` share one scale.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.Actor(mp.samples.fish(), mp.samples.swim(), offset=(1, 0, 0), color="teal").offset
    (1.0, 0.0, 0.0)
    """

    model: Model
    motion: Pose | Clip | None = None
    _: KW_ONLY
    offset: ArrayLike = (0.0, 0.0, 0.0)
    color: Color = None
    opacity: float = 1.0
    label: str | None = None
    skeleton: bool = False
    values: Values = None
    cmap: ColorMap = "viridis"
    value_range: ValueRange = None
    colorbar: bool = True

    def __post_init__(self) -> None:
        check_model(self.model)
        if not isinstance(self.motion, Pose | Clip | None):
            raise TypeError(
                f"motion must be a Pose, a Clip or None, not {type(self.motion).__name__}; "
                "model.clips[name] and space.animate(take) give clips"
            )
        first = self.motion(self.motion.start) if isinstance(self.motion, Clip) else self.motion
        if shape := self.model._pose_or_rest(first).shape:
            raise ValueError(
                f"motion must be a single pose, not a batch of shape {shape}; see Clip.from_keys"
            )
        if not 0 <= finite_number(self.opacity, "opacity") <= 1:
            raise ValueError(f"opacity must be from 0 to 1, not {self.opacity}")
        if not isinstance(self.label, str | None):
            raise TypeError(f"label must be a string or None, not {type(self.label).__name__}")
        check_flag(self.skeleton, "skeleton")
        object.__setattr__(self, "offset", tuple(finite(self.offset, "offset", 3).tolist()))
        object.__setattr__(self, "color", immutable_color(self.color))
        if (values := self._vertex_values()) and not values.varies:
            object.__setattr__(self, "values", values.given)

    def to_stage(self, points: ArrayLike) -> F64:
        """Convert points from the model's coordinates to the stage's, as `Marks` need them.

        Parameters
        ----------
        points : array_like (..., 3)
            Such as those of `Model.positions`.

        Returns
        -------
        ndarray (..., 3)
            In metres, with Y up, and moved by the `offset`.

        Examples
        --------
        >>> import morphpose as mp
        >>> panda = mp.samples.character().replace(meters_per_unit=0.01)
        >>> mp.Actor(panda, offset=(2, 0, 0)).to_stage([0, 0, 50]).round(3).tolist()
        [2.0, 0.5, 0.0]
        """
        upright = real(points, "points", "...", 3) @ self.model._axes.matrix.T
        return np.asarray(self.model.meters_per_unit * upright + np.asarray(self.offset), np.float64)

    def _vertex_values(self) -> VertexValues | None:
        """The `values`, as a function of the stage's time."""
        values = VertexValues.of(self.model, self.values, self.cmap, self.value_range, self.colorbar)
        if values and callable(function := values.given) and isinstance(clip := self.motion, Clip):
            return replace(values, given=lambda time: function(min(clip.start + max(time, 0), clip.end)))
        return values
