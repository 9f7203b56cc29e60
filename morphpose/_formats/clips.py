"""Adding the clips of separate animation files to a model."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphpose._animation.changes import changed
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.placeholders import is_brief_rest, without_placeholders
from morphpose._animation.pose import Pose
from morphpose._base.errors import FormatError
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._body.body import Body
from morphpose._formats.morph_table.turns import joint_turns
from morphpose._geometry.asset import Asset, ClipSource
from morphpose._geometry.deformation import Deformer
from morphpose.motion._adopt import Adoption
from morphpose.motion._conversion import bone_mismatch, converted, is_same_skeleton
from morphpose.motion._retarget import retargeted

# Skeletons that aren't humanoid are retargeted if their bones differ by this much; see `bone_mismatch`.
UNLIKE_BONES = 0.1
FEW_NODES = 4  # so few may be loose objects, whose offsets are no bones


class NamedClip(NamedTuple):
    name: str
    clip: Clip
    source: ClipSource


def model_clips(asset: Asset, path: Path) -> list[NamedClip]:
    """The clips that are in the model's file, at `path`."""
    is_named_after_file = list(asset.clips) == [path.stem]
    return [
        NamedClip(name, clip, ClipSource(None, None if is_named_after_file else name))
        for name, clip in without_placeholders(asset.clips, asset.rest).items()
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
    try:
        clips, messages = _on_rig_of(base, other)
    except ValueError as error:
        raise FormatError(str(error), path) from None
    for message in (*other.warnings, *messages):
        warn(f"in {path.name}, {message}")
    if len(clips) == 1:
        return [
            NamedClip(given_name or path.stem, clip, ClipSource(file_index, None)) for clip in clips.values()
        ]
    return [
        NamedClip(f"{given_name}.{name}" if given_name else name, clip, ClipSource(file_index, name))
        for name, clip in clips.items()
    ]


def joined_clips(existing: Sequence[NamedClip], added: Sequence[NamedClip], rest: Pose) -> list[NamedClip]:
    """Concatenate a model's clips and those from other files, and make their names unique."""
    # Beside motions from other files, a character's only clip is a placeholder under any name.
    is_placeholder = bool(added) and len(existing) == 1 and is_brief_rest(existing[0].clip, rest)
    kept = [named for named in existing if not is_placeholder and named.clip._span.exact_tracks != ()]
    # When names collide, the added clip keeps its name and the model's clip gets the suffix.
    names = unique_names([named.name for named in (*added, *kept)], "clip")
    renamed = [named._replace(name=name) for name, named in zip(names, (*added, *kept), strict=True)]
    return renamed[len(added) :] + renamed[: len(added)]


def _on_rig_of(base: Asset, other: Asset) -> tuple[dict[str, Clip], list[str]]:
    """The clips of `other`, adopted, converted or retargeted as they need; and warnings."""
    adoption = Adoption.between(other.rest.rig, base)
    if not other.rest.rig.names:
        return _from_table(base, other, adoption)
    if _has_only_names(other.rest):
        adoption.require_a_match()
        clips = {name: _over_rest(changed(clip, adoption), base.rest) for name, clip in other.clips.items()}
        return clips, list(_mismatch_warnings(adoption, other))
    source, target = (Body(asset, Deformer.of(asset)) for asset in (other, base))
    is_unlike = (
        len(adoption.nodes) > FEW_NODES and bone_mismatch(source, target, adoption.nodes) > UNLIKE_BONES
    )
    if (is_unlike or (source.humanoid and target.humanoid)) and not all(
        is_same_skeleton(source, target, adoption.nodes, clip) for clip in other.clips.values()
    ):
        return {name: retargeted(source, clip, target, {}) for name, clip in other.clips.items()}, []
    adoption.require_a_match()
    clips = {name: converted(source, clip, target, adoption) for name, clip in other.clips.items()}
    return clips, list(_mismatch_warnings(adoption, other))


def _from_table(base: Asset, table: Asset, adoption: Adoption) -> tuple[dict[str, Clip], list[str]]:
    """The clips of a file that has only morphs, as a CSV has; and a warning of what is left over."""
    names, taken = table.rest.rig.morph_names, set(adoption.morphs.values())
    body, clips = Body(base, Deformer.of(base)), {}
    turning: set[str] = set()
    for name, clip in table.clips.items():
        tracks = clip._span.exact_tracks or ()
        adopted = list(adoption.of_tracks(tracks))
        spare_tracks = {names[track.index]: track for track in tracks if track.index not in taken}
        for columns, turns in joint_turns(body, spare_tracks):
            turning.update(columns)
            adopted += turns
        clips[name] = Clip(Keyframes(base.rest, tuple(adopted), clip._frame_rate), clip.start, clip.end)
    if not turning:
        adoption.require_a_match()
    spare = [name for index, name in enumerate(names) if index not in taken]
    left_over = {
        "columns match no morph": [name for name in spare if name not in turning],
        "morphs have no column": [
            name for name, group in base.rest.rig.morph_groups.items() if group[0] not in adoption.morphs
        ],
    }
    notes = [f"these {what}: {listed(names, 24)}" for what, names in left_over.items() if names]
    return clips, ["; ".join(notes)] if notes else []


def _over_rest(clip: Clip, rest: Pose) -> Clip:
    """The clip's tracks, with every other value as in `rest`."""
    tracks = clip._span.exact_tracks
    return clip if tracks is None else Clip(Keyframes(rest, tracks, clip._frame_rate), clip.start, clip.end)


def _has_only_names(rest: Pose) -> bool:
    """Whether a file gives only names for its nodes, and no rest transforms."""
    return rest == Pose(rest.rig)


def _mismatch_warnings(adoption: Adoption, other: Asset) -> Iterator[str]:
    """Yield warnings about motion that matches nothing in the model."""
    other_rig = other.rest.rig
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
