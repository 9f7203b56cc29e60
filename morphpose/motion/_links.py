"""Which node of a target follows which node of a source, when a motion is retargeted."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morphpose._animation.rig import Rig, ancestry, nearest_above, topmost, with_ancestors
from morphpose._base.arrays import F64
from morphpose._body.body import Body
from morphpose._body.humanoid import ARM, FINGERS, LEFT, LEG, OUTWARD, SIDES, UP, Humanoid
from morphpose._body.names import namesakes

WIDEST_COLLARS = 0.75  # of the shoulders' width; collar bones that start farther out are too short to shrug


class Link(NamedTuple):
    """A node of the target whose world rotation follows that of a node of the source."""

    source: int
    parent: int | None  # the linked node of the target that it is attached to
    is_humanoid_bone: bool = False
    # Two nodes of the source. The link is swung so that `direction`, given in a T-pose, runs from one to the
    # other.
    line: tuple[int, int] = (-1, -1)
    direction: F64 = LEFT


Links = dict[int, Link]  # by the target's node; each comes after its parent


def with_given_bones(source: Body, target: Body, given: Mapping[int, int]) -> tuple[Body, Body]:
    """A node that the user has paired with a known bone of the other figure is that kind of bone."""
    theirs, ours = dict(source.bones), dict(target.bones)
    their_kinds, our_kinds = ({node: bone for bone, node in bones.items()} for bones in (theirs, ours))
    for node, other in given.items():
        if other in their_kinds:
            if ours.get(our_kinds.get(node, ("", ""))) == node:
                del ours[our_kinds[node]]
            ours[their_kinds[other]] = node
        elif node in our_kinds:
            theirs[our_kinds[node]] = other
    return source.with_bones(theirs), target.with_bones(ours)


def links_by_name(pairs: Mapping[int, int], rig: Rig) -> Links:
    """The links of the largest tree of `pairs`. Others may be lights or cameras that are named alike too."""
    tops = topmost(rig, pairs)
    ((root, _),) = Counter(sorted(tops.values())).most_common(1)
    return _with_pairs({}, {node: pairs[node] for node in pairs if tops[node] == root}, rig)


def humanoid_links(source: Body, target: Body, given: Mapping[int, int]) -> Links:
    """The links of the trunk, limbs and fingers; then of the `given` pairs, namesakes and loose bones."""
    assert source.humanoid
    assert target.humanoid
    known = dict(_bone_links(source, source.humanoid, target, target.humanoid))
    links = _with_pairs(known, _namesakes_below(source.rig, target.rig, known) | dict(given), target.rig)
    return _with_loose_bones(links, target, target.humanoid)


def _bone_links(source: Body, theirs: Humanoid, target: Body, ours: Humanoid) -> Iterator[tuple[int, Link]]:
    their_hips, hips = theirs.bones["", "hips"], ours.bones["", "hips"]
    (their_back, their_neck), (back, neck) = _back_and_neck(source, theirs), _back_and_neck(target, ours)
    base = ours.torso[: ours.torso.index(hips) + 1] if hips in ours.torso else [ours.torso[0], hips]
    waist, chest = ours.torso[-len(neck) - len(back) - 1], ours.torso[-len(neck) - 1]
    yield from _chain(base, [their_hips] * len(base), None)
    for node, link in _chain(back, _spread(their_back or [their_hips], len(back)), waist):
        # With no collar bones to shrug, the chest itself takes the line of the shoulders.
        right, left = theirs.pair("upper arm")[::-1]
        yield (
            node,
            link._replace(line=(right, left)) if node == chest and not _has_collars(target, ours) else link,
        )
    yield from _chain(neck, _spread(their_neck or their_back[-1:] or [their_hips], len(neck)), chest)
    for side in SIDES:
        for kinds, limb, parent in ((("collar", *ARM), ARM, chest), ((*LEG, "toes"), LEG, hips)):
            # A bone that either figure lacks rotates with the one before it.
            followed, sources = theirs.torso[-len(their_neck) - 1], []
            for bone in ((side, kind) for kind in kinds):
                followed = followed if bone in ours.stand_ins else theirs.bones.get(bone, followed)
                sources += [followed] * (bone in ours.bones)
            links = dict(_chain(ours.limb(side, kinds), sources, parent))
            if (side, limb[1]) not in ours.bones and len(whole := theirs.limb(side, limb)) == len(limb):
                top = ours.bones[side, limb[0]]
                links[top] = links[top]._replace(
                    line=(whole[0], whole[2]), direction=OUTWARD[side] if limb is ARM else -UP
                )
            yield from links.items()
        for finger in FINGERS:
            if len(joints := theirs.finger(side, finger)) > 1:
                yield from _chain(ours.finger(side, finger)[: len(joints)], joints, ours.limb(side, ARM)[-1])


def _has_collars(body: Body, humanoid: Humanoid) -> bool:
    if any((side, "collar") not in humanoid.bones for side in SIDES):
        return False
    collars, arms = (
        np.linalg.norm(humanoid.across(body.positions, kind)) for kind in ("collar", "upper arm")
    )
    return bool(collars < WIDEST_COLLARS * arms)


def _chain(nodes: Sequence[int], sources: Sequence[int], parent: int | None) -> Iterator[tuple[int, Link]]:
    for node, source, above in zip(nodes, sources, [parent, *nodes], strict=False):
        yield node, Link(source, above, is_humanoid_bone=True)


def _back_and_neck(body: Body, humanoid: Humanoid) -> tuple[list[int], list[int]]:
    """The torso above the hips, split at the neck; or if none is named, at the height of the arms."""
    torso, hips = list(humanoid.torso), humanoid.bones["", "hips"]
    above = torso[torso.index(hips) + 1 if hips in torso else 1 :]
    named, has_neck = humanoid.limb("", ("neck", "head")), ("", "neck") in humanoid.bones
    heights = (body.positions - humanoid.middle(body.positions, "upper arm")) @ humanoid.spine(body.positions)
    split = [*(node in named or (not has_neck and heights[node] > 0) for node in above), True].index(True)
    return above[:split], above[split:]


def _spread(nodes: Sequence[int], count: int) -> list[int]:
    """`count` of `nodes`, evenly spaced and ending with the last."""
    return [nodes[max(round((index + 1) * len(nodes) / count) - 1, 0)] for index in range(count)]


def _namesakes_below(theirs: Rig, ours: Rig, links: Links) -> dict[int, int]:
    """Nodes such as tails and twist bones that are named alike, and whose parents correspond."""
    pairs = {node: link.source for node, link in links.items()}
    for node, other in sorted(namesakes(ours.names, theirs.names).items()):
        if node not in pairs and pairs.get(int(ours.parents[node])) == theirs.parents[other]:
            pairs[node] = other
    return {node: other for node, other in pairs.items() if node not in links}


def _with_pairs(known: Links, pairs: Mapping[int, int], rig: Rig) -> Links:
    """A new link is attached to its nearest linked ancestor, or else to the first link."""
    links, nearest = dict(known), nearest_above(rig, known.keys() | pairs.keys())
    for node, source in sorted(pairs.items()):
        parent = next(iter(links), None) if nearest[node] is None else nearest[node]
        links[node] = links[node]._replace(source=source) if node in links else Link(source, parent)
    return links


def _with_loose_bones(known: Links, body: Body, humanoid: Humanoid) -> Links:
    """Attach bones that only constraints tied to the body, such as Rigify's face, to the nearest link.

    The neck is passed over, since a chin may be nearer to it than to the head's own joint.
    """
    links, neck = dict(known), _back_and_neck(body, humanoid)[1][:-1]
    carriers = [node for node in known if node not in neck]
    for node in sorted(body.asset.skinning_nodes - with_ancestors(body.rig, known)):
        if links.keys().isdisjoint(ancestry(body.rig, node)):
            nearest = carriers[
                np.linalg.norm(body.positions[carriers] - body.positions[node], axis=1).argmin()
            ]
            links[node] = Link(known[nearest].source, nearest)
    return links
