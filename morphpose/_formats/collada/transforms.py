"""A node's stack of transforms, for many nodes or many times at once."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import dropwhile

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import IDENTITY, about_axis, decompose, multiply, rotation_matrix
from morphpose._formats.collada.element import Element
from morphpose._formats.common.assembly import LocalTransforms, fits_float32

WIDTHS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}


def _affine(count: int, linear: F64 | None = None, offset: F64 | None = None) -> F64:
    matrices = np.tile(np.eye(4), (count, 1, 1))
    if linear is not None:
        matrices[:, :3, :3] = linear
    if offset is not None:
        matrices[:, :3, 3] = offset
    return matrices


def _matrix(values: F64) -> F64:
    rows = values.reshape(-1, 4, 4)
    return _affine(len(values), rows[:, :3, :3], rows[:, :3, 3])


def _turn(values: F64) -> F64:
    return about_axis(values[:, :3], np.radians(values[:, 3]))


def _look_at(values: F64) -> F64:
    """The node stands at the eye, with its -z axis towards the point of interest."""
    eye, interest, up = np.split(values, 3, axis=1)
    back = unit(eye - interest)
    right = unit(np.cross(up, back))
    return _affine(len(values), np.stack([right, np.cross(back, right), back], axis=-1), eye)


def _skew(values: F64) -> F64:
    """As in RenderMan: points slide along the second axis, so far that the first turns by the angle."""
    turning, along = values[:, 1:4], unit(values[:, 4:])
    lean = (turning * along).sum(axis=1)
    across = turning - lean[:, None] * along
    before = np.arctan2(lean, np.linalg.norm(across, axis=1))
    slide = np.tan(before + np.radians(values[:, 0])) - np.tan(before)
    return _affine(len(values), np.eye(3) + np.einsum("n,ni,nj->nij", slide, along, unit(across)))


MATRICES: dict[str, Callable[[F64], F64]] = {
    "matrix": _matrix,
    "translate": lambda values: _affine(len(values), offset=values),
    "rotate": lambda values: _affine(len(values), rotation_matrix(_turn(values))),
    "scale": lambda values: _affine(len(values), values[:, None] * np.eye(3)),
    "lookat": _look_at,
    "skew": _skew,
}


def stack_of(node: Element) -> list[Element]:
    return node.all(*WIDTHS)


def is_backwards(node: Element) -> bool:
    """Whether it scales what it has already turned and moved, which a modelling program never means."""
    return [own.tag for own in stack_of(node)] == ["scale", "rotate", "rotate", "rotate", "translate"]


def values_of(transform: Element) -> F64:
    return transform.finite(WIDTHS[transform.tag])


def _values_of_all(transforms: Sequence[Element]) -> F64:
    """Of one kind; shape (N, width). A file may have thousands, so they are checked together."""
    rows = [own.doubles() for own in transforms]
    if set(map(len, rows)) == {WIDTHS[transforms[0].tag]} and fits_float32(values := np.array(rows)):
        return values
    return np.array([values_of(own) for own in transforms])  # which names the one at fault


def place(
    nodes: Sequence[Element], kinds: Sequence[str], values: Sequence[F64], mirror: F64 | None = None
) -> LocalTransforms:
    """Evaluate N stacks that have the same `kinds` of transform. `values` has an array (N, width) for each.

    A scale that comes after all the rotations keeps its signs, and may be 0. If the rest of the stack
    mirrors, the mirror goes on the axis that `mirror` (3,) reverses, so that it stays on one axis from key to
    key.
    """
    exact = turning = _affine(len(nodes))
    for kind, own in zip(kinds, values, strict=True):
        exact = exact @ MATRICES[kind](own)
        turning = turning if kind in ("scale", "translate") else exact
    if not fits_float32(exact):
        culprit = next(node for node, own in zip(nodes, exact, strict=True) if not fits_float32(own))
        culprit.fail("its transforms overflow")
    if _only_turns(kinds):
        turns = (_turn(own) for kind, own in zip(kinds, values, strict=True) if kind == "rotate")
        rotation = reduce(multiply, turns, np.tile(IDENTITY, (len(nodes), 1)))
    else:
        rotation = _nearest_rotation(turning, mirror)
    scale = np.einsum("nij,nij->nj", rotation_matrix(rotation), exact[:, :3, :3])
    return LocalTransforms(exact[:, :3, 3].copy(), rotation, scale, exact)


def _only_turns(kinds: Sequence[str]) -> bool:
    """Whether the rotation is just that of the <rotate> elements, which spares a decomposition."""
    turned = dropwhile(lambda kind: kind in ("scale", "translate"), reversed(kinds))
    return all(kind in ("rotate", "translate") for kind in turned)


def _nearest_rotation(matrices: F64, mirror: F64 | None) -> F64:
    if mirror is not None and mirror.prod() < 0:
        mirrored = np.linalg.det(matrices)[:, None, None] < 0
        matrices = np.where(mirrored, matrices * np.append(mirror, 1), matrices)
    return decompose(matrices)[1]


def rest_placement(nodes: Sequence[Element]) -> LocalTransforms:
    """Nodes whose stacks are alike are worked out together. A node may be listed many times."""
    groups: dict[tuple[str, ...], dict[Element, list[Element]]] = {(): {}}
    for node in dict.fromkeys(nodes):
        stack = stack_of(node)
        groups.setdefault(tuple(transform.tag for transform in stack), {})[node] = stack
    placements = []
    for kinds, stacks in groups.items():
        values = [_values_of_all(alike) for alike in zip(*stacks.values(), strict=True)]
        placements.append(place(list(stacks), kinds, values))
    rows = {node: row for row, node in enumerate(node for stacks in groups.values() for node in stacks)}
    return LocalTransforms.join(placements, [rows[node] for node in nodes])
