"""Moving a motion to a skeleton with other names, axes, units, proportions and rest pose."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from morphpose import _core
from morphpose._animation.changes import Change, Motion, changed, rig_of
from morphpose._animation.pose import Pose, check_pose, unchecked_pose
from morphpose._animation.rig import Rig, ancestry
from morphpose._base.arrays import F64, I32
from morphpose._base.messages import listed
from morphpose._base.transforms import nearest_quaternion, rotations_of, swing
from morphpose._geometry.deformation import node_arrays
from morphpose._geometry.model import Model, check_model
from morphpose.motion._adopt import Adoption
from morphpose.motion._humanoid import (
    ARM,
    FINGERS,
    LEG,
    SIDES,
    Bone,
    Humanoid,
    humanoid_of,
    lacking,
    named_bones,
    skinning_nodes,
    stands_upright,
)
from morphpose.motion._names import namesakes
from morphpose.motion._stance import Stance, humanoid_stance, plain_stance


def retarget(source: Model, motion: Motion, target: Model, names: Mapping[str, str] | None = None) -> Motion:
    """Move `target` as `motion` moves `source`, though their skeletons differ.

    Limbs point as the source's do, and bones keep their lengths. Travel scales with the length of the legs,
    and the lower foot meets the ground when the source's does. Morphs go across by name.

    Parameters
    ----------
    source : Model
        The model that the motion is for.
    motion : Pose or Clip
        A pose, a batch or a clip of its rig.
    target : Model
        What is to move. Its other nodes stay at rest.
    names : mapping, optional
        From nodes of the source to nodes of the target. Humanoids with the usual names, such as those of CMU,
        Mixamo, Biped, VRM, Rigify and KayKit, need none; nor do nodes that are named alike.

    Returns
    -------
    Pose or Clip
        The same kind of motion, with the same shape or span, for the rig of `target`.

    Raises
    ------
    ValueError
        If the skeletons have nothing in common. The message says which bones weren't found.

    Examples
    --------
    >>> import morphpose as mp
    >>> upright = mp.Pose(mp.Rig(["a", "b"], [-1, 0]), [(0, 0, 0), (0, 2, 0)])
    >>> level = mp.Pose(mp.Rig(["x", "y"], [-1, 0]), [(0, 0, 0), (1, 0, 0)])
    >>> tall, short = (mp.Model.from_arrays([], [], rest=rest) for rest in (upright, level))
    >>> pose = mp.motion.retarget(tall, tall.rest, short, {"a": "x", "b": "y"})
    >>> (short.positions(pose)[1].round(6) + 0).tolist()
    [0.0, 1.0, 0.0]
    """
    check_model(source)
    check_model(target)
    if rig_of(motion) != source.rig:
        raise ValueError(
            f"the motion is for another rig than the source's: {rig_of(motion)!r}, not {source.rig!r}"
        )
    if not isinstance(names, Mapping | None):
        raise TypeError(f"names must map the source's nodes to the target's, not be a {type(names).__name__}")
    given = {target.rig.index(ours): source.rig.index(theirs) for theirs, ours in (names or {}).items()}
    return changed(motion, _plan(source, target, given))


class Link(NamedTuple):
    """A node of the target that turns as one of the source does."""

    source: int
    above: int | None  # the node of the target that it hangs from


Links = dict[int, Link]  # by the target's node; each comes after the one that it hangs from


def _plan(source: Model, target: Model, given: dict[int, int]) -> Retargeting:
    """`given` has the user's choice of the source's node, for some of the target's."""
    theirs, ours = named_bones(source), named_bones(target)
    _share_kinds(theirs, ours, given)
    if stands_upright(source, theirs) and stands_upright(target, ours):
        bodies = humanoid_of(source, theirs), humanoid_of(target, ours)
        stances = humanoid_stance(source, bodies[0]), humanoid_stance(target, bodies[1])
        known = dict(_humanoid_links(bodies, stances))
        pairs = _namesakes_below(source.rig, target.rig, known) | given
        links = _with_strays(_with_pairs(known, pairs, target.rig), target, bodies[1], stances[1])
        return Retargeting.of(source, target, stances[0], _aimed(stances, links, known), links)
    pairs = namesakes(target.rig.names, source.rig.names) | given
    if not given and 2 * len(pairs) < min(len(source.rig.names), len(target.rig.names), 12):
        side, bones = ("target", ours) if stands_upright(source, theirs) else ("source", theirs)
        cause = (
            f"has no bones known as {listed(lacking(bones), 3)}"
            if lacking(bones)
            else "doesn't stand upright"
        )
        raise ValueError(
            f"the skeletons have few names in common, and the {side} {cause}; "
            "say which nodes correspond with names= or --name"
        )
    links = _with_pairs({}, _largest_tree(pairs, target.rig), target.rig)
    stances = (
        plain_stance(source, [link.source for link in links.values()]),
        plain_stance(target, list(links)),
    )
    return Retargeting.of(source, target, stances[0], _aimed(stances, links, {}), links)


def _share_kinds(theirs: dict[Bone, int], ours: dict[Bone, int], given: Mapping[int, int]) -> None:
    """A node that the user has paired with a known bone is that bone."""
    their_kinds, our_kinds = ({node: bone for bone, node in own.items()} for own in (theirs, ours))
    for node, other in given.items():
        if other in their_kinds:
            if ours.get(our_kinds.get(node, ("", ""))) == node:
                del ours[our_kinds[node]]
            ours[their_kinds[other]] = node
        elif node in our_kinds:
            theirs[our_kinds[node]] = other


def _humanoid_links(
    bodies: tuple[Humanoid, Humanoid], stances: tuple[Stance, Stance]
) -> Iterator[tuple[int, Link]]:
    theirs, ours = bodies
    their_hips, hips = (body.bones["", "hips"] for body in bodies)
    (their_back, their_neck), (back, neck) = map(_back_and_neck, bodies, stances)
    base = ours.torso[: ours.torso.index(hips) + 1] if hips in ours.torso else [ours.torso[0], hips]
    yield from _chain(base, [their_hips] * len(base), None)
    yield from _chain(
        back,
        _spread(their_back or [their_hips], len(back)),
        ours.torso[len(ours.torso) - len(neck) - len(back) - 1],
    )
    chest = ours.torso[len(ours.torso) - len(neck) - 1]
    yield from _chain(neck, _spread(their_neck or their_back[-1:] or [their_hips], len(neck)), chest)
    for side in SIDES:
        for kinds, above in ((("collar", *ARM), chest), ((*LEG, "toes"), hips)):
            # A bone that either lacks turns with the one before it.
            source, sources = theirs.torso[len(theirs.torso) - len(their_neck) - 1], []
            for bone in ((side, kind) for kind in kinds):
                source = source if bone in ours.stand_ins else theirs.bones.get(bone, source)
                sources += [source] * (bone in ours.bones)
            yield from _chain(ours.limb(side, kinds), sources, above)
        for finger in FINGERS:
            if len(joints := theirs.finger(side, finger)) > 1:
                yield from _chain(ours.finger(side, finger)[: len(joints)], joints, ours.limb(side, ARM)[-1])


def _chain(nodes: Sequence[int], sources: Sequence[int], above: int | None) -> Iterator[tuple[int, Link]]:
    return zip(nodes, map(Link, sources, [above, *nodes]), strict=False)


def _back_and_neck(body: Humanoid, stance: Stance) -> tuple[list[int], list[int]]:
    """The torso above the hips, cut at the neck's name or else at the height of the arms."""
    torso, hips = list(body.torso), body.bones["", "hips"]
    above = torso[torso.index(hips) + 1 if hips in torso else 1 :]
    arms, legs = (
        stance.places[[body.bones[side, limb[0]] for side in SIDES]].mean(axis=0) for limb in (ARM, LEG)
    )
    named = body.limb("", ("neck", "head"))
    has_neck = ("", "neck") in body.bones
    is_neck = [
        node in named or (not has_neck and (stance.places[node] - arms) @ (arms - legs) > 0) for node in above
    ]
    cut = [*is_neck, True].index(True)
    return above[:cut], above[cut:]


def _spread(nodes: Sequence[int], count: int) -> list[int]:
    """`count` of `nodes`, evenly, ending with the last."""
    return [nodes[max(round((place + 1) * len(nodes) / count) - 1, 0)] for place in range(count)]


def _namesakes_below(theirs: Rig, ours: Rig, links: Links) -> dict[int, int]:
    """Nodes such as tails and twist bones that are named alike, and hang from nodes that correspond."""
    pairs = {node: link.source for node, link in links.items()}
    for node, other in sorted(namesakes(ours.names, theirs.names).items()):
        if node not in pairs and pairs.get(int(ours.parents[node])) == theirs.parents[other]:
            pairs[node] = other
    return {node: other for node, other in pairs.items() if node not in links}


def _largest_tree(pairs: dict[int, int], rig: Rig) -> dict[int, int]:
    """The pairs with the figure's own root first, since lights and cameras may be named alike too."""
    tops = {node: next(own for own in ancestry(rig, node)[::-1] if own in pairs) for node in pairs}
    root = max(sorted(set(tops.values())), key=list(tops.values()).count)
    return {root: pairs[root]} | {node: pairs[node] for node in sorted(pairs) if tops[node] == root}


def _with_pairs(known: Links, pairs: Mapping[int, int], rig: Rig) -> Links:
    links = dict(known)
    for node, source in sorted(pairs.items()):
        above = next((own for own in ancestry(rig, node)[1:] if own in links), next(iter(links), None))
        links[node] = Link(source, links[node].above if node in links else above)
    return links


def _with_strays(known: Links, model: Model, body: Humanoid, stance: Stance) -> Links:
    """Bones that only constraints tied to the body, as Rigify's face is, ride on the nearest link.

    The neck is passed over, since a chin may be nearer to it than to the head's own joint.
    """
    links, neck = dict(known), _back_and_neck(body, stance)[1][:-1]
    carriers = [node for node in known if node not in neck]
    above_links = {own for node in known for own in ancestry(model.rig, node)}
    for node in sorted(skinning_nodes(model) - above_links):
        if links.keys().isdisjoint(ancestry(model.rig, node)):
            nearest = carriers[np.linalg.norm(stance.places[carriers] - stance.places[node], axis=1).argmin()]
            links[node] = Link(known[nearest].source, nearest)
    return links


def _aimed(stances: tuple[Stance, Stance], links: Links, known: Links) -> Stance:
    """The target's stance, in which each link that isn't `known` lies as its source does."""
    theirs, ours = stances
    turns, their_axes, our_axes = (
        ours.turns.copy(),
        rotations_of(theirs.matrices),
        rotations_of(ours.matrices),
    )
    below: dict[int | None, list[int]] = {}
    for node, link in links.items():
        below.setdefault(link.above, []).append(node)
    for node, (source, above) in links.items():
        if node in known:
            continue
        # From the target's neutral pose to the source's: as for the link above, and then along the bone.
        turn = theirs.world.T @ ours.world
        if above is not None:
            other = links[above].source
            turn = their_axes[other] @ theirs.turns[other].T @ turns[above] @ our_axes[above].T
        if len(below.get(node, ())) == 1:
            (child,) = below[node]
            bones = (
                ours.places[child] - ours.places[node],
                theirs.places[links[child].source] - theirs.places[source],
            )
            turn = swing(turn @ bones[0], bones[1]) @ turn
        turns[node] = theirs.turns[source] @ their_axes[source].T @ turn @ our_axes[node]
    return replace(ours, turns=turns)


@dataclass(frozen=True, eq=False)
class Retargeting(Change):
    """The arguments of `_core.retarget`; see csrc/core/motion/retarget.h."""

    morphs: Adoption
    links: tuple[I32, F64]
    feet: tuple[I32, F64, I32, F64]
    frame: tuple[I32, F64]

    @staticmethod
    def of(source: Model, target: Model, theirs: Stance, ours: Stance, links: Links) -> Retargeting:
        numbers, axes = {node: number for number, node in enumerate(links)}, rotations_of(ours.matrices)
        rows, shapes = [], []
        for node, (other, above) in links.items():
            carrier = next((own for own in ancestry(target.rig, node)[1:] if own in links), None)
            rows.append(
                (other, node, -1 if above is None else numbers[above], above is None or carrier != above)
            )
            offset = np.zeros(3) if above is None else (ours.places[node] - ours.places[above]) @ axes[above]
            shapes.append([*nearest_quaternion(theirs.turns[other].T @ ours.turns[node]), *offset])
        their_feet, our_feet = (
            np.array([[*offset, height] for _, offset, height in own.contacts]) for own in (theirs, ours)
        )
        frame = [
            *_similarity(source._conversion),
            *_similarity(target._conversion),
            *nearest_quaternion(ours.world.T @ theirs.world),
            *theirs.places[list(theirs.hips)].mean(axis=0),
            *ours.places[list(ours.hips)].mean(axis=0),
            *ours.world[1],
            ours.size / theirs.size
            if ours.size and theirs.size
            else source.meters_per_unit / target.meters_per_unit,
        ]
        return Retargeting(
            replace(Adoption.between(source.rig, target.rest), nodes={}),
            (np.array(rows, np.int32), np.array(shapes)),
            (
                np.array([node for node, *_ in theirs.contacts], np.int32),
                their_feet,
                np.array([numbers[node] for node, *_ in ours.contacts], np.int32),
                our_feet,
            ),
            (np.array([*theirs.hips, *(numbers[node] for node in ours.hips)], np.int32), np.array(frame)),
        )

    def __call__(self, poses: Pose) -> Pose:
        check_pose(poses, self.morphs.source)
        rest, still = self.morphs.rest, self.morphs(poses)
        translation, rotation = _core.retarget(
            node_arrays(poses), node_arrays(rest), self.links, self.feet, self.frame
        )
        shape = (*poses.shape, len(rest.rig.names))
        return unchecked_pose(
            rest.rig, translation.reshape(*shape, 3), rotation.reshape(*shape, 4), still.scale, still.morphs
        )


def _similarity(matrix: F64) -> list[float]:
    return [*nearest_quaternion(rotations_of(matrix)), *matrix[:3, 3], float(np.cbrt(np.linalg.det(matrix)))]
