"""The schemes whose weights have gradients. Each follows its namesake in `morphpose.schemes`."""

import math
from dataclasses import asdict
from typing import Any

from morphpose._base.messages import listed
from morphpose._base.rotation_forms import TINY, AnyArray, Namespace, dot, matmul
from morphpose.autodiff._arrays import ArrayKind, check_shape, least, square_root
from morphpose.schemes._band import GradientBand, LocalHeightField
from morphpose.schemes._catalog import NAMES, get, label, resolve
from morphpose.schemes._distance import InverseDistance
from morphpose.schemes._pad import FLAT, Scheme
from morphpose.schemes._radial import DEGREES, HeightField

FAR = 1e30  # stands in for infinity, which has no gradient


def weights(scheme: str | Scheme, sites: AnyArray, points: AnyArray, **parameters: Any) -> AnyArray:
    """Weigh keys, with gradients for the sites, the points and the scheme's parameters.

    Parameters
    ----------
    scheme : str or scheme
        A height field ("heightfield", "thin-plate", "cubic", "gaussian", "multiquadric" or
        "local-heightfield"), "inverse-square" or "gradient-band"; or an instance of one of their classes.
    sites : array (K, D)
        The keys' points, which must be distinct.
    points : array (..., D)
        Where to weigh them.
    **parameters : float or array
        Replacements for the scheme's `power`, `smoothing` or `epsilon`.

    Returns
    -------
    array (..., K)
        As the scheme itself gives them.

    Raises
    ------
    ValueError
        If the scheme has no gradients here.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.autodiff.weights("inverse-square", [(0, 0), (4, 0)], (1, 0), power=1).round(3).tolist()
    [0.75, 0.25]
    """
    chosen = resolve(scheme)
    if (known := _parameters_of(chosen)) is None:
        supported = [name for name in NAMES if _parameters_of(get(name)) is not None]
        raise ValueError(f"the scheme {label(chosen)} has no gradients here; these do: {listed(supported)}")
    if extra := sorted(parameters.keys() - known.keys()):
        raise TypeError(f"the scheme {label(chosen)} has no parameter {extra[0]!r}; it has {listed(known)}")
    asked = ArrayKind.of(sites, points, *parameters.values())
    # A height field solves a system that is ill-conditioned when keys are many or crowded.
    kind = asked.widest() if isinstance(chosen, HeightField | LocalHeightField) else asked
    given = {
        name: _number(kind, name, value) for name, value in (known | parameters).items() if value is not None
    }
    xp, (keys, rows, batch) = kind.xp, _checked(kind, sites, points)
    # In a frame whose coordinates are about 1, the same thresholds and precision suit every pad.
    centre = xp.mean(keys, axis=0)
    extent = square_root(xp, xp.mean(dot(xp, keys - centre, keys - centre)))
    extent = xp.where(extent > 0, extent, 1.0)
    keys, rows = (keys - centre) / extent, (rows - centre) / extent
    if isinstance(chosen, InverseDistance):
        result = _inverse_distance(xp, _squared_distances(xp, rows, keys), given["power"])
    elif isinstance(chosen, HeightField):
        result = _height_field(kind, keys, rows, chosen.kernel, extent, **given)
    elif isinstance(chosen, LocalHeightField):
        result = _local_height_field(kind, keys, rows, chosen.kernel)
    else:
        result = _gradient_band(xp, _ramps(kind, keys, rows))
    return xp.reshape(asked.floats(result), (*batch, len(keys)))


def _parameters_of(scheme: Scheme) -> dict[str, Any] | None:
    """A scheme's numeric parameters; None if it isn't supported."""
    if isinstance(scheme, HeightField):
        return {"smoothing": scheme.smoothing} | (
            {} if scheme.kernel in DEGREES else {"epsilon": scheme.epsilon}
        )
    if isinstance(scheme, InverseDistance):
        return asdict(scheme)
    is_band = isinstance(scheme, GradientBand) and not scheme.polar
    return {} if is_band or isinstance(scheme, LocalHeightField) else None


def _number(kind: ArrayKind, name: str, value: Any) -> AnyArray:
    array = kind.floats(value)
    if math.prod(array.shape) != 1:
        raise ValueError(f"{name} must be one number, not an array of shape {tuple(array.shape)}")
    return kind.xp.reshape(array, ())


def _checked(
    kind: ArrayKind, sites: AnyArray, points: AnyArray
) -> tuple[AnyArray, AnyArray, tuple[int, ...]]:
    """The sites (K, D), the points (N, D), and their batch shape. On a line, a number is a point too."""
    keys, rows = kind.floats(sites), kind.floats(points)
    keys = keys[:, None] if keys.ndim == 1 else keys
    if keys.ndim != 2 or 0 in keys.shape:
        raise ValueError(f"sites must have shape (K, D), with at least one key, not {tuple(keys.shape)}")
    dims = keys.shape[1]
    rows = rows[..., None] if dims == 1 and rows.ndim < 2 and tuple(rows.shape) != (1,) else rows
    check_shape(rows, "points", dims)
    return keys, kind.xp.reshape(rows, (-1, dims)), tuple(rows.shape[:-1])


def _squared_distances(xp: Namespace, points: AnyArray, sites: AnyArray) -> AnyArray:
    return xp.sum((points[:, None] - sites) ** 2, axis=2)


def _inverse_distance(xp: Namespace, squared: AnyArray, power: AnyArray) -> AnyArray:
    is_on_key = squared < TINY
    logs = -power / 2 * xp.log(xp.where(is_on_key, 1.0, squared))
    logs = xp.where(xp.any(is_on_key, axis=1, keepdims=True), xp.where(is_on_key, 0 * logs, -FAR), logs)
    closeness = xp.exp(logs + least(xp, -logs)[:, None])
    return closeness / xp.sum(closeness, axis=1, keepdims=True)


def _ramps(kind: ArrayKind, sites: AnyArray, points: AnyArray) -> AnyArray:
    """Each key's ramp towards each other key (N, K, K). That towards itself is never the least."""
    xp, is_self = kind.xp, kind.identity(len(sites)) > 0
    apart = sites - sites[:, None]
    slopes = apart / xp.where(is_self[..., None], 1.0, dot(xp, apart, apart))
    offsets = points[:, None] - sites
    drops = sum(offsets[:, :, None, axis] * slopes[..., axis] for axis in range(sites.shape[1]))
    return xp.where(is_self, FAR if len(sites) > 1 else 1.0, 1 - drops)


def _gradient_band(xp: Namespace, ramps: AnyArray) -> AnyArray:
    lowest = least(xp, ramps)
    influence = xp.where(lowest > 0, lowest, 0.0)
    return influence / xp.sum(influence, axis=1, keepdims=True)


def _local_height_field(kind: ArrayKind, sites: AnyArray, points: AnyArray, kernel: str) -> AnyArray:
    xp, ramps = kind.xp, _ramps(kind, sites, points)
    masks = xp.clip(2 * ramps, 0.0, 1.0)
    kept = xp.prod(masks * masks * (3 - 2 * masks), axis=2) * _height_field(kind, sites, points, kernel, 1.0)
    return kept + (1 - xp.sum(kept, axis=1, keepdims=True)) * _gradient_band(xp, ramps)


def _height_field(
    kind: ArrayKind,
    sites: AnyArray,
    points: AnyArray,
    kernel: str,
    extent: AnyArray,
    smoothing: AnyArray = 0.0,
    epsilon: AnyArray = None,
) -> AnyArray:
    """`sites` are centred. `smoothing` and `epsilon` are for the pad before its `extent` became 1."""
    xp, count, identity = kind.xp, len(sites), kind.identity(len(sites))
    if count == 1:
        return 1 + 0 * points[:, :1]
    axes = _spanning_axes(kind, sites)
    sites, points = matmul(xp, sites, axes.T), matmul(xp, points, axes.T)
    squared = _squared_distances(xp, sites, sites)
    if kernel in DEGREES:
        epsilon, smoothing = 1.0, smoothing / extent ** DEGREES[kernel]
    elif epsilon is None:
        epsilon = 1 / xp.mean(square_root(xp, least(xp, squared + FAR * identity)))
    else:
        epsilon = epsilon * extent

    def terms(at: AnyArray) -> AnyArray:
        radial = _kernel(xp, kernel, epsilon**2 * _squared_distances(xp, at, sites))
        return xp.concat([radial, xp.ones_like(radial[:, :1]), at], axis=1)

    # An axis that the keys don't span has no term. A 1 on the diagonal keeps the system solvable.
    unused = xp.concat([xp.zeros_like(axes[0, :1]), xp.astype(xp.all(axes == 0, axis=1), kind.dtype)])
    upper = terms(sites) - smoothing * kind.identity(count + len(unused))[:count]
    lower = xp.concat([upper[:, count:].T, unused * kind.identity(len(unused))], axis=1)
    return xp.linalg.solve(xp.concat([upper, lower]), terms(points).T)[:count].T


def _kernel(xp: Namespace, name: str, squared: AnyArray) -> AnyArray:
    if name == "gaussian":
        return -xp.exp(-squared)
    if name == "multiquadric":
        return xp.sqrt(1 + squared)
    if name == "thin-plate":
        return -0.5 * squared * xp.log(xp.where(squared < TINY, 1.0, squared))
    return square_root(xp, squared) * (-squared if name == "cubic" else 1)


def _spanning_axes(kind: ArrayKind, sites: AnyArray) -> AnyArray:
    """Orthonormal rows that span centred sites, by Gram-Schmidt; and rows of 0 if the sites lie flat."""
    xp, axes, flat = kind.xp, [], max(FLAT, 30 * float(kind.xp.finfo(kind.dtype).eps))
    for _ in range(min(sites.shape[1], len(sites) - 1)):
        farthest = xp.take(sites, xp.argmax(dot(xp, sites, sites), axis=0), axis=0)
        length = square_root(xp, dot(xp, farthest, farthest))
        axes.append(xp.where(length > flat, farthest / xp.where(length > flat, length, 1.0), 0.0))
        sites = sites - dot(xp, sites, axes[-1]) * axes[-1]
    return xp.concat(axes)
