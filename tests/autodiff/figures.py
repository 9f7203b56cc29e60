"""Models and poses that use every kind of deformation."""

from dataclasses import replace

import numpy as np

import morphpose as mp
from morphpose._geometry.driven_targets import InBetween
from morphpose._geometry.parts import Shape

SCHEMES = [
    "heightfield",
    "thin-plate",
    "cubic",
    "gaussian",
    "multiquadric",
    "local-heightfield",
    "inverse-square",
    "gradient-band",
]


def scattered(rest, rng, *shape, spread=0.4):
    return rest.replace(
        translation=rest.translation * rng.normal(1, 0.1, (*shape, *rest.translation.shape)),
        rotation=rest.rotation + rng.normal(0, spread, (*shape, *rest.rotation.shape)),
        scale=rest.scale * rng.uniform(0.9, 1.1, (*shape, *rest.scale.shape)),
        morphs=rng.uniform(-0.2, 1.2, (*shape, *rest.morphs.shape)),
    )


def creature(rng, skinning="linear"):
    """A skin of three blocks, whose middle one has two morphs and an in-between; and a corrective."""
    rig = mp.Rig(list("abcde"), [-1, 0, 1, 0, -1])
    rest, points = scattered(mp.Pose(rig, rng.normal(size=(5, 3))), rng), rng.normal(size=(600, 3))
    is_morphed = (np.arange(600) // 256 == 1)[:, None]
    smile, blink, halfway = is_morphed * rng.normal(0, 0.3, (3, 600, 3))
    model = mp.Model.from_arrays(
        points,
        rng.permutation(600).reshape(-1, 3),
        targets={"smile": points + smile, "blink": points + blink},
        rest=rest,
        skin=(rng.integers(5, size=(600, 3)), rng.random((600, 3))),
    )
    part = model._asset.parts[0].changed(in_between_shapes={0: Shape.from_deltas(halfway)})
    model = mp.Model(
        replace(model._asset, parts=(part,), in_betweens=(InBetween("half", 0, (0, 0.4, 1), 1),))
    )
    bent = model.rest.rotate("b", z=60).morph(blink=1)
    return mp.edit.add_corrective(model, bent, model.vertices(bent) + 0.2 * is_morphed).replace(
        skinning=skinning
    )


def near_the_corrective(model, rng, count):
    return model.rest.rotate("b", z=rng.uniform(20, 70, count)).morph(
        blink=rng.uniform(0.5, 1, count), smile=rng.uniform(-0.2, 1.2, count)
    )
