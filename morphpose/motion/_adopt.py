"""Playing a motion on another rig that has the same names."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.changes import Change, Motion, changed, rig_of, sample_of
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.rig import Nodes, Rig, one_or_more, plain_morph_names
from morphpose._animation.tracks import Track
from morphpose._base.errors import warn
from morphpose._base.messages import listed
from morphpose._body.names import namesakes
from morphpose._geometry.asset import Asset
from morphpose._model.model import Model, check_model

OTHER_LENGTHS = 0.05  # of the bones' total length; a larger change gets a warning
FEWEST_BONES = 3  # fewer may be loose objects, whose offsets are meant to change

# The preset expressions that VRM renamed between its versions 0.x and 1.0, in both directions.
VRM_PRESETS = {
    "joy": "happy",
    "sorrow": "sad",
    "fun": "relaxed",
    "a": "aa",
    "i": "ih",
    "u": "ou",
    "e": "ee",
    "o": "oh",
}
VRM_PRESETS |= {new: old for old, new in VRM_PRESETS.items()}


def adopt(model: Model, motion: Motion, nodes: Nodes | None = None) -> Motion:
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
    nodes : str, int or iterable, optional
        The model's nodes that take the motion; by default all. Give ``[]`` to take the morphs alone.

    Returns
    -------
    Pose or Clip
        The same kind of motion, with the same shape or span, for the rig of `model`.

    Raises
    ------
    ValueError
        If the motion names nothing of the model.

    Warns
    -----
    MorphposeWarning
        If the motion gives the model's bones other lengths.

    Examples
    --------
    >>> import morphpose as mp
    >>> grin = mp.Pose(mp.Rig([], [], ["face:Bend"]), morphs=[0.5])
    >>> mp.motion.adopt(mp.samples.fish(), grin).morphs.tolist()
    [0.5, 0.0]
    """
    check_model(model)
    adoption = Adoption.between(rig_of(motion), model._asset)
    adoption.require_a_match()
    if nodes is not None:
        chosen = {model.rig.index(node) for node in one_or_more(nodes)}
        adoption = replace(
            adoption, nodes={node: adoption.nodes[node] for node in chosen & adoption.nodes.keys()}
        )
    is_same_skeleton = adoption.source.names is model.rig.names  # its own poses may stretch its bones
    if not is_same_skeleton and (change := _change_of_lengths(model, adoption, motion)) > OTHER_LENGTHS:
        warn(
            f"the motion changes the lengths of the model's bones by {change:.0%}, which distorts it; use "
            "motion.retarget, or nodes=[] to take the morphs alone"
        )
    return changed(motion, adoption)


def _change_of_lengths(model: Model, adoption: Adoption, motion: Pose | Clip) -> float:
    """The change that lasts all through the motion, as a fraction of the adopted bones' total length."""
    bones = sorted(adoption.nodes.keys() & model._body.joints_below_hips)
    lengths, poses = np.linalg.norm(model.rest.translation[bones], axis=-1), sample_of(motion)
    if len(bones) < FEWEST_BONES or not lengths.any() or not poses:
        return 0.0
    adopted = np.linalg.norm(poses.translation[:, [adoption.nodes[bone] for bone in bones]], axis=-1)
    return float(abs(adopted - lengths).min(axis=0).sum() / lengths.sum())


@dataclass(frozen=True)
class Adoption(Change):
    """Copies values by name from poses of the `source` rig, over the pose `rest` of another."""

    source: Rig
    rest: Pose
    nodes: dict[int, int]  # from the nodes of `rest` to their namesakes in `source`
    morphs: dict[int, int]

    @staticmethod
    def between(source: Rig, target: Asset) -> Adoption:
        rest = target.rest
        return Adoption(source, rest, namesakes(rest.rig.names, source.names), _morphs(target, source))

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
        arrays = [np.broadcast_to(array, poses.shape + array.shape).copy() for array in channels(self.rest)]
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


def _groups(target: Asset, offered: list[str]) -> dict[int, int]:
    """For each of the target's groups of morphs that has one, the index of its namesake in `offered`."""
    wanted = list(target.rest.rig.morph_groups)
    mixed = [group for group, name in enumerate(wanted) if name in target.mixed_morphs]
    expressions = namesakes([wanted[group] for group in mixed], offered, both_sides=True)
    found = {mixed[index]: other for index, other in expressions.items()}
    found |= namesakes(wanted, offered, both_sides=True)
    for group, name in enumerate(wanted if target.humanoid else ()):
        if group not in found and (other := VRM_PRESETS.get(name)) in offered:
            found[group] = offered.index(other)
    # An expression already moves the targets that it is mixed from, so one of the same name isn't driven too.
    taken = {found[group] for group in mixed if group in found}
    return {group: other for group, other in found.items() if group in mixed or other not in taken}


def _morphs(target: Asset, theirs: Rig) -> dict[int, int]:
    """Groups are matched, and their members in turn. Members beyond the source's take its first."""
    ours = target.rest.rig
    our_groups, their_groups = list(ours.morph_groups.values()), list(theirs.morph_groups.values())
    pairs = {}
    for group, other in _groups(target, list(theirs.morph_groups)).items():
        members = their_groups[other]
        for index, morph in enumerate(our_groups[group]):
            pairs[morph] = members[index if index < len(members) else 0]
    # A suffixed name wins over the plain one, as in `Pose.morph`.
    indices = {name: morph for morph, name in enumerate(theirs.morph_names)}
    names = enumerate(zip(ours.morph_names, plain_morph_names(ours), strict=True))
    return pairs | {
        morph: indices[name] for morph, (name, plain) in names if name != plain and name in indices
    }
