"""A user's morphing for a page: extra linear targets, whose weights are a function of the morph weights.

That function is a sum of Matérn kernels. Their centres are chosen greedily from the poses that the page can
show, each where the error is largest (Müller and Schaback, 2009).
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.tables import Item
from morphpose._export.baking import WEIGHT_ERROR, BakedTargets, morphing_residuals
from morphpose._geometry.deformation import weld
from morphpose._geometry.surface import Surface
from morphpose._model.model import Model
from morphpose._rendering.draw_list import DrawList
from morphpose._spaces.projection import PadProjection
from morphpose._spaces.space import PoseSpace

SLIDER_STEPS = 512  # divided among the morphs; each gets from 4 to 64 per unit of weight
FEW_MORPHS = 8  # up to this many, a slider is sampled over its whole range, and not just from 0 to 1
PAD_SIDE = 32  # samples along each side of the pad
CLIP_RATE, MIN_FRAMES, MAX_FRAMES = 30, 64, 2048
MAX_CENTRES = 1024
KERNEL_WIDTH = 0.5  # of a kernel, in morph weights


def possible_morphs(space: PoseSpace, pad: PadProjection | None, clips: Iterable[Clip]) -> F64:
    """Samples (N, M) of the morph weights that the sliders, the pointer and the clips can produce."""
    found = [space.model.rest.morphs[None], *_on_sliders(space.model), *map(_in_clip, clips)]
    if pad:
        axis, state = np.linspace(-1, 1, PAD_SIDE), space._state
        grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
        weights = space.weights(np.vstack([space.sites, pad.from_square(grid)]))
        phases = np.random.default_rng(0).random(len(weights)) if state.keys.has_clips else None
        found.append(space._pipeline.blend(weights, None, phases).morphs)
    morphs = np.vstack(found)
    return morphs[weld(morphs)[1]]


def _on_sliders(model: Model) -> Iterator[F64]:
    names = model.rig.morph_groups
    steps = int(np.clip(SLIDER_STEPS // len(names), 4, 64))
    amounts = np.linspace(-1, 2, 3 * steps + 1) if len(names) <= FEW_MORPHS else np.linspace(0, 1, steps + 1)
    return (model.rest.morph({name: amounts}).morphs for name in names)


def _in_clip(clip: Clip) -> F64:
    keys = clip._span.key_times
    even = np.linspace(clip.start, clip.end, int(np.clip(clip.duration * CLIP_RATE, MIN_FRAMES, MAX_FRAMES)))
    return clip(keys if len(even) <= len(keys) <= MAX_FRAMES else even).morphs


def bake_nonlinear_morphs(draw_list: DrawList, rest: Pose, morphs: F64) -> tuple[DrawList, list[Item]]:
    """Replace a draw list's offsets with targets. Also return the arrays of an mp_kernel_targets for them."""
    surface, poses = draw_list.surface, rest.replace(morphs=morphs)
    targets = BakedTargets(surface, rest, surface.nonlinear_vertices, morphing_residuals(surface), poses)
    weights = targets.weights(poses)
    amounts = abs(weights).max(axis=0)
    linear = replace(draw_list, surface=_with_targets(surface, targets, amounts))
    if not len(targets):
        return linear, [0]
    columns = np.flatnonzero(np.ptp(morphs, axis=0)).astype(np.int32)
    centres, terms, error = _fitted(morphs[:, columns], weights, targets)
    targets.warn_if_off(error)
    return linear, [len(targets), KERNEL_WIDTH, columns, terms / amounts, centres]


def _with_targets(surface: Surface, targets: BakedTargets, amounts: F64) -> Surface:
    shapes = targets.shapes(amounts)
    points, normals = (
        replace(deformer, targets=deformer.targets.extended(pair[kind] for pair in shapes), offsets=None)
        for kind, deformer in enumerate((surface.points, surface.normals))
    )
    return replace(surface, points=points, normals=normals, nonlinear_vertices=surface.nonlinear_vertices[:0])


def _fitted(inputs: F64, values: F64, targets: BakedTargets) -> tuple[F64, F64, float]:
    """Interpolate in a Newton basis. Return the centres, their coefficients, and the largest residual."""
    newton = np.empty((min(MAX_CENTRES, len(inputs)), len(inputs)))
    residuals, power = values.copy(), np.ones(len(inputs))
    chosen: list[int] = []
    terms: list[F64] = []
    while len(chosen) < len(newton):
        errors = targets.errors(residuals) * (power > 1e-11)
        if errors[worst := int(errors.argmax())] <= WEIGHT_ERROR / 2:
            break
        distance, earlier = (
            np.linalg.norm(inputs - inputs[worst], axis=1) / KERNEL_WIDTH,
            newton[: len(chosen)],
        )
        column = (1 + distance + distance**2 / 3) * np.exp(-distance) - earlier[:, worst] @ earlier
        newton[len(chosen)] = column = column / np.sqrt(column[worst])
        terms.append(residuals[worst] / column[worst])
        residuals -= np.outer(column, terms[-1])
        power -= column**2
        chosen.append(worst)
    if not chosen:
        return inputs[:0], values[:0], 0.0
    return (
        inputs[chosen],
        solve_triangular(newton[: len(chosen), chosen], terms),
        float(targets.errors(residuals).max()),
    )
