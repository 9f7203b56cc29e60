"""Moving a motion to a skeleton with other names, axes, units, proportions and rest pose."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from morphpose import _core
from morphpose._animation.changes import Change, Motion, changed, rig_of
from morphpose._animation.kinematics import node_arrays
from morphpose._animation.pose import Pose, check_pose, unchecked_pose
from morphpose._animation.rig import nearest_above
from morphpose._base.arrays import F64, I32
from morphpose._base.immutable import immutable
from morphpose._base.messages import listed
from morphpose._base.transforms import nearest_quaternion, rotations_of, swing
from morphpose._body.body import Body
from morphpose._body.bone_names import missing_bones
from morphpose._body.feet import feet_of, stands_on_legs
from morphpose._body.humanoid import FRONT
from morphpose._body.t_pose import t_pose_rotations
from morphpose._model.model import Model, check_model
from morphpose.motion._adopt import Adoption
from morphpose.motion._conversion import converted, is_same_skeleton
from morphpose.motion._links import Links, humanoid_links, links_by_name, with_given_bones
from morphpose.motion._point_skeleton import has_only_translations, with_rotations

FEWEST_NAMESAKES = 6  # nodes, or half of the smaller rig's, for two skeletons to be matched by name

Contact = tuple[int, F64, float]  # the fields of an mp_contact, after its node


def retarget(source: Model, motion: Motion, target: Model, names: Mapping[str, str] | None = None) -> Motion:
    """Move `target` as `motion` moves `source`, though their skeletons differ.

    Limbs point as the source's do, and bones keep their lengths. Travel scales with the length of the legs,
    and the lower foot meets the ground when the source's does. Morphs go across by name. Between
    two copies of one skeleton, in any units, the motion is carried over exactly. A motion that only
    translates its joints is first given rotations, as by `from_positions`.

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
        Mixamo, Biped, VRM, MikuMikuDance, Rigify and KayKit, need none; nor do nodes that are named alike.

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
    return retargeted(source._body, motion, target._body, given)


def retargeted(source: Body, motion: Motion, target: Body, given: dict[int, int]) -> Motion:
    """`given` has the user's choice of the source's node, for some of the target's."""
    if has_only_translations(source, motion):
        source, motion = with_rotations(source, motion)
    by_name = Adoption.between(source.rig, target.asset)
    by_name = replace(by_name, nodes=by_name.nodes | given)
    if is_same_skeleton(source, target, by_name.nodes, motion):
        return converted(source, motion, target, by_name)
    source, target = with_given_bones(source, target, given)
    source, morphs = source.for_motion(motion), replace(by_name, nodes={})
    if source.humanoid and target.humanoid:
        source.require_neutral("source")
        target.require_neutral("target")
        links = humanoid_links(source, target, given)
    elif given or 0 < len(by_name.nodes) >= min(
        len(source.rig.names) / 2, len(target.rig.names) / 2, FEWEST_NAMESAKES
    ):
        links = links_by_name(by_name.nodes, target.rig)
    elif morphs.morphs:
        return changed(motion, morphs)
    else:
        role, body = ("target", target) if source.humanoid else ("source", source)
        missing = missing_bones(body.asset, body.bones)
        cause = f"has no bones known as {listed(missing, 3)}" if missing else "doesn't stand upright"
        raise ValueError(
            f"the skeletons have few names in common, and the {role} {cause}; "
            "say which nodes correspond with names= or --name"
        )
    return changed(motion, Retargeting.of(source, target, links, morphs))


@immutable
class Retargeting(Change):
    """The arguments of `_core.retarget`; see csrc/core/motion/retarget.h."""

    morphs: Adoption
    base: Pose  # gives the target's nodes that no link moves
    links: tuple[I32, F64]
    feet: tuple[I32, F64, I32, F64]
    frame: tuple[I32, F64]
    scale: float

    @staticmethod
    def of(source: Body, target: Body, links: Links, morphs: Adoption) -> Retargeting:
        numbers, axes = {node: number for number, node in enumerate(links)}, rotations_of(target.matrices)
        rows, shapes, corrections = [], [], _corrections(source, target, links)
        carriers = nearest_above(target.rig, links)
        for node, link in links.items():
            parent = -1 if link.parent is None else numbers[link.parent]
            rows.append(
                (link.source, node, parent, link.parent is None or carriers[node] != link.parent, *link.line)
            )
            offset = (target.positions[node] - target.positions[link.parent or 0]) @ axes[link.parent or 0]
            line = t_pose_rotations(source)[link.source].T @ link.direction
            shapes.append([*nearest_quaternion(corrections[node]), *offset, *line])

        root = next(iter(links))
        if source.humanoid and target.humanoid:
            hips = source.humanoid.pair("thigh"), target.humanoid.pair("thigh")
        else:
            hips = [links[root].source] * 2, [root] * 2
        scale = _travel_scale(source, target, links)
        linked = {link.source for link in links.values()}
        contacts = [_contacts(source, None if target.humanoid else linked), _contacts(target, set(links))]
        has_feet = all(contacts) and stands_on_legs(source) and stands_on_legs(target)
        if not has_feet:  # the hips then rise and fall as the source's do
            contacts = [
                [(pair[0], np.zeros(3), float(body.positions[pair[0]] @ body.up))]
                for body, pair in zip((source, target), hips, strict=True)
            ]
        their_feet, our_feet = (
            np.array([[*offset, height] for _, offset, height in each]) for each in contacts
        )
        frame = [
            *_similarity(source.asset.root_transform),
            *_similarity(target.asset.root_transform),
            *nearest_quaternion(target.axes.matrix.T @ source.axes.matrix),
            *source.positions[hips[0]].mean(axis=0),
            *target.positions[hips[1]].mean(axis=0),
            *target.up,
            scale,
            0 if has_feet else -np.inf,
        ]
        return Retargeting(
            morphs,
            target.neutral.pose,
            (np.array(rows, np.int32), np.array(shapes)),
            (
                np.array([node for node, *_ in contacts[0]], np.int32),
                their_feet,
                np.array([numbers[node] for node, *_ in contacts[1]], np.int32),
                our_feet,
            ),
            (np.array([*hips[0], *(numbers[node] for node in hips[1])], np.int32), np.array(frame)),
            scale,
        )

    def __call__(self, poses: Pose) -> Pose:
        check_pose(poses, self.morphs.source)
        rig, shape = self.base.rig, (*poses.shape, len(self.base.rig.names))
        translation, rotation = _core.retarget(
            node_arrays(poses), node_arrays(self.base), self.links, self.feet, self.frame
        )
        scale = np.broadcast_to(self.base.scale, (*shape, 3))
        return unchecked_pose(
            rig, translation.reshape(*shape, 3), rotation.reshape(*shape, 4), scale, self.morphs(poses).morphs
        )

    def of_root_rates(self, rates: F64) -> F64:
        return rates * (self.scale, self.scale, 1)


def _corrections(source: Body, target: Body, links: Links) -> dict[int, F64]:
    """For each link, the rotation from its node's axes to its source's.

    A humanoid's bones agree in a T-pose. Any other link keeps the correction of its parent, in the world, and
    is then aimed as its source is, if it has just one child.
    """
    their_axes, our_axes = rotations_of(source.matrices), rotations_of(target.matrices)
    children: dict[int | None, list[int]] = {}
    for node, link in links.items():
        children.setdefault(link.parent, []).append(node)
    corrections: dict[int, F64] = {}
    for node, link in links.items():
        if link.is_humanoid_bone:
            corrections[node] = t_pose_rotations(source)[link.source].T @ t_pose_rotations(target)[node]
            continue
        change = source.axes.matrix.T @ target.axes.matrix  # from the target's neutral pose to the source's
        if link.parent is not None:
            change = (
                their_axes[links[link.parent].source] @ corrections[link.parent] @ our_axes[link.parent].T
            )
        if len(children.get(node, ())) == 1:
            (child,) = children[node]
            ours = target.positions[child] - target.positions[node]
            theirs = source.positions[links[child].source] - source.positions[link.source]
            change = swing(change @ ours, theirs) @ change
        corrections[node] = their_axes[link.source].T @ change @ our_axes[node]
    return corrections


def _travel_scale(source: Body, target: Body, links: Links) -> float:
    """The ratio of the legs' lengths; or for other figures, of the first link's height over the lowest."""
    if source.humanoid and target.humanoid:
        return target.leg_length / source.leg_length
    sizes = []
    for body, nodes in ((source, [link.source for link in links.values()]), (target, list(links))):
        heights, extent = body.positions[nodes] @ body.up, float(np.ptp(body.positions[nodes], axis=0).max())
        sizes.append(height if (height := float(heights[0] - heights.min())) > extent / 10 else extent)
    return sizes[1] / sizes[0] if all(sizes) else source.asset.meters_per_unit / target.asset.meters_per_unit


def _contacts(body: Body, nodes: set[int] | None) -> list[Contact]:
    """The soles' points that are on `nodes`. A humanoid's foot also gets one for the tips of its toes."""
    contacts, axes = [], rotations_of(body.matrices)
    for foot in feet_of(body):
        points = [point for point in foot.points if nodes is None or point.node in nodes]
        for node, offset, standing in points:
            contacts.append((node, body.matrices[node, :3, :3] @ offset[:3] @ axes[node], standing))
        if body.humanoid and len(points) > 1:
            heel, toes = (point.node for point in points)
            to_upright = t_pose_rotations(body)
            length = (to_upright[heel] @ axes[heel].T @ (body.positions[toes] - body.positions[heel]))[2]
            contacts.append((toes, to_upright[toes].T @ FRONT * length / 2, points[-1].standing))
    return contacts


def _similarity(matrix: F64) -> list[float]:
    """The fields of an mp_similarity."""
    return [*nearest_quaternion(rotations_of(matrix)), *matrix[:3, 3], float(np.cbrt(np.linalg.det(matrix)))]
