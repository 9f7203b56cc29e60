"""Animation samplers: steps, lines and cubic segments."""

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.sources import Sources, inputs_of

KINDS = {name: name for name in ("STEP", "LINEAR", "BEZIER", "HERMITE", "CARDINAL", "BSPLINE")}
# How a curve goes on beyond its keys. Maya's profile says LINEAR for GRADIENT.
BEHAVIORS = {name: name for name in ("CONSTANT", "GRADIENT", "CYCLE", "CYCLE_RELATIVE", "OSCILLATE")}
BEHAVIORS |= {"": "CONSTANT", "UNDEFINED": "CONSTANT", "LINEAR": "GRADIENT"}


@immutable
class Curve:
    """Each of the K - 1 segments is a step, a line, or a Bézier curve in the plane of time and value."""

    times: F64  # (K,) non-decreasing; K ≥ 1
    values: F64  # (K, W)
    steps: NDArray[np.bool_]  # (K - 1,) whether each segment is a step
    # Each segment's first and second handle, as (fraction of its duration, value). None if none is curved.
    handles: F64 | None  # (2, K - 1, W, 2)
    behaviors: tuple[str, str] = ("CONSTANT", "CONSTANT")  # before the keys and after; see `extrapolated`

    def has_keys_of(self, other: "Curve") -> bool:
        return np.array_equal(self.times, other.times) and np.array_equal(self.values, other.values)

    def __call__(self, at: F64) -> F64:
        """Evaluate at N times, holding the end values outside the keys; shape (N, W)."""
        times, values = self.times, self.values
        key = (np.searchsorted(times, at, side="right") - 1).clip(0)
        result: F64 = values[key]
        between = np.flatnonzero((at > times[key]) & ~np.append(self.steps, True)[key])
        key = key[between]
        fraction = ((at[between] - times[key]) / (times[key + 1] - times[key]))[:, None]
        if self.handles is None:
            result[between] += fraction * (values[key + 1] - values[key])
        else:
            first, second = self.handles[:, key]
            parameter = _parameter(first[..., 0], second[..., 0], fraction)
            result[between] = _bezier(values[key], first[..., 1], second[..., 1], values[key + 1], parameter)
        return result


def _bezier(a: F64 | float, b: F64, c: F64, d: F64 | float, s: F64) -> F64:
    return a + s * (3 * (b - a) + s * (3 * (a - 2 * b + c) + s * (d - a + 3 * (b - c))))


def _parameter(first: F64, second: F64, wanted: F64) -> F64:
    """Solve for the parameter at which a Bézier curve's time is `wanted`.

    The curve's control points in time are 0, `first`, `second` and 1. It uses Newton's method, and bisects
    whenever a step would leave the bracket.
    """
    s = np.broadcast_to(wanted, first.shape)
    low, high = np.zeros(s.shape), np.ones(s.shape)
    for _ in range(60):
        error = _bezier(0, first, second, 1, s) - wanted
        unsettled = abs(error) > 1e-9
        if not unsettled.any():
            break
        low, high = np.where(error < 0, s, low), np.where(error > 0, s, high)
        slope = 3 * ((1 - s) ** 2 * first + 2 * s * (1 - s) * (second - first) + s**2 * (1 - second))
        guess = s - error / np.maximum(slope, 1e-12)
        s = np.where(unsettled, np.where((guess > low) & (guess < high), guess, (low + high) / 2), s)
    return s


class CurveReader:
    def __init__(
        self, sampler: Element, animation: Element, sources: Sources, document: ColladaDocument
    ) -> None:
        self._sampler = sampler
        self._sources = sources
        self._warn = document.warn
        optional = [
            key for key in inputs_of(sampler) if key in ("INTERPOLATION", "IN_TANGENT", "OUT_TANGENT")
        ]
        self._inputs = {key: sources.of(sampler, key, animation) for key in ("INPUT", "OUTPUT", *optional)}

    def read(self) -> Curve | None:
        """The sampler's curve, or None if it has no keys."""
        times, outputs = (self._sources.numbers(self._inputs[key]) for key in ("INPUT", "OUTPUT"))
        if not len(times) and not len(outputs):
            return None
        if not len(times) or not len(outputs) or len(outputs) % len(times):
            self._sampler.fail(f"it has {len(times)} times, but {len(outputs)} values")
        if (np.diff(times) < 0).any():
            self._inputs["INPUT"].fail("its times are out of order")
        values, kinds = outputs.reshape(len(times), -1), self._kinds(len(times))
        behaviors = self._behavior("pre"), self._behavior("post")
        return Curve(times, values, kinds == "STEP", self._handles(times, values, kinds), behaviors)

    def _behavior(self, side: str) -> str:
        """The sampler's attribute, from COLLADA 1.5, or else what Maya's profile adds to the times."""
        by_maya = next((item.text for item in self._inputs["INPUT"].below(f"{side}_infinity")), "")
        name = self._sampler.get(f"{side}_behavior", by_maya)
        if name not in BEHAVIORS:
            self._warn(f"animations that go on as {name} beyond their keys are held there instead")
        return BEHAVIORS.get(name, "CONSTANT")

    def _kinds(self, count: int) -> NDArray[np.str_]:
        """The name of each segment's interpolation."""
        source = self._inputs.get("INTERPOLATION")
        names = self._sources.names(source) if source else []
        if not source or not names:
            return np.full(count - 1, "LINEAR")
        if 1 < len(names) < count - 1:
            source.fail(f"it has {len(names)} interpolations for {count} keys")
        known = {name: source.choice(name, KINDS) for name in dict.fromkeys(names)}
        if "BSPLINE" in known.values():
            self._warn("BSPLINE animation is not supported, and is played as LINEAR")
        return np.resize([known[name] for name in names], count - 1)

    def _handles(self, times: F64, values: F64, kinds: NDArray[np.str_]) -> F64 | None:
        """The Bézier handles of each segment, as in `Curve`. None if all are straight or have no tangents."""
        bezier, hermite = kinds == "BEZIER", (kinds == "HERMITE") | (kinds == "CARDINAL")
        if not (bezier | hermite).any():
            return None
        if not {"IN_TANGENT", "OUT_TANGENT"} <= self._inputs.keys():
            self._warn(f"{kinds[bezier | hermite][0]} animation that has no tangents is played as LINEAR")
            return None
        starts, gaps = times[:-1, None], np.maximum(np.diff(times), 1e-300)[:, None]
        handles = np.empty((2, len(gaps), values.shape[1], 2))
        sides = ("OUT_TANGENT", slice(None, -1), 1), ("IN_TANGENT", slice(1, None), -1)
        for handle, (semantic, keys, sign) in zip(handles, sides, strict=True):
            tangents = self._tangents(semantic, values)[keys]
            base = (1 - sign) / 2
            handle[..., 0] = base + sign / 3
            handle[..., 1] = values[keys] + sign * np.diff(values, axis=0) / 3
            handle[bezier, :, 1] = tangents[bezier, :, -1]
            handle[hermite, :, 1] = (values[keys] + sign * tangents[..., -1] / 3)[hermite]
            if tangents.shape[-1] == 2:
                handle[bezier, :, 0] = ((tangents[..., 0] - starts) / gaps)[bezier]
                handle[hermite, :, 0] = (base + sign * tangents[..., 0] / (3 * gaps))[hermite]
            handle[..., 0] = handle[..., 0].clip(0, 1)
        return handles

    def _tangents(self, semantic: str, values: F64) -> F64:
        """Shape (K, W, 2) for (time, value) pairs, or (K, W, 1) for values alone, as in COLLADA 1.4.0."""
        tangents = self._sources.numbers(self._inputs[semantic])
        if len(tangents) not in (values.size, 2 * values.size):
            self._inputs[semantic].fail(f"it has {len(tangents)} numbers for {values.size} values")
        return tangents.reshape(*values.shape, -1)
