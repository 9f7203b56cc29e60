"""All that a pose space holds at one moment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from morphpose._animation.blend import RotationMethod
from morphpose._animation.take import Take
from morphpose._geometry.camera import Camera
from morphpose._geometry.materials import Shading
from morphpose._model.model import Model
from morphpose._spaces.keys import Keys
from morphpose._spaces.morph_range import MorphRange
from morphpose.schemes._pad import Scheme


class Display(NamedTuple):
    """How the editor draws the model."""

    shading: Shading = "smooth"
    ground: bool | None = None  # None shows it for a 3D pad and for a gait
    bones: bool = False


# The members that say only how the space is looked at. A project saves them, but changing them is no edit.
VIEWING = {"camera", "display"}


@dataclass(frozen=True)
class State:
    """Every edit makes a new state that shares what didn't change, so keeping one is a cheap snapshot."""

    model: Model
    keys: Keys  # their poses are of the model's rig
    takes: Mapping[str, Take]
    scheme: Scheme
    rotation: RotationMethod
    camera: Camera | None
    pins: tuple[str, ...] = ()
    morph_range: MorphRange = "auto"
    # The keys were fitted to clips in place, so `track` and `locate` put motions in place too.
    is_in_place: bool = False
    display: Display = field(default_factory=Display)

    def changes_from(self, other: State) -> set[str]:
        """The names of the members that differ from those of `other`, compared by identity."""
        return {name for name in _MEMBERS if getattr(self, name) is not getattr(other, name)}

    def blends_like(self, other: State) -> bool:
        """Whether every point of the pad gives the same pose in both."""
        return self.changes_from(other) <= {"takes", *VIEWING}

    def is_same_work(self, other: State) -> bool:
        """Whether there is nothing to undo or to save between them."""
        return self.changes_from(other) <= VIEWING


_MEMBERS = tuple(member.name for member in fields(State))
