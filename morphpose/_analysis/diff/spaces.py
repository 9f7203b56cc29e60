"""Changes to a space's keys, takes and settings."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.diff.changes import Change
from morphpose._analysis.diff.motions import PoseComparer
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take, take_key_times
from morphpose._base.arrays import F64, extent_of
from morphpose._base.errors import Error
from morphpose._spaces.keys import Key
from morphpose._spaces.morph_range import as_json
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import point_text

Poses = tuple[Pose | None, Pose | None]


class SpaceComparer:
    def __init__(self, comparer: PoseComparer, old: PoseSpace, new: PoseSpace) -> None:
        self._comparer, self._old, self._new = comparer, old, new
        self._tolerance = comparer.pairing.tolerance
        self._limit = self._tolerance * (extent_of(old.sites) or 1)  # on the pad

    def changes(self) -> Iterator[Change]:
        yield from self._key_changes()
        old, new = self._old.takes, self._new.takes
        for name, take in old.items():
            if name not in new:
                poses = self._poses(take.points[len(take.points) // 2], None)
                yield Change(
                    "removed-take",
                    f"it is gone; it lasted {take.duration:.4g} s",
                    {"take": name},
                    poses=poses,
                )
            elif take != new[name]:
                yield from self._take_changes(name, take, new[name])
        for name in (name for name in new if name not in old):
            poses = self._poses(None, new[name].points[len(new[name].points) // 2])
            yield Change("added-take", "it is new", {"take": name}, "info", poses)
        between = self._old.sites[:2].T @ (0.7, 0.3) if len(self._old) > 1 else None
        for (name, before), after in zip(
            _settings(self._old).items(), _settings(self._new).values(), strict=True
        ):
            if before != after:
                poses = self._poses(between, between)
                yield Change(
                    "setting", f"it was {before}, and is now {after}", {"setting": name}, poses=poses
                )

    def _key_changes(self) -> Iterator[Change]:
        new = {key.name: key for key in self._new._state.keys.members}
        added = {key.point: key for key in new.values() if key.name not in self._old.names}
        for key in self._old._state.keys.members:
            where = {"key": key.name}
            if (twin := new.get(key.name) or added.pop(key.point, None)) is None:
                yield Change(
                    "removed-key", f"it is gone from {point_text(key.point)}", where, poses=(key.pose, None)
                )
                continue
            poses = key.pose, twin.pose
            if twin.name != key.name:
                yield Change("renamed-key", f"it is now named {twin.name!r}", where, poses=poses)
            if _distances(np.array([key.point]), np.array([twin.point]))[0] > self._limit:
                message = f"it has moved from {point_text(key.point)} to {point_text(twin.point)}"
                yield Change("key-site", message, where, poses=self._poses(key.point, key.point))
            before, after = _played(key), _played(twin)
            if abs(before.duration - after.duration) > self._tolerance:
                message = f"its cycle lasted {before.duration:.4g} s, and now lasts {after.duration:.4g} s"
                yield Change("key-pose", message, where, poses=poses)
            elif found := self._comparer.in_clips(before, after):
                yield Change("key-pose", found[0].text, where | found[0].where, poses=found[1])
        for key in added.values():
            yield Change(
                "added-key",
                f"it is new, at {point_text(key.point)}",
                {"key": key.name},
                "info",
                (None, key.pose),
            )

    def _take_changes(self, name: str, old: Take, new: Take) -> Iterator[Change]:
        faults, poses = [], self._poses(old.points[0], new.points[0])
        for what, before, after in (
            ("start", old.times[0], new.times[0]),
            ("duration", old.duration, new.duration),
        ):
            if abs(after - before) > self._tolerance:
                faults.append(f"its {what} was {before:.4g} s, and is now {after:.4g} s")
        facts = [
            {
                "looping": take.loop is not None,
                "travel": take.travels,
                "list of second passes": [each.nodes for each in take.layers],
            }
            for take in (old, new)
        ]
        faults += [
            f"its {what} was {before}, and is now {facts[1][what]}"
            for what, before in facts[0].items()
            if before != facts[1][what]
        ]
        passes = zip(
            (old, *(each.take for each in old.layers)),
            (new, *(each.take for each in new.layers)),
            strict=False,
        )
        for number, (one, other) in enumerate(passes):
            times = np.union1d(take_key_times(one), take_key_times(other))
            if (distances := _distances(one(times), other(times))).max() > self._limit:
                time, cursor = (
                    times[distances.argmax()],
                    f"cursor of pass {number + 1}" if number else "cursor",
                )
                faults.append(f"its {cursor} is off by up to {distances.max():.3g}, at {time:.4g} s")
                poses = self._poses(one(time), other(time))
            phases = [
                np.interp(times, each.times, 0 * each.times - 1 if each.phases is None else each.phases)
                for each in (one, other)
            ]
            if abs(phases[1] - phases[0]).max() > self._tolerance:
                faults.append("its phases differ")
        if faults:
            yield Change("take", "; ".join(faults), {"take": name}, poses=poses)

    def _poses(self, old_point: ArrayLike | None, new_point: ArrayLike | None) -> Poses:
        return _pose_at(self._old, old_point), _pose_at(self._new, new_point)


def _pose_at(space: PoseSpace, point: ArrayLike | None) -> Pose | None:
    """A pose for a picture. There is none if the project's scheme is a user's, and wasn't given."""
    with suppress(Error, ValueError):
        return None if point is None else space(point)
    return None


def _distances(old: F64, new: F64) -> F64:
    """Between points (N, D). A pad with fewer dimensions has 0 in the others."""
    width = max(old.shape[1], new.shape[1])
    before, after = (np.pad(points, ((0, 0), (0, width - points.shape[1]))) for points in (old, new))
    return np.asarray(np.linalg.norm(after - before, axis=1), np.float64)


def _played(key: Key) -> Clip:
    """One cycle of a key from phase 0, with its travel; or its pose."""
    if not (cycle := key.cycle):
        return Clip.from_keys([key.pose], [0])
    source = cycle.source
    return Clip(
        lambda t: source(source.start + (t + cycle.phase * source.duration) % source.duration),
        0,
        source.duration,
    )


def _settings(space: PoseSpace) -> dict[str, object]:
    return {
        "scheme": label(space.scheme),
        "rotation": label(space.rotation),
        "pins": sorted(space.pins),
        "morph_range": as_json(space.morph_range),
    }
