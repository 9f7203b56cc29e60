"""Changing the rig under a space that already has keys."""

from dataclasses import replace

from morphpose._animation.changes import changed
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.keys import Key, Keys
from morphpose._spaces.state import State
from morphpose.edit._joints import EditJoints


def with_joint_edit(state: State, edit: EditJoints) -> State:
    """The state after an edit of its joints. Keys look the same; a pin with no limb left is dropped."""
    keys, model, change = state.keys, state.model._edited(edit), edit.change(state.model._asset)
    model_clips = dict(zip(state.model.clips.values(), model.clips.values(), strict=True))
    cycles = tuple(
        cycle and Cycle.of(model, model_clips.get(cycle.source) or changed(cycle.source, change), cycle.phase)
        for cycle in keys.cycles
    )
    poses = tuple(change(keys.batch)) if keys.names else ()
    pins = tuple(name for name in state.pins if model._body.limb_above(model.rig.index(name)))
    return replace(state, model=model, keys=Keys(map(Key, keys.names, keys.points, poses, cycles)), pins=pins)
