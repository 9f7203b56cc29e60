"""Adding the clips of separate animation files to a model."""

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

# A bone mismatches if its rest offset differs from the model's by more than this fraction of its length.
OFFSET_TOLERANCE = 0.5


class NamedClip(NamedTuple):
    name: str
    clip: Clip
    source: ClipSource


def model_clips(asset: Asset, path: Path) -> list[NamedClip]:
    """The clips that are in the model's file, at `path`."""
    is_named_after_file = list(asset.clips) == [path.stem]
    return [
        NamedClip(name, clip, ClipSource(None, None if is_named_after_file else name))
        for name, clip in asset.clips.items()
    ]


def adopted_clips(
    base: Asset,
    other: Asset,
    file_index: int,
    given_name: str | None,
    path: Path,
    warn: Callable[[str], None],
) -> list[NamedClip]:
    """The clips of `other`, which was read from `path`, on the rig of `base`.

    `file_index` is the file's position among the `clips` of `load`. `given_name` is the name that the caller
    gave it, if any.
    """
    if not other.clips:
        raise FormatError("the file has no animation", path)
    adoption = Adoption.between(other.rest.rig, base.rest)
    try:
        adoption.require_a_match()
    except ValueError as error:
        raise FormatError(str(error), path) from None
    for message in (*other.warnings, *_mismatch_warnings(adoption, other)):
        warn(f"in {path.name}, {message}")
    clips = {name: _adopted(clip, adoption, other.rest) for name, clip in other.clips.items()}
    if len(clips) == 1:
        return [
            NamedClip(given_name or path.stem, clip, ClipSource(file_index, None)) for clip in clips.values()
        ]
    return [
        NamedClip(f"{given_name}.{name}" if given_name else name, clip, ClipSource(file_index, name))
        for name, clip in clips.items()
    ]


def joined_clips(existing: Sequence[NamedClip], added: Sequence[NamedClip]) -> list[NamedClip]:
    """Concatenate a model's clips and those from other files, and make their names unique."""
    # Drop clips with no tracks: characters are often exported with a placeholder take of their rest pose.
    kept = [named for named in existing if named.clip._span.exact_tracks != ()]
    # When names collide, the added clip keeps its name and the model's clip gets the suffix.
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
    """Whether a file gives only names for its nodes, and no rest transforms."""
    return rest == Pose(rest.rig)


def _mismatch_warnings(adoption: Adoption, other: Asset) -> Iterator[str]:
    """Yield warnings about motion that matches nothing in the model, and about mismatched bones."""
    rig, other_rig = adoption.rest.rig, other.rest.rig
    if not other_rig.names:
        columns = [
            name for index, name in enumerate(other_rig.morph_names) if index not in adoption.morphs.values()
        ]
        unanimated = [name for name, group in rig.morph_groups.items() if group[0] not in adoption.morphs]
        notes = {"columns match no morph": columns, "morphs have no column": unanimated}
        if columns or unanimated:
            yield "; ".join(f"these {what}: {listed(names, 24)}" for what, names in notes.items() if names)
        return
    non_joints = np.flatnonzero(~other.is_joint).tolist()  # such as cameras, which deserve no warning
    accounted_for = {*adoption.nodes.values(), *non_joints}, set(adoption.morphs.values())
    dropped = {
        (other_rig.morph_names if track.channel == "morphs" else other_rig.names)[track.index]: None
        for clip in other.clips.values()
        for track in clip._span.exact_tracks or ()
        if track.index not in accounted_for[track.channel == "morphs"]
        and np.ptp(track.values, axis=0).max() > 1e-4
    }
    if dropped:
        yield f"the model has no {listed(dropped)}, so their motion was left out"
    offsets = adoption.rest.translation[list(adoption.nodes)]
    lengths = np.linalg.norm(offsets, axis=1)
    differences = np.linalg.norm(other.rest.translation[list(adoption.nodes.values())] - offsets, axis=1)
    mismatched = np.sum(differences > OFFSET_TOLERANCE * lengths)
    if not _has_only_names(other.rest) and 2 * mismatched > max(len(lengths), 4):
        yield "the bones have other axes or lengths than the model's, which will bend it; use motion.retarget"
