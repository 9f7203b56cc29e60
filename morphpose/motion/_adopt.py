"""Playing a motion on another rig that has the same names."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.changes import Change, Motion, changed, rig_of
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._animation.tracks import Track
from morphpose._base.messages import listed
from morphpose._geometry.model import Model, check_model
from morphpose.motion._names import namesakes


def adopt(model: Model, motion: Motion) -> Motion:
    """Put a motion of another rig on `model`, by the names of its nodes and morphs.

    Each node takes the translation, rotation and scale of its namesake, so the two rigs must be built alike.
    For a skeleton with other axes or proportions, use `retarget`.

    Parameters
    ----------
    model : Model
        What is to move. Whatever the motion doesn't name stays at rest.
    motion : Pose or Clip
        A pose, a batch or a clip. Case, separators and prefixes such as "mixamorig:" don't count, and
        "EyeBlinkLeft" is "eyeBlink_L".

    Returns
    -------
    Pose or Clip
        The same kind of motion, with the same shape or span, for the rig of `model`.

    Raises
    ------
    ValueError
        If the motion names nothing of the model.

    Examples
    --------
    >>> import morphpose as mp
    >>> grin = mp.Pose(mp.Rig([], [], ["face:Bend"]), morphs=[0.5])
    >>> mp.motion.adopt(mp.samples.fish(), grin).morphs.tolist()
    [0.5, 0.0]
    """
    check_model(model)
    adoption = Adoption.between(rig_of(motion), model.rest)
    adoption.require_a_match()
    return changed(motion, adoption)


@dataclass(frozen=True)
class Adoption(Change):
    source: Rig
    rest: Pose
    nodes: dict[int, int]  # for each of the rest pose's that has one, the source's
    morphs: dict[int, int]

    @staticmethod
    def between(source: Rig, rest: Pose) -> Adoption:
        return Adoption(source, rest, namesakes(rest.rig.names, source.names), _morphs(rest.rig, source))

    def require_a_match(self) -> None:
        if not self.nodes and not self.morphs:
            theirs, ours = ((*rig.names, *rig.morph_names) for rig in (self.source, self.rest.rig))
            if not self.source.names:
                ours = tuple(self.rest.rig.morph_groups)
            advice = "; retarget moves a skeleton that has other names" if self.source.names else ""
            raise ValueError(
                f"the motion names no node or morph of the model: it has {listed(theirs, 5)}, "
                f"and the model has {listed(ours, 5)}{advice}"
            )

    def __call__(self, poses: Pose) -> Pose:
        arrays = [np.broadcast_to(own, poses.shape + own.shape).copy() for own in channels(self.rest)]
        for ours, theirs in zip(arrays[:3], channels(poses), strict=False):
            ours[..., list(self.nodes), :] = theirs[..., list(self.nodes.values()), :]
        arrays[3][..., list(self.morphs)] = poses.morphs[..., list(self.morphs.values())]
        return unchecked_pose(self.rest.rig, *arrays)

    def of_tracks(self, tracks: tuple[Track, ...]) -> tuple[Track, ...]:
        takers = defaultdict(list)
        for are_morphs, pairs in enumerate((self.nodes, self.morphs)):
            for ours, theirs in pairs.items():
                takers[are_morphs, theirs].append(ours)
        return tuple(
            replace(track, index=index)
            for track in tracks
            for index in takers[track.channel == "morphs", track.index]
        )


def _morphs(ours: Rig, theirs: Rig) -> dict[int, int]:
    """Groups are matched, and their members in turn. Members beyond the source's take its first."""
    our_groups, their_groups = list(ours.morph_groups.values()), list(theirs.morph_groups.values())
    pairs = {}
    for group, other in namesakes(
        list(ours.morph_groups), list(theirs.morph_groups), both_sides=True
    ).items():
        members = their_groups[other]
        for place, morph in enumerate(our_groups[group]):
            pairs[morph] = members[place if place < len(members) else 0]
    # A suffixed name wins over the plain one, as in `Pose.morph`.
    places = {name: morph for morph, name in enumerate(theirs.morph_names)}
    names = enumerate(zip(ours.morph_names, plain_morph_names(ours), strict=True))
    return pairs | {morph: places[name] for morph, (name, plain) in names if name != plain and name in places}
