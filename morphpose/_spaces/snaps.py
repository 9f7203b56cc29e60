"""Finding joints that turn too far between neighbouring keys for the rotation method to blend well."""

from collections.abc import Sequence

import numpy as np

from morphpose._animation.blend import ROTATION_METHODS, RotationMethod, blend
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import warn
from morphpose._base.immutable import immutable
from morphpose._base.messages import listed
from morphpose.schemes._pad import Pad

_MOST_NEIGHBORS = 16


@immutable
class Snap:
    """A joint, and the two neighbouring keys between which it turns the farthest."""

    joint: int
    keys: tuple[int, int]
    degrees: float
    message: str


def find_snaps(
    sites: F64, poses: Pose, rotation: RotationMethod, names: Sequence[str] | None = None
) -> list[Snap]:
    """One `Snap` for each joint that `rotation` will snap, worst first. A user's method is never judged."""
    if not isinstance(rotation, str) or len(sites) < 2:
        return []
    limit = ROTATION_METHODS[rotation].max_degrees
    # No two keys can be farther apart than the sum of their angles from the first.
    from_first = _degrees(abs(np.einsum("kji,ji->kj", poses.rotation, poses.rotation[0])))
    joints = np.flatnonzero(np.sort(from_first, axis=0)[-2:].sum(axis=0) > limit)
    if not joints.size:
        return []
    # Each quaternion gets the sign that is nearer to its joint's mean, as in a method that aligns signs.
    rotations, mean = poses.rotation[:, joints], blend(poses, np.ones(len(poses))).rotation[joints]
    rotations *= np.copysign(1, np.einsum("kji,ji->kj", rotations, mean))[..., None]
    pairs = _neighboring_pairs(Pad.of(sites).local)
    snaps = []
    for joint, quaternions in zip(joints.tolist(), rotations.swapaxes(0, 1), strict=True):
        cosines = np.einsum("pi,pi->p", quaternions[pairs[:, 0]], quaternions[pairs[:, 1]])
        angles = _degrees(cosines if ROTATION_METHODS[rotation].aligns_signs else abs(cosines))
        if (degrees := float(angles.max(initial=0))) > limit:
            first, second = pairs[angles.argmax()].tolist()
            labels = names or range(len(sites))
            message = (
                f"joint {poses.rig.names[joint]!r} turns {degrees:.0f}° between neighbouring keys "
                f"{labels[first]!r} and {labels[second]!r}, so {_consequence(rotation, degrees)}"
            )
            snaps.append(Snap(joint, (first, second), degrees, message))
    return sorted(snaps, key=lambda snap: -snap.degrees)


def warn_of_snaps(sites: F64, poses: Pose, rotation: RotationMethod, names: Sequence[str]) -> None:
    if snaps := find_snaps(sites, poses, rotation, names):
        others = [poses.rig.names[snap.joint] for snap in snaps[1:]]
        warn(snaps[0].message + (f" (the same goes for {listed(others, 6)})" if others else ""))


def _consequence(rotation: str, degrees: float) -> str:
    if degrees > 180.5:
        return "nlerp blending goes the long way round or snaps; use rotation='matrix' or 'geodesic'"
    other = ", or use rotation='geodesic'" if degrees <= ROTATION_METHODS["geodesic"].max_degrees else ""
    return f"{rotation} blending will snap from one to the other; add a key between them{other}"


def _degrees(cosines: F64) -> F64:
    """The rotation angles between quaternions that have these dot products."""
    angles: F64 = np.degrees(2 * np.arccos(np.clip(cosines, -1, 1)))
    return angles


def _neighboring_pairs(points: F64) -> I32:
    """The pairs of keys (P, 2) that are neighbours.

    Each key takes its nearest other key, drops those that lie behind that one, and repeats. Two keys are
    neighbours if each takes the other.
    """
    seen = set()
    for key, point in enumerate(points):
        others = np.delete(np.arange(len(points)), key)
        offsets = points[others] - point
        squared = np.einsum("ki,ki->k", offsets, offsets)
        for _ in range(_MOST_NEIGHBORS):
            nearest = squared.argmin()
            seen.add((key, int(others[nearest])))
            unhidden = np.flatnonzero(offsets @ offsets[nearest] < (1 - 1e-9) * squared[nearest])
            if not unhidden.size:
                break
            others, offsets, squared = others[unhidden], offsets[unhidden], squared[unhidden]
    mutual = sorted((first, second) for first, second in seen if first < second and (second, first) in seen)
    return np.array(mutual, np.int32).reshape(-1, 2)
