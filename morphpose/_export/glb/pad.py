"""A space's layout, for an engine to build its own blend tree from. docs/files.md describes it."""

import math
from collections.abc import Mapping

import msgspec

from morphpose._animation.clip import Clip
from morphpose._export.glb.document import Json
from morphpose._project.writing import pose_record, scheme_record
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.morph_range import as_json, morph_bounds
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label


def pad_layout(space: PoseSpace, clips: Mapping[str, Clip]) -> Json:
    """The layout as JSON. `clips` has the clips that the file holds, by their animations' names."""
    keys, animations = space._state.keys, {clip: name for name, clip in clips.items()}
    entries = [
        {
            "name": name,
            "point": point,
            "animation": animations.get(cycle.clip),
            "period": cycle.clip.duration,
            "phase": cycle.phase,
        }
        | _root_motion(cycle, space.model.meters_per_unit)
        if cycle
        else pose_record(name, point, pose, space.model.rest)
        for name, point, pose, cycle in zip(keys.names, keys.points, keys.poses, keys.cycles, strict=True)
    ]
    layout: Json = {
        "scheme": scheme_record(space.scheme),
        "rotation": label(space.rotation),
        "pins": space.pins,
        "keys": entries,
    }
    if isinstance(space.morph_range, tuple):
        layout["morph_range"] = as_json(space.morph_range)
    elif (bounds := morph_bounds(space.morph_range, keys)) is not None:
        layout["morph_bounds"] = dict(zip(space.model.rig.morph_names, bounds.T.tolist(), strict=True))
    plain: Json = msgspec.to_builtins(layout, enc_hook=str)
    return plain


def _root_motion(cycle: Cycle, meters_per_unit: float) -> Json:
    if not cycle.path:
        return {}
    step = complex(cycle.path.steps.sum())
    ahead, left, turn = step.real, step.imag, cycle.path.turn
    motion = {"ahead": ahead * meters_per_unit, "left": left * meters_per_unit, "turn": math.degrees(turn)}
    return {"root_motion": motion}
