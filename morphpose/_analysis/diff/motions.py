"""Changes to clips, and to anything else that is a pose or a batch of them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from morphpose._analysis.checks.findings import Severity
from morphpose._analysis.diff.changes import SHARE_TOLERANCES, Change
from morphpose._analysis.diff.pairing import ROUNDING, Pairing
from morphpose._animation.clip import Clip, is_still
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._export.common import glb_origin

LEVER = 0.1  # of the asset's size: a node's rotation counts as the move of a point this far from it
SHORTEST_GAP = 1e-3  # seconds between keys; in a shorter gap, as at a jump, rounding decides the pose
PROBES = np.array([0.1, 0.6])  # where in each gap the clips are compared
MIN_STEPS = 64
CLEAR_SHARE = 0.05  # of the largest error; a node that is off by less isn't named as the cause
LATE_FRACTION = 0.7  # of a clip, at which pictures show that its timing has changed
NUMBERS_AT_ONCE = 2**15  # of nodes and morphs in a batch of poses


class Difference(NamedTuple):
    text: str  # such as "'Hand' is off by up to 3 cm"
    where: dict[str, Any]
    row: int  # of the pose in which it is largest


class PoseComparer:
    """Compares poses of the two versions. What follows from another rest pose is reported elsewhere."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing, old, new = pairing, pairing.old, pairing.new
        self._nodes = [node for node in pairing.nodes if node not in old.unplaced_nodes]
        self._new_nodes = [pairing.nodes[node] for node in self._nodes]
        self._rests = old.rest_frames[self._nodes], new.rest_frames[self._new_nodes]
        self._inverses = [
            np.linalg.pinv(np.nan_to_num(rest[..., :3], posinf=0, neginf=0)) for rest in self._rests
        ]
        groups, new_groups = old.model.rig.morph_groups, new.model.rig.morph_groups
        self._morphs = [
            (name, morph, new_groups[name][min(member, len(new_groups[name]) - 1)])
            for name, members in groups.items()
            if name in new_groups
            for member, morph in enumerate(members)
        ]

    def difference(self, batches: Iterable[tuple[Pose, Pose]]) -> Difference | None:
        """How some batches of old and new poses differ, if they do by enough."""
        pairing, count = self.pairing, len(self._nodes)
        largest, rows, first = (
            np.zeros(count + len(self._morphs)),
            np.zeros(count + len(self._morphs), int),
            0,
        )
        for old, new in batches:
            errors = np.hstack([self._node_errors(old, new), self._morph_errors(old, new)])
            rows = np.where(errors.max(axis=0) > largest, first + errors.argmax(axis=0), rows)
            largest, first = np.maximum(largest, errors.max(axis=0)), first + len(old)
        if (is_off := largest[:count] > pairing.limit).any():
            # Parents come first, so the first node that is clearly off is the likeliest cause.
            worst, names = int(largest[:count].argmax()), pairing.old.model.rig.names
            cause = names[self._nodes[(is_off & (largest[:count] > CLEAR_SHARE * largest[worst])).argmax()]]
            name = names[self._nodes[worst]]
            text = f"{name!r} is off by up to {pairing.length_text(largest[worst])}"
            return Difference(
                text + f", starting from {cause!r}" * (cause != name), {"joint": cause}, rows[worst]
            )
        if (largest[count:] > max(SHARE_TOLERANCES * pairing.tolerance, ROUNDING)).any():
            worst = int(largest[count:].argmax())
            name = self._morphs[worst][0]
            text = f"the weight of {name!r} is off by up to {largest[count + worst]:.3g}"
            return Difference(text, {"morph": name}, rows[count + worst])
        return None

    def _node_errors(self, old_poses: Pose, new_poses: Pose) -> F64:
        """In metres; shape (N, nodes). A node is right if its place is, or its move from rest."""
        old = self.pairing.old.frames(old_poses)[:, self._nodes]
        new = self.pairing.new.frames(new_poses)[:, self._new_nodes]
        shifts, at_rest = (new - old)[..., 3], (self._rests[1] - self._rests[0])[..., 3]
        distances = np.minimum(*(np.linalg.norm(each, axis=2) for each in (shifts, shifts - at_rest)))
        turned = old[..., :3] @ self._inverses[0]
        turns = np.minimum(
            *(abs(new[..., :3] @ inverse - turned).max(axis=(2, 3)) for inverse in self._inverses)
        )
        errors = np.maximum(
            distances - ROUNDING * abs(old[..., 3]).max(axis=2), LEVER * self.pairing.old.size * turns
        )
        return np.asarray(np.nan_to_num(errors), np.float64)

    def _morph_errors(self, old_poses: Pose, new_poses: Pose) -> F64:
        old, new = [each[1] for each in self._morphs], [each[2] for each in self._morphs]
        errors = new_poses.morphs[:, new] - old_poses.morphs[:, old]
        at_rest = self.pairing.new.model.rest.morphs[new] - self.pairing.old.model.rest.morphs[old]
        return np.asarray(np.minimum(abs(errors), abs(errors - at_rest)), np.float64)

    def in_clips(self, old: Clip, new: Clip) -> tuple[Difference, tuple[Pose, Pose], float] | None:
        """Compare clips at equal fractions of their spans. Also give the poses that differ most, and when."""
        corners = np.linspace(0, 1, MIN_STEPS + 1)
        for clip in (clip for clip in (old, new) if clip.duration):
            corners = np.union1d(corners, (clip._span.key_times - clip.start) / clip.duration)
        gaps = np.diff(corners)
        is_probed = gaps * max(old.duration, new.duration) >= SHORTEST_GAP
        fractions = (corners[:-1, None] + gaps[:, None] * PROBES)[is_probed | ~is_probed.any()].ravel()
        numbers = len(fractions) * (len(self._nodes) + len(self._morphs))

        def poses(at: F64) -> tuple[Pose, Pose]:
            return old(old.start + at * old.duration), new(new.start + at * new.duration)

        found = self.difference(
            map(poses, np.array_split(fractions, min(1 + numbers // NUMBERS_AT_ONCE, len(fractions))))
        )
        return found and (
            found,
            poses(fractions[found.row]),
            float(old.start + fractions[found.row] * old.duration),
        )


def clip_changes(
    comparer: PoseComparer, old: Mapping[str, Clip], new: Mapping[str, Clip]
) -> Iterator[Change]:
    added = [name for name in new if name not in old]
    for name, clip in old.items():
        if name in new:
            yield from _changes_to_clip(comparer, name, clip, new[name])
            continue
        where, middle = {"clip": name}, clip(clip.start + clip.duration / 2)
        is_alike = (other for other in added if not any(_changes_to_clip(comparer, name, clip, new[other])))
        if is_still(clip):
            yield Change("removed-clip", "it is gone, but nothing moved in it", where, "info", (middle, None))
        elif (other := next(is_alike, None)) is None:
            yield Change(
                "removed-clip", f"it is gone; it lasted {clip.duration:.4g} s", where, poses=(middle, None)
            )
        else:
            added.remove(other)
            poses = middle, new[other](new[other].start + clip.duration / 2)
            yield Change("renamed-clip", f"it is now named {other!r}", where, poses=poses)
    for name in added:
        middle = new[name](new[name].start + new[name].duration / 2)
        yield Change(
            "added-clip",
            f"it is new, and lasts {new[name].duration:.4g} s",
            {"clip": name},
            "info",
            (None, middle),
        )


def _changes_to_clip(comparer: PoseComparer, name: str, old: Clip, new: Clip) -> Iterator[Change]:
    slack, faults = max(comparer.pairing.tolerance, ROUNDING * abs(old.end)), []  # in seconds
    # A GLB can't hold every time, so its clip may start at 0.
    if min(abs(new.start - start) for start in (old.start, old.start - glb_origin(old))) > slack:
        way = "later" if new.start > old.start else "earlier"
        faults.append(f"it starts {abs(new.start - old.start):.4g} s {way}, at {new.start:.4g} s")
    if abs(new.duration - old.duration) > slack:
        share = f" ({100 * (new.duration / old.duration - 1):+.3g}%)" if old.duration else ""
        faults.append(f"it lasted {old.duration:.4g} s, and now lasts {new.duration:.4g} s{share}")
    if faults:
        time = old.start + LATE_FRACTION * old.duration
        severity: Severity = "info" if is_still(old) and is_still(new) else "error"
        yield Change("clip-span", "; ".join(faults), {"clip": name}, severity, (old(time), new(time)))
    if found := comparer.in_clips(old, new):
        difference, poses, time = found
        where = {"clip": name, **difference.where, "time": round(time, 3)}
        yield Change("clip-motion", difference.text, where, poses=poses)
