"""Choosing the clips and takes that an export holds."""

from collections.abc import Iterable, Mapping

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take
from morphpose._base.messages import unknown
from morphpose._base.names import unique_names
from morphpose._model.model import Model
from morphpose._spaces.keys import Keys
from morphpose._spaces.space import PoseSpace

Clips = Mapping[str, Clip | Take] | Iterable[str | Clip | Take] | str | Clip | Take


def motions_of(model: Model, space: PoseSpace | None) -> dict[str, Clip | Take]:
    """The model's clips, the space's keys that are other clips, and its takes, by name.

    If names collide, a take keeps its name and a clip gets a suffix.
    """
    takes, clips = space.takes if space else {}, list(model.clips.items())
    keys = space._state.keys if space else Keys()
    for name, cycle in zip(keys.names, keys.cycles, strict=True):
        if cycle and all(cycle.clip is not clip for _, clip in clips):
            clips.append((name, cycle.clip))
    names = unique_names([*takes, *(name for name, _ in clips)], "clip")[len(takes) :]
    return {**{name: clip for name, (_, clip) in zip(names, clips, strict=True)}, **takes}


def chosen_motions(model: Model, space: PoseSpace | None, clips: Clips | None) -> dict[str, Clip | Take]:
    available = motions_of(model, space)
    if clips is None or isinstance(clips, Mapping):
        named = list((available if clips is None else clips).items())
    else:
        items = [clips] if isinstance(clips, str | Clip | Take) else clips
        named = [_named(item, available) for item in items]
    names = unique_names((name for name, _ in named), "clip")
    return {name: motion for name, (_, motion) in zip(names, named, strict=True)}


def _named(item: str | Clip | Take, available: Mapping[str, Clip | Take]) -> tuple[str, Clip | Take]:
    if not isinstance(item, str):
        return next((name for name, motion in available.items() if motion is item), ""), item
    if item not in available:
        raise KeyError(unknown("clip or take", item, available))
    return item, available[item]


def playable(name: str, motion: Clip | Take, space: PoseSpace | None) -> Clip:
    if space and isinstance(motion, Take):
        try:
            space.weights(motion.points)  # so that a scheme fails here, where the take's name is known
            return space.animate(motion)
        except ValueError as error:
            raise ValueError(f"take {name!r} can't be played: {error}") from error
    if not isinstance(motion, Clip):
        raise TypeError(f"clip {name!r} must be a Clip, or a Take for a space, not {type(motion).__name__}")
    return motion
