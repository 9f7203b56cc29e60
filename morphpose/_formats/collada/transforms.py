"""Evaluating nodes' stacks of transform elements, for many nodes or many times at once."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import dropwhile

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import IDENTITY, about_axis, decompose, multiply, rotation_matrix
from morphpose._formats.collada.element import Element
from morphpose._formats.common.assembly import LocalTransforms, fits_float32

WIDTHS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}

# The sids of Blender's "Decomposed" transforms. Its exporter swaps the first and the last, so read as
# written, a node's scale and rotation would apply to its own location.
BLENDER_STACK = ["scale", "rotationZ", "rotationY", "rotationX", "location"]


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


def _quaternion(values: F64) -> F64:
    return about_axis(values[:, :3], np.radians(values[:, 3]))


def _look_at(values: F64) -> F64:
    """Put the node at the eye, with its -z axis towards the point of interest."""
    eye, interest, up = np.split(values, 3, axis=1)
    back = unit(eye - interest)
    right = unit(np.cross(up, back))
    return _affine(len(values), np.stack([right, np.cross(back, right), back], axis=-1), eye)


def _skew(values: F64) -> F64:
    """As in RenderMan: shear along the second axis, by the amount that rotates the first by the angle."""
    axis, along = values[:, 1:4], unit(values[:, 4:])
    parallel = (axis * along).sum(axis=1)
    across = axis - parallel[:, None] * along
    before = np.arctan2(parallel, np.linalg.norm(across, axis=1))
    amount = np.tan(before + np.radians(values[:, 0])) - np.tan(before)
    return _affine(len(values), np.eye(3) + np.einsum("n,ni,nj->nij", amount, along, unit(across)))


MATRICES: dict[str, Callable[[F64], F64]] = {
    "matrix": _matrix,
    "translate": lambda values: _affine(len(values), offset=values),
    "rotate": lambda values: _affine(len(values), rotation_matrix(_quaternion(values))),
    "scale": lambda values: _affine(len(values), values[:, None] * np.eye(3)),
    "lookat": _look_at,
    "skew": _skew,
}


def stack_of(node: Element) -> list[Element]:
    """The node's transform elements, outermost first."""
    stack = node.all(*WIDTHS)
    if len(stack) == len(BLENDER_STACK) and [element.get("sid") for element in stack] == BLENDER_STACK:
        stack[0], stack[-1] = stack[-1], stack[0]
    return stack


def values_of(transform: Element) -> F64:
    return transform.finite(WIDTHS[transform.tag])


def _values_of_all(transforms: Sequence[Element]) -> F64:
    """The values (N, width) of elements with one tag. There may be thousands, so check them together."""
    rows = [element.doubles() for element in transforms]
    if set(map(len, rows)) == {WIDTHS[transforms[0].tag]} and fits_float32(values := np.array(rows)):
        return values
    return np.array([values_of(element) for element in transforms])  # raises, and names the element at fault


def evaluate(
    nodes: Sequence[Element], kinds: Sequence[str], values: Sequence[F64], mirror: F64 | None = None
) -> LocalTransforms:
    """Evaluate N stacks that have the same `kinds` of transform. `values` has an array (N, width) for each.

    A <scale> that follows all the rotations keeps its signs, and may be 0. If the rest of the stack is a
    reflection, the negative scale goes on the axes where `mirror` (3,) is -1, so that it stays on the same
    axes from key to key.
    """
    exact = up_to_last_rotation = _affine(len(nodes))
    for kind, rows in zip(kinds, values, strict=True):
        exact = exact @ MATRICES[kind](rows)
        up_to_last_rotation = up_to_last_rotation if kind in ("scale", "translate") else exact
    if not fits_float32(exact):
        culprit = next(node for node, rows in zip(nodes, exact, strict=True) if not fits_float32(rows))
        culprit.fail("its transforms overflow")
    if _needs_no_decomposition(kinds):
        rotations = (_quaternion(rows) for kind, rows in zip(kinds, values, strict=True) if kind == "rotate")
        rotation = reduce(multiply, rotations, np.tile(IDENTITY, (len(nodes), 1)))
    else:
        rotation = _nearest_rotation(up_to_last_rotation, mirror)
    scale = np.einsum("nij,nij->nj", rotation_matrix(rotation), exact[:, :3, :3])
    return LocalTransforms(exact[:, :3, 3].copy(), rotation, scale, exact)


def _needs_no_decomposition(kinds: Sequence[str]) -> bool:
    """Whether the rotation is just the product of the <rotate> elements, which saves a decomposition."""
    leading = dropwhile(lambda kind: kind in ("scale", "translate"), reversed(kinds))
    return all(kind in ("rotate", "translate") for kind in leading)


def _nearest_rotation(matrices: F64, mirror: F64 | None) -> F64:
    if mirror is not None and mirror.prod() < 0:
        mirrored = np.linalg.det(matrices)[:, None, None] < 0
        matrices = np.where(mirrored, matrices * np.append(mirror, 1), matrices)
    return decompose(matrices)[1]


def rest_transforms(nodes: Sequence[Element]) -> LocalTransforms:
    """The nodes' rest transforms. Stacks with the same tags are evaluated together, and nodes may repeat."""
    groups: dict[tuple[str, ...], dict[Element, list[Element]]] = {(): {}}
    for node in dict.fromkeys(nodes):
        stack = stack_of(node)
        groups.setdefault(tuple(transform.tag for transform in stack), {})[node] = stack
    evaluated = []
    for kinds, stacks in groups.items():
        values = [_values_of_all(alike) for alike in zip(*stacks.values(), strict=True)]
        evaluated.append(evaluate(list(stacks), kinds, values))
    rows = {node: row for row, node in enumerate(node for stacks in groups.values() for node in stacks)}
    return LocalTransforms.join(evaluated, [rows[node] for node in nodes])
