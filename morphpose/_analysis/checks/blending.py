"""Checks of a space's blending: weights that overshoot, and joints that snap from one rotation to another."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from morphpose._analysis.capture import cause_of, collecting_warnings
from morphpose._analysis.checks.findings import Finding, Severity
from morphpose._analysis.hull import Hull
from morphpose._analysis.variants import variant
from morphpose._animation.blend import turning_joints
from morphpose._base.arrays import F64, I32
from morphpose._base.messages import counted
from morphpose._base.transforms import degrees_between
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.space import PoseSpace
from morphpose.motion._limbs import Limbs
from morphpose.schemes._catalog import label

# Takes pairs of points (2, N, D). Returns the points that it scored (M, D), and a score at each for every key
# or joint (M, K or J). Higher is worse.
Score = Callable[[F64], tuple[F64, F64]]

# How far a weight may leave the range from 0 to 1.
OVERSHOOT: dict[Severity, float] = {"error": 1.0, "warning": 0.3, "info": 0.005}
# Degrees of rotation per unit of weight transferred between keys. A steady rotation never exceeds 180.
SNAP: dict[Severity, float] = {"error": 1000.0, "warning": 450.0}

ROUNDS = 5
BISECTIONS = 12
BATCH_NODES = 2**19


def blending_findings(space: PoseSpace) -> list[Finding]:
    if not space.names:
        return []
    findings, warned, where = [], list[str](), {"scheme": label(space.scheme)}
    try:
        with collecting_warnings(warned):
            fresh = variant(space)  # a scheme warns only while it is being fitted
            hull = Hull(fresh.sites)
            fresh(fresh.sites[0])
            with collecting_warnings([]):
                findings = [*_overshoot(fresh, hull), *_snapping(fresh, hull)]
    except Exception as error:
        message = f"the keys can't be blended: {cause_of(error)}"
        findings = [Finding("scheme-failure", "error", message, where)]
    return findings + [Finding("scheme-warning", "warning", text, where) for text in warned]


def _severity(value: float, thresholds: dict[Severity, float]) -> Severity | None:
    return next((severity for severity, threshold in thresholds.items() if value > threshold), None)


def _worst(hull: Hull, score: Score, count: int) -> tuple[F64, F64]:
    """Search the hull for the point with the highest score, and return it with its scores.

    Each round draws the samples closer around the worst point so far.
    """
    samples = hull.sample(2 * count, np.random.default_rng(0)).reshape(2, count, -1)
    point, scores = samples[0, 0], np.array([-np.inf])
    for spread in 0.25 ** np.arange(ROUNDS):
        points, values = score(point + spread * (samples - point))
        if values.max() > scores.max():
            best = values.max(axis=1).argmax()
            point, scores = points[best], values[best]
    return point, scores


def _overshoot(space: PoseSpace, hull: Hull) -> Iterator[Finding]:
    def score(pairs: F64) -> tuple[F64, F64]:
        points = pairs.reshape(-1, pairs.shape[-1])
        return points, abs(space.weights(points) - 0.5) - 0.5

    point, excess = _worst(hull, score, 1024)
    if severity := _severity(excess.max(), OVERSHOOT):
        key = int(excess.argmax())
        advice = "; move close keys apart, or use a scheme with no negative weights, such as 'gradient-band'"
        message = (
            f"the key's weight reaches {space.weights(point)[key]:.3g}, the furthest that any leaves 0 to 1"
        )
        where = {"point": point.tolist(), "key": space.names[key]}
        yield Finding("overshoot", severity, message if severity == "info" else message + advice, where)


def _snapping(space: PoseSpace, hull: Hull) -> Iterator[Finding]:
    rig, state = space.model.rig, space._state
    pinned = {
        joint: pin for pin in space.pins for joint in Limbs.of(space.model._body, [rig.index(pin)]).moved
    }
    moving = np.union1d(turning_joints(space.poses.rotation), np.array(list(pinned), np.int32))
    if not moving.size:
        return
    names, count = [rig.names[node] for node in moving], min(256, 16 + 2**16 // len(moving))
    point, rates = _worst(hull, partial(_rotation_rates, space._pipeline, moving), count)
    if severity := _severity(rates.max(), SNAP):
        joint = int(rates.argmax())
        where = {"point": point.tolist(), "joint": names[joint]}
        if pin := pinned.get(int(moving[joint])):
            without_pins = space._pipeline.after_edit(replace(state, pins=()), warns=False)
            unpinned = partial(_rotation_rates, without_pins, moving[[joint]])
            if not _severity(_worst(hull, unpinned, count)[1].max(), SNAP):
                message = (
                    f"the pin on {pin!r} makes the joint snap round here; bend its limb a little, and the "
                    "same way, in every key"
                )
                yield Finding("snapping-joint", severity, message, where | {"pin": pin})
                return
        heaviest = np.argsort(-space.weights(point), kind="stable")[:2]
        first, second = (space.names[key] for key in heaviest)
        apart = float(degrees_between(*space.poses.rotation[heaviest, moving[joint]]))
        others = int((rates > SNAP["warning"]).sum()) - 1
        message = (
            f"the joint snaps round here, where the keys {first!r} and {second!r} are {apart:.0f}° apart"
        )
        if others:
            message += f" (and so {'does' if others == 1 else 'do'} {counted(others, 'other')})"
        message += "; add a key between them"
        yield Finding("snapping-joint", severity, message, where)


def _rotation_rates(pipeline: Pipeline, joints: I32, lines: F64) -> tuple[F64, F64]:
    """Find by bisection where the joints rotate fastest on each of `lines` (2, N, D).

    Returns those points, and each joint's degrees there per unit of weight transferred between keys.
    """

    def rotations_at(points: F64) -> F64:
        batches = np.array_split(points, 1 + len(points) * len(pipeline.state.model.rig.names) // BATCH_NODES)
        return np.concatenate([pipeline.poses(batch).rotation[:, joints] for batch in batches])

    lines, ends, each = (
        lines.copy(),
        np.stack([rotations_at(end) for end in lines]),
        np.arange(lines.shape[1]),
    )
    for _ in range(BISECTIONS):
        middles = lines.mean(axis=0)
        halfway = rotations_at(middles)
        early, late = degrees_between(ends, halfway).max(axis=2)
        dropped = (early >= late).astype(int)
        lines[dropped, each], ends[dropped, each] = middles, halfway
    weights = pipeline.weights(lines)
    exchanged = abs(weights[1] - weights[0]).sum(axis=1, keepdims=True) / 2
    return lines.mean(axis=0), degrees_between(*ends) / np.maximum(exchanged, 1e-7)
