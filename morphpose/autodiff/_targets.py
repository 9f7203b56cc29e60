"""The weights of in-betweens and correctives, as csrc/runtime/targets.c computes them."""

from morphpose._base.rotation_forms import AnyArray, Namespace, dot, matmul
from morphpose._geometry.driven_targets import Corrective, InBetween
from morphpose._model.model import Model
from morphpose.autodiff._arrays import ArrayKind, least, square_root, take
from morphpose.autodiff._poses import Poses


def target_weights(kind: ArrayKind, model: Model, poses: Poses) -> AnyArray:
    """For a flat batch, the weights of the morphs and then of the driven targets; shape (N, T)."""
    xp, asset = kind.xp, model._asset
    columns = [
        _in_between_weight(xp, target, poses.morphs[:, target.morph, None]) for target in asset.in_betweens
    ]
    if asset.correctives:
        rows = xp.concat(
            [*(xp.reshape(array, (len(array), -1)) for array in poses[:3]), poses.morphs], axis=1
        )
        columns += [_corrective_weight(kind, target, rows) for target in asset.correctives]
    return xp.concat([poses.morphs, *columns], axis=1)


def _in_between_weight(xp: Namespace, target: InBetween, amounts: AnyArray) -> AnyArray:
    stops, weight = target.stops, None
    for below in range(len(stops) - 1):
        fraction = (amounts - stops[below]) / (stops[below + 1] - stops[below])
        within = {below: 1 - fraction, below + 1: fraction}.get(target.stop, 0 * fraction)
        weight = within if weight is None else xp.where(amounts > stops[below], within, weight)
    return weight


def _corrective_weight(kind: ArrayKind, target: Corrective, poses: AnyArray) -> AnyArray:
    xp, wanted, turning = kind.xp, kind.floats(target.values), 4 * target.rotation_count
    values = take(xp, poses, kind.indices(target.columns), axis=1)
    rotations = xp.reshape(values[:, :turning], (len(poses), target.rotation_count, 4))
    is_opposed = dot(xp, rotations, xp.reshape(wanted[:turning], (target.rotation_count, 4))) < 0
    aligned = xp.reshape(xp.where(is_opposed, -rotations, rotations), (len(poses), turning))
    offsets = xp.concat([aligned, values[:, turning:]], axis=1) - wanted
    scaled = offsets * kind.floats(target.falloff)
    drops = [square_root(xp, dot(xp, scaled, scaled)), matmul(xp, offsets, kind.floats(target.ramps.T))]
    left = least(xp, 1 - xp.concat(drops, axis=1))[:, None]
    return xp.where(left > 0, left * left * (3 - 2 * left), 0.0)
