"""A three-way merge of two states of a space, which loses nothing of either.

`base` is the state from which the `earlier` work started. Each change from `base` to `earlier` is applied to
`now`. Where both changed the same key or take, both versions are kept.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.changes import changed
from morphpose._animation.pose import Pose, channels
from morphpose._animation.take import Take, with_points
from morphpose._base.arrays import F64
from morphpose._base.names import unique_names
from morphpose._model.model import Model
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.keys import Key, Keys
from morphpose._spaces.rigging import with_joint_edit
from morphpose._spaces.state import State
from morphpose.edit._joints import EditJoints
from morphpose.edit._replay import has_joints
from morphpose.motion._adopt import Adoption
from morphpose.schemes._catalog import label, to_parameters

CONFLICT_OFFSET = 0.1  # of the keys' extent; the offset of a key whose point is taken by another
# A rerun cell makes new clip objects, so clips are compared by their poses.
COMPARED_PHASES = np.arange(13) / 13

# Each setting, with a function that gives the value to compare. A rerun cell defines a user's scheme or
# rotation method again, so those are compared by name.
SETTINGS: dict[str, Callable[..., object]] = {
    "scheme": lambda scheme: to_parameters(scheme) or label(scheme),
    "rotation": label,
    "morph_range": lambda bounds: bounds,
    "is_in_place": bool,
    "camera": lambda camera: camera,
    "display": tuple,
}


def merged(now: State, earlier: State, base: State) -> State:
    """`now` with the changes from `base` to `earlier`. A member that doesn't change keeps its identity."""
    now = _with_joints(now, _joint_edits(earlier.model)[len(_joint_edits(base.model)) :])
    dims = max((state.keys.sites.shape[1] for state in (now, earlier) if state.keys.count), default=0)
    now, earlier, base = (
        _with_dims(state, dims) for state in (now, _on_model(earlier, now.model), _on_model(base, now.model))
    )
    settings = {
        name: getattr(earlier, name)
        for name, compared in SETTINGS.items()
        if compared(getattr(now, name)) == compared(getattr(base, name)) != compared(getattr(earlier, name))
    }
    unpinned = set(base.pins) - set(earlier.pins)
    members: dict[str, Any] = {
        "keys": _merged_keys(now.keys, earlier.keys, base.keys),
        "takes": _merged_takes(now.takes, earlier.takes, base.takes),
        "pins": tuple(name for name in dict.fromkeys(now.pins + earlier.pins) if name not in unpinned),
    }
    return replace(
        now, **settings, **{name: value for name, value in members.items() if value != getattr(now, name)}
    )


def _merged_keys(now: Keys, earlier: Keys, base: Keys) -> Keys:
    before, theirs = ({key.name: key for key in keys.members} for keys in (base, earlier))
    deleted = [old for name, old in before.items() if name not in theirs]
    keys = {key.name: key for key in now.members if not any(_is_same_key(key, old) for old in deleted)}
    incoming = []
    for name, key in theirs.items():
        current, old = keys.get(name), before.get(name)
        if not (current and old):
            incoming.append(key)
            continue
        if _has_same_motion(current, old) and not _has_same_motion(key, old):
            keys[name] = current._replace(pose=key.pose, cycle=key.cycle)
        elif not _has_same_motion(key, old):
            incoming.append(key)
        if current.point == old.point != key.point:
            keys[name] = keys[name]._replace(point=key.point)
    return _deduplicated(list(keys.values()), incoming)


def _deduplicated(kept: Sequence[Key], incoming: Sequence[Key]) -> Keys:
    """The keys, with unique names and points. An incoming key that repeats a kept one is dropped."""
    points = np.array([key.point for key in (*kept, *incoming)])
    step = CONFLICT_OFFSET * (float(np.ptp(points, axis=0).max()) or 1) if points.size else 0
    placed: dict[tuple[float, ...], Key] = {}
    for number, key in enumerate((*kept, *incoming)):
        point = key.point
        while point in placed and (number < len(kept) or not _has_same_motion(key, placed[point])):
            point = (max(point[0] + step, float(np.nextafter(point[0], np.inf))), *point[1:])
        placed.setdefault(point, key._replace(point=point))
    names = unique_names((key.name for key in placed.values()), "key")
    return Keys(key._replace(name=name) for name, key in zip(names, placed.values(), strict=True))


def _is_same_key(one: Key, other: Key) -> bool:
    return one[:2] == other[:2] and _has_same_motion(one, other)


def _has_same_motion(one: Key, other: Key) -> bool:
    if not (one.cycle and other.cycle):
        return one.cycle is other.cycle and _is_close(one.pose, other.pose)
    is_as_long = one.cycle.clip.duration == other.cycle.clip.duration
    return is_as_long and _is_close(one.cycle(COMPARED_PHASES), other.cycle(COMPARED_PHASES))


def _is_close(one: Pose, other: Pose) -> bool:
    """Equal but for the rounding that a change of joints leaves."""
    return one is other or all(
        np.allclose(a, b, rtol=1e-9, atol=1e-9) for a, b in zip(channels(one), channels(other), strict=True)
    )


def _merged_takes(
    now: Mapping[str, Take], earlier: Mapping[str, Take], base: Mapping[str, Take]
) -> dict[str, Take]:
    takes = {name: take for name, take in now.items() if name in earlier or take != base.get(name)}
    for name, take in earlier.items():
        if name not in takes or takes[name] == base.get(name):
            takes[name] = take
        elif take != base.get(name) and take not in takes.values():
            takes[unique_names([*(takes.keys() | earlier.keys()), name], "take")[-1]] = take
    return takes


# Making the states comparable


def _joint_edits(model: Model) -> list[EditJoints]:
    """The only edits of a model that the editor makes, and the only ones that change what its poses mean."""
    return [edit for edit in model._asset.edits if isinstance(edit, EditJoints)]


def _with_joints(state: State, edits: Sequence[EditJoints]) -> State:
    return state if has_joints(state.model, edits) else reduce(with_joint_edit, edits, state)


def _on_model(state: State, model: Model) -> State:
    """The state moved to another model. Nodes and morphs are matched by name, as when a project opens."""
    state = _with_joints(state, _joint_edits(model))
    old, adoption = state.model, Adoption.between(state.model.rig, model._asset)
    model_clips = {clip: model.clips[name] for name, clip in old.clips.items() if name in model.clips}

    def converted(key: Key) -> Key:
        if key.cycle:
            clip = key.cycle.source
            cycle = Cycle.of(
                model,
                model_clips.get(clip) or (clip if old.rig == model.rig else changed(clip, adoption)),
                key.cycle.phase,
            )
            return key._replace(pose=cycle(np.zeros(())), cycle=cycle)
        if old.rest == model.rest:
            return key
        # A value that the key left at rest takes the new model's rest value.
        pairs = zip(
            channels(adoption(key.pose)), channels(adoption(old.rest)), channels(model.rest), strict=True
        )
        arrays = (np.where(_differs(values, old_rest), values, rest) for values, old_rest, rest in pairs)
        return key._replace(pose=Pose(model.rig, *arrays))

    body, rig = model._body, model.rig
    pins = tuple(name for name in state.pins if name in rig.names and body.limb_above(rig.index(name)))
    return replace(state, model=model, keys=Keys(map(converted, state.keys.members)), pins=pins)


def _differs(values: F64, old_rest: F64) -> NDArray[np.bool_]:
    """Whether each morph differs, or for a channel of nodes, whether any component of each node does."""
    differing: NDArray[np.bool_] = (
        (values != old_rest).any(axis=1, keepdims=True) if values.ndim > 1 else values != old_rest
    )
    return differing


def _with_dims(state: State, dims: int) -> State:
    """The state on a pad of `dims` dimensions. The added coordinates are 0."""
    old_dims = state.keys.sites.shape[1]
    if not state.keys.count or old_dims >= dims:
        return state

    def widened(points: F64) -> F64:
        return np.pad(points, [(0, 0), (0, dims - old_dims)]) if points.shape[1] == old_dims else points

    keys = state.keys.at_points(map(tuple, widened(state.keys.sites).tolist()))
    return replace(
        state, keys=keys, takes={name: with_points(take, widened) for name, take in state.takes.items()}
    )
