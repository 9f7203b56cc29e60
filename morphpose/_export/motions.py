"""Choosing the clips and takes that an export holds."""

from collections.abc import Iterable, Mapping

from morphpose._animation.clip import Clip
from morphpose._animation.placeholders import is_placeholder, is_unnamed_pose
from morphpose._animation.take import Take
from morphpose._base.messages import unknown
from morphpose._base.names import unique_names
from morphpose._model.model import Model
from morphpose._spaces.keys import Keys
from morphpose._spaces.space import PoseSpace

Clips = Mapping[str, Clip | Take] | Iterable[str | Clip | Take] | str | Clip | Take


def motions_of(model: Model, space: PoseSpace | None) -> dict[str, Clip | Take]:
    """The space's takes, the model's clips, and the keys that are other clips, by name.

    Viewers open the first, so a pose that nobody named comes last, and a placeholder is left out if there is
    anything else. If names collide, a take keeps its name and a clip gets a suffix.
    """
    takes, keys = (space.takes, space._state.keys) if space else ({}, Keys())
    pinned = [(name, cycle.clip) for name, cycle in zip(keys.names, keys.cycles, strict=True) if cycle]
    clips = [
        (name, clip)
        for name, clip in model.clips.items()
        if not ((takes or pinned) and is_placeholder(name, clip, model.rest))
    ]
    for name, clip in pinned:
        if all(clip is not other for _, other in clips):
            clips.append((name, clip))
    clips.sort(key=lambda named: is_unnamed_pose(*named))
    names = unique_names([*takes, *(name for name, _ in clips)], "clip")[len(takes) :]
    return {**takes, **{name: clip for name, (_, clip) in zip(names, clips, strict=True)}}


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
