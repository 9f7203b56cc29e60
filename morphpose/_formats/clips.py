"""Clips from separate files, which join a model's own."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphpose._animation.changes import changed
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._base.errors import FormatError
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._geometry.asset import Asset, ClipSource
from morphpose.motion._adopt import Adoption

MOST_MISFIT = 0.5  # of a typical bone's offset, as a share of its length


class NamedClip(NamedTuple):
    name: str
    clip: Clip
    source: ClipSource


def own_clips(asset: Asset, path: Path) -> list[NamedClip]:
    """Those of the model's own file."""
    is_named_after_file = list(asset.clips) == [path.stem]
    return [
        NamedClip(name, clip, ClipSource(None, None if is_named_after_file else name))
        for name, clip in asset.clips.items()
    ]


def adopted_clips(
    base: Asset, other: Asset, number: int, given: str | None, path: Path, warn: Callable[[str], None]
) -> list[NamedClip]:
    """The clips of `other` on the rig of `base`. Its file has a `number`, and perhaps a `given` name."""
    if not other.clips:
        raise FormatError("the file has no animation", path)
    adoption = Adoption.between(other.rest.rig, base.rest)
    try:
        adoption.require_a_match()
    except ValueError as error:
        raise FormatError(str(error), path) from None
    for message in (*other.warnings, *_misfits(adoption, other)):
        warn(f"in {path.name}, {message}")
    clips = {own: _adopted(clip, adoption, other.rest) for own, clip in other.clips.items()}
    if len(clips) == 1:
        return [NamedClip(given or path.stem, clip, ClipSource(number, None)) for clip in clips.values()]
    return [
        NamedClip(f"{given}.{own}" if given else own, clip, ClipSource(number, own))
        for own, clip in clips.items()
    ]


def joined_clips(own: Sequence[NamedClip], added: Sequence[NamedClip]) -> list[NamedClip]:
    """A model's own clips and those of other files, with names that are unique."""
    # Characters are exported with a take that only holds their rest pose, for want of any other.
    kept = [named for named in own if named.clip._span.exact_tracks != ()]
    # A new clip keeps the name that it was given, and one of the model's own gives way.
    names = unique_names([named.name for named in (*added, *kept)], "clip")
    renamed = [named._replace(name=name) for name, named in zip(names, (*added, *kept), strict=True)]
    return renamed[len(added) :] + renamed[: len(added)]


def _adopted(clip: Clip, adoption: Adoption, rest: Pose) -> Clip:
    adopted = changed(clip, adoption)
    tracks = adopted._span.exact_tracks
    if tracks is None or not _has_only_names(rest):
        return adopted
    return Clip(Keyframes(adoption.rest, tracks), clip.start, clip.end)


def _has_only_names(rest: Pose) -> bool:
    """Whether a file's nodes are mere labels for its tracks, and say nothing of where anything rests."""
    return rest == Pose(rest.rig)


def _misfits(adoption: Adoption, other: Asset) -> Iterator[str]:
    ours, theirs = adoption.rest.rig, other.rest.rig
    if not theirs.names:
        columns = [
            name for place, name in enumerate(theirs.morph_names) if place not in adoption.morphs.values()
        ]
        idle = [name for name, group in ours.morph_groups.items() if group[0] not in adoption.morphs]
        notes = {"columns match no morph": columns, "morphs have no column": idle}
        if columns or idle:
            yield "; ".join(f"these {what}: {listed(names, 24)}" for what, names in notes.items() if names)
        return
    others = np.flatnonzero(~other.is_joint).tolist()  # such as cameras, which nobody will miss
    taken = {*adoption.nodes.values(), *others}, set(adoption.morphs.values())
    lost = {
        (theirs.morph_names if track.channel == "morphs" else theirs.names)[track.index]: None
        for clip in other.clips.values()
        for track in clip._span.exact_tracks or ()
        if track.index not in taken[track.channel == "morphs"] and np.ptp(track.values, axis=0).max() > 1e-4
    }
    if lost:
        yield f"the model has no {listed(lost)}, so their motion was left out"
    offsets = adoption.rest.translation[list(adoption.nodes)]
    lengths = np.linalg.norm(offsets, axis=1)
    misses = np.linalg.norm(other.rest.translation[list(adoption.nodes.values())] - offsets, axis=1)
    if not _has_only_names(other.rest) and 2 * np.sum(misses > MOST_MISFIT * lengths) > max(len(lengths), 4):
        yield "the bones have other axes or lengths than the model's, which will bend it; use motion.retarget"
