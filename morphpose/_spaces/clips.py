"""The ways in which a user may give one or more clips."""

from collections.abc import Iterable, Mapping

from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.pose import Pose
from morphpose._base.arguments import check_name
from morphpose._base.messages import unknown
from morphpose._base.names import unique_names
from morphpose._model.model import Model

Clips = Clip | str | Mapping[str, Clip] | Iterable[Clip | str]


def named_clips(model: Model, clips: Clips) -> dict[str, Clip]:
    """Normalise a user's clips to a mapping. A clip of the model keeps its name, and any other is "take"."""
    if isinstance(clips, Mapping):
        named = dict(clips)
    else:
        given = list(clips) if isinstance(clips, Iterable) and not isinstance(clips, str | Pose) else [clips]
        if missing := [name for name in given if isinstance(name, str) and name not in model.clips]:
            raise KeyError(unknown("clip", missing[0], model.clips))
        found = [model.clips[clip] if isinstance(clip, str) else clip for clip in given]
        names = (
            next((name for name, known in model.clips.items() if known is clip), "take") for clip in found
        )
        named = dict(zip(unique_names(names, "take"), found, strict=True))
    if not named:
        raise ValueError("there must be at least one clip")
    for name, clip in named.items():
        check_name(name, "clip")
        check_clip(clip)
    return named
