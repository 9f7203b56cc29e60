"""The `Body`: all that the tools know of a figure, humanoid or not. Each fact is worked out on first use."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import cast

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, flattened
from morphpose._animation.rig import ancestry, children_of, roots_of, with_descendants
from morphpose._base.arrays import F64, I32, extent_of, unit
from morphpose._base.cache import Cache
from morphpose._base.transforms import IDENTITY
from morphpose._body.bone_names import missing_bones, named_bones
from morphpose._body.humanoid import NEARLY_ALONG, SIDES, Bones, Humanoid
from morphpose._body.names import Label, without_namespace
from morphpose._body.neutral import Neutral, neutral_of, typical_frame
from morphpose._body.orientation import facing, has_swapped_sides, inferred_front, inferred_unit, inferred_up
from morphpose._body.placement import Placement
from morphpose._geometry.asset import Asset, ReplaceSettings
from morphpose._geometry.axes import USUAL_FRONT, Axis, SignedAxis, WorldAxes, nearest_axis
from morphpose._geometry.bones import LEFT, MIDDLE, RIGHT
from morphpose._geometry.deformation import Deformer, influence_columns

# A chain that is shorter than this fraction of the skeleton's size, such as a finger or a prop, is no limb.
LONG_CHAIN = 0.2
MOST_CLIPS, MOST_FRAMES = 8, 240  # that are sampled, to see how the figure stands
# An animal is on all fours in this fraction of its frames. A rest pose on all fours counts as the second.
ON_ALL_FOURS, REST_ON_ALL_FOURS = 0.8, 0.6
AT_GROUND_LEVEL = 0.25  # of a leg's length; a skeleton whose feet rest this near to 0 was made to stand there
MOST_NODES_OF_A_FIGURE = 4096  # a larger rig is a scene, and isn't searched for a figure's front
END_SITE_SUFFIX = ".end"  # a BVH's End Site is named after its parent, with this suffix
# The name of a leaf that only marks where a bone ends, in a BVH or from Blender, Mixamo or 3ds Max.
END_SITE = re.compile(r"([\W_](?i:end|nub)|[a-z\d](End|Nub)|(?i:end[ _]?site))[\W_]*\d*$")


class Body:
    """`motion` shows how the figure stands, if the asset has no clips. `bones` replaces the named ones."""

    def __init__(
        self, asset: Asset, deformer: Deformer, motion: Pose | None = None, bones: Bones | None = None
    ) -> None:
        self.asset, self.deformer, self.rig = asset, deformer, asset.rest.rig
        self._motion, self._given_bones = motion, bones
        self._cache = Cache()  # see `cached_in_argument`

    def for_motion(self, motion: Pose | Clip) -> Body:
        """This body, or if its file doesn't show how it stands, one that learns that from `motion`."""
        if self.asset.clips or not motion or self.rests_on_the_ground:
            return self
        poses = _sampled(motion, MOST_FRAMES) if isinstance(motion, Clip) else flattened(motion)
        return Body(
            self.asset, self.deformer, poses[:: 1 + len(poses) // (MOST_FRAMES + 1)], self._given_bones
        )

    def with_bones(self, bones: Bones) -> Body:
        return self if bones == self.bones else Body(self.asset, self.deformer, self._motion, bones)

    # The hierarchy

    @cached_property
    def children(self) -> list[list[int]]:
        return children_of(self.rig)

    @cached_property
    def is_joint(self) -> list[bool]:
        return [*self.asset.is_joint.tolist()]

    @cached_property
    def true_joints(self) -> I32:
        """The joints, without end sites."""
        is_end = [
            not self.children[node] and self.rig.parents[node] >= 0 and bool(END_SITE.search(name))
            for node, name in enumerate(self.rig.names)
        ]
        return np.flatnonzero(self.asset.is_joint & ~np.array(is_end, bool)).astype(np.int32)

    @cached_property
    def has_long_chain(self) -> list[bool]:
        """Whether a chain that is long enough to be a limb hangs from each node."""
        positions = self._rest_positions
        bones = np.linalg.norm(positions - positions[self.rig.parents], axis=1)
        lengths = np.zeros(len(positions) + 1)
        for node, parent in reversed(list(enumerate(self.rig.parents.tolist()))):
            lengths[parent] = max(lengths[parent], lengths[node] + bones[node])
        return [*(lengths[:-1] > LONG_CHAIN * extent_of(positions[self.is_joint])).tolist()]

    @cached_property
    def bones(self) -> Bones:
        """The bones that their names give away."""
        if self._given_bones is not None:
            return self._given_bones
        bones = named_bones(self.asset)
        if not has_swapped_sides(bones, self._rest_positions, WorldAxes.usual(self.asset.up).matrix[1]):
            return bones
        opposite = {"left": "right", "right": "left", "": ""}
        return {(opposite[side], kind): node for (side, kind), node in bones.items()}

    @cached_property
    def four_limbs(self) -> Humanoid | None:
        """The limbs and spine of a humanoid, or of an animal that is named like one."""
        return None if missing_bones(self.asset, self.bones) else Humanoid.of(self.asset, self.bones)

    @cached_property
    def humanoid(self) -> Humanoid | None:
        limbs, up = self.four_limbs, WorldAxes.usual(self.asset.up).matrix[1]
        if limbs is None or limbs.is_standing(self._rest_positions):
            return limbs
        evidence = limbs.is_on_all_fours(self.frame_positions, up).mean()
        evidence += REST_ON_ALL_FOURS * limbs.is_on_all_fours(self._rest_positions, up)
        return None if evidence > ON_ALL_FOURS else limbs

    @cached_property
    def hips(self) -> int:
        """The node that carries the figure over the ground; -1 if there are no nodes."""
        limbs = self.four_limbs
        if limbs and len({roots_of(self.rig)[thigh] for thigh in limbs.pair("thigh")}) == 1:
            return limbs.torso[0]
        return self._first_fork()

    @cached_property
    def joints_below_hips(self) -> set[int]:
        """The joints whose translations are bones, and not positions over the ground."""
        return {node for node in with_descendants(self.rig, [self.hips]) if self.is_joint[node]} - {self.hips}

    @cached_property
    def sides(self) -> I32:
        """`MIDDLE`, `LEFT` or `RIGHT` for each node, by its name or else by its parent's; shape (J,)."""
        codes = {"": MIDDLE, "left": LEFT, "right": RIGHT}
        of_bones = {node: codes[side] for (side, _), node in self.bones.items()}
        sides = np.full(len(self.rig.names) + 1, MIDDLE, np.int32)  # the last is for the parent of a root
        for node, (name, parent) in enumerate(zip(self.rig.names, self.rig.parents, strict=True)):
            sides[node] = of_bones.get(node, sides[parent] or codes[Label.of(without_namespace(name)).side])
        return sides[:-1]

    def nodes_named(self, *kinds: str) -> set[int]:
        return {node for (_, kind), node in self.bones.items() if kind in kinds}

    def limb_above(self, node: int) -> list[int]:
        """The node's ancestors, from where its limb leaves the body. A head's limb is the spine."""
        trunk = ancestry(self.rig, self.hips)
        if all(len(self.children[joint]) < 2 for joint in trunk):
            trunk = []  # a lone chain is all limb
        tops = [ancestry(self.rig, top) for top in self.nodes_named("thigh", "upper arm")]
        limb: list[int] = []
        for below, joint in pairwise(ancestry(self.rig, node)):
            is_fork = any(self.has_long_chain[child] for child in self.children[joint] if child != below)
            is_fork |= any(joint in top[1:] and below not in top for top in tops)
            if joint in trunk or (is_fork and limb) or (self.is_joint[below] and not self.is_joint[joint]):
                break
            limb.append(joint)
        return limb[::-1]

    def _first_fork(self) -> int:
        """Down the largest tree, the first joint with long chains or most of its nodes on other branches."""
        children, counts = self.children, np.array([*self.is_joint, 0], int)
        for node in reversed(range(len(self.is_joint))):
            counts[self.rig.parents[node]] += counts[node]
        chain = [max(children[-1], key=lambda root: counts[root], default=-1)]
        while below := children[chain[-1]]:
            is_fork = sum(self.has_long_chain[child] for child in below) > 1
            if len(below) > 1 and (is_fork or 2 * counts[below].max() < counts[chain[-1]]):
                return chain[-1]
            chain.append(below[counts[below].argmax()])
        return next((node for node in chain if node >= 0 and self.is_joint[node]), chain[0])

    # The axes

    @cached_property
    def front(self) -> SignedAxis:
        """The axis that the figure faces, among those that are level in the asset's own terms."""
        if self.asset.front:
            return self.asset.front
        is_figure = len(self.rig.names) <= MOST_NODES_OF_A_FIGURE and self.axes.up == self.asset.up
        return self.axes.front if is_figure else USUAL_FRONT[self.asset.up]

    @cached_property
    def axes(self) -> WorldAxes:
        """Up is the asset's, unless nobody declared that and the figure only ever stands along another."""
        up = self.asset.up
        if self.humanoid and not self._rests_along(up) and not self._is_up_declared and self.frames:
            up = inferred_up(self.humanoid, self.frame_positions, up)
        if self.asset.front and self.asset.front[1] != up:
            return WorldAxes(up, self.asset.front)
        positions = self.asset.positions(self.asset.neutral or self.asset.rest)
        is_posed = not (self.four_limbs and self.four_limbs.is_standing(positions))
        is_a_frame = is_posed and self.asset.is_skeleton and bool(self.asset.clips)
        if not self.four_limbs or is_a_frame or not self._has_legs_down(positions, up):
            return WorldAxes.usual(up)
        return WorldAxes(
            up,
            inferred_front(
                facing(self.bones, positions, WorldAxes.usual(up).matrix[1]), up, is_posed=is_posed
            ),
        )

    @property
    def up(self) -> F64:
        up: F64 = self.axes.matrix[1]
        return up

    @property
    def _is_up_declared(self) -> bool:
        return any(isinstance(edit, ReplaceSettings) and edit.up for edit in self.asset.edits)

    def _rests_along(self, up: Axis) -> bool:
        spine = self.humanoid.spine(self._rest_positions) if self.humanoid else np.zeros(3)
        return unit(spine)["xyz".index(up)] > NEARLY_ALONG and self._has_legs_down(self._rest_positions, up)

    def _has_legs_down(self, positions: F64, up: Axis) -> bool:
        bones = self.four_limbs.leg_bones(positions) if self.four_limbs else np.empty((0, 3))
        return not bones.size or bool(unit(bones.sum(axis=0))["xyz".index(up)] < -0.5)

    # The neutral pose

    @cached_property
    def frames(self) -> Pose | None:
        """Poses from all through the figure's clips, the first of which opens the first clip."""
        clips = list(islice(self.asset.clips.values(), MOST_CLIPS))
        if not clips:
            return self._motion
        return Pose.concatenate(_sampled(clip, MOST_FRAMES // len(clips)) for clip in clips)

    @cached_property
    def frame_positions(self) -> F64:
        """The nodes' positions in `frames`, or else at rest; shape (N, J, 3)."""
        return self.asset.positions(self.frames or self.asset.rest[None])

    @cached_property
    def neutral(self) -> Neutral:
        if self.asset.neutral:
            return Neutral(self.asset.neutral, "declared")
        if self.humanoid:
            # A motion that is passed in is needed only if the rest pose doesn't stand at all.
            needs_frames = self.asset.clips or not self._rests_along(self.axes.up)
            pose, source = neutral_of(
                self.asset, self.humanoid, lambda: self.frames if needs_frames else None, self.axes.matrix
            )
        elif self.four_limbs and not self._has_legs_down(self._rest_positions, self.axes.up) and self.frames:
            pose, source = typical_frame(self.asset, self.four_limbs, self.frames, self.axes.matrix)
        else:
            pose, source = self.asset.rest, "rest"
        if source != "rest":
            placement = Placement.of(self.asset, [self.hips, *self.bones.values()])
            pose = placement(pose, IDENTITY, self.lowest_height(pose) * self.up, np.zeros(3))
        return Neutral(pose, source)

    def require_neutral(self, role: str) -> None:
        if self.neutral.source == "unknown":
            raise ValueError(
                f"the {role} rests in a pose that nobody could stand in, and has no clip that shows how it "
                "stands; declare a standing pose with model.replace(neutral=pose)"
            )

    @cached_property
    def rests_on_the_ground(self) -> bool:
        """Whether the neutral pose shows where the ground is. That of a capture often has its hips at 0."""
        if self.neutral.source in ("estimated", "unknown"):
            return False
        if not self.asset.is_skeleton:
            return True
        return self.neutral.source != "authored" and abs(self.ground) < AT_GROUND_LEVEL * self.leg_length

    @cached_property
    def matrices(self) -> F64:
        """The nodes' world matrices in the neutral pose; shape (J, 4, 4)."""
        return self.asset.transforms(self.neutral.pose)

    @property
    def positions(self) -> F64:
        return self.matrices[:, :3, 3]

    @cached_property
    def vertices(self) -> F64:
        """In the neutral pose; shape (V, 3)."""
        return np.asarray(self.deformer(self.neutral.pose)[0], np.float64)

    @cached_property
    def vertex_owners(self) -> I32:
        """The node that has the most weight in each vertex; shape (V,)."""
        owners: I32 = self.deformer.skin.nodes[influence_columns(self.deformer.skin)[0][:, 0]]
        return owners

    @cached_property
    def size(self) -> float:
        """The longest side of the neutral pose's bounding box. It is positive."""
        points = self.positions[self.is_joint] if self.asset.is_skeleton else self.vertices
        return extent_of(points) or extent_of(self.positions) or 1.0

    @cached_property
    def ground(self) -> float:
        """The height of the soles in the neutral pose."""
        return self.lowest_height(self.neutral.pose)

    @cached_property
    def leg_length(self) -> float:
        """From hip to ankle. For other legs, the hips' height over the ground; with none, half the size."""
        length = self.humanoid.leg_length(self.positions) if self.humanoid else 0.0
        hips = self.positions[self.humanoid.pair("thigh") if self.humanoid else [self.hips]].mean(axis=0)
        height = float(hips @ self.up) - self.ground
        return length or (height if height > self.size / 10 else self.size / 2)

    def lowest_height(self, pose: Pose) -> float:
        """The height of the lowest vertex, or a skeleton's lowest joint. With feet, only they count."""
        feet = [self.bones[side, "foot"] for side in SIDES if (side, "foot") in self.bones]
        nodes = with_descendants(self.rig, feet) if feet else np.flatnonzero(self.is_joint).tolist()
        heights = self.deformer(pose)[0] @ self.up
        heights = heights[np.isfinite(heights) & (np.isin(self.vertex_owners, nodes) if feet else True)]
        return float(min(heights if heights.size else self.asset.positions(pose)[nodes] @ self.up, default=0))

    @cached_property
    def _rest_positions(self) -> F64:
        return self.asset.positions(self.asset.rest)


def with_inferred_axis_and_unit(asset: Asset) -> Asset:
    """For a format that declares neither, such as BVH. Only a humanoid's can be told."""
    body = Body(asset, Deformer.of(asset))
    if len(asset.rest.rig.names) > MOST_NODES_OF_A_FIGURE or not body.humanoid:
        return asset
    rest, up = asset.positions(asset.rest), asset.up
    if body.humanoid.is_standing(rest) and (axis := nearest_axis(body.humanoid.spine(rest)))[0] == "+":
        up = cast(Axis, axis[1])
    if body.frames:
        up = inferred_up(body.humanoid, body.frame_positions, up)
    if not 0 < (leg_length := body.humanoid.leg_length(body.frame_positions[0])) < np.inf:
        return replace(asset, up=up, inferred=("up",))
    return replace(
        asset, up=up, meters_per_unit=inferred_unit(leg_length), inferred=("up", "meters_per_unit")
    )


def _sampled(clip: Clip, count: int) -> Pose:
    return clip(np.linspace(clip.start, clip.end, count))
