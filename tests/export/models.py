"""Models that are hard to export, and helpers to compare an export with its original."""

import warnings
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._formats.readers import MODEL_READERS

Y_UP = {
    "x": lambda x, y, z: (-y, x, z),
    "y": lambda x, y, z: (x, y, z),
    "z": lambda x, y, z: (x, z, -y),
}


def random_pose(rng, rest):
    nodes = len(rest.rig.names)
    return rest.replace(
        translation=rng.normal(size=(nodes, 3)),
        rotation=Rotation.from_rotvec(rng.normal(0, 0.5, (nodes, 3))).as_quat(),
        scale=rng.uniform(0.7, 1.4, (nodes, 3)),
        morphs=rng.uniform(-1, 1, rest.morphs.shape),
    )


def creature(rng, influences=4, **options):
    """Random skinned, textured triangles under two roots, with a dense, a sparse and an empty morph."""
    rig = mp.Rig([f"bone {index}" for index in range(9)], [-1, 0, 1, 1, -1, 4, 5, 0, 7])
    vertices = rng.normal(size=(60, 3))
    dented = vertices.copy()
    dented[7] += 1
    return mp.Model.from_arrays(
        vertices,
        rng.permutation(60).reshape(-1, 3),
        targets={"all": vertices + rng.normal(0, 0.3, (60, 3)), "dent": dented, "idle": vertices},
        uvs=rng.random((20, 3, 2)),
        texture=rng.integers(0, 256, (5, 7, 3)),
        color=(0.5, 0.25, 1.0),
        colors=rng.random((60, 3)),
        rest=random_pose(rng, mp.Pose(rig)),
        skin=(rng.integers(0, 9, (60, influences)), rng.uniform(0.1, 1, (60, influences))),
        **options,
    )


def wandering(rng, model, times=(0, 0.7, 1.5), easing="smooth"):
    return mp.Clip.from_keys([random_pose(rng, model.rest) for _ in times], times, easing=easing)


def with_scene(model, **changes):
    return mp.Model(replace(model._asset, **changes))


def gltf_vertices(model, pose=None):
    """The vertices that faces use, Y-up and in metres."""
    points = model.vertices(pose)[np.unique(model.faces)] * model.meters_per_unit
    return np.column_stack(Y_UP[model.up](*points.T))


def gap(ours, theirs):
    """The Hausdorff distance between two point clouds, as a fraction of the first's size."""
    distances = KDTree(ours).query(theirs)[0].max(), KDTree(theirs).query(ours)[0].max()
    return max(distances) / np.ptp(ours, axis=0).max()


def corpus_models(corpus):
    """(file name, model) for every model in the corpus."""
    for path in sorted(corpus.glob("*/*")):
        if path.suffix.lower() in (".ase", ".dae", ".gltf", ".glb", ".obj"):
            yield path.name, mp.load(path)


def every_real_model(corpus):
    """As `corpus_models`, with the characters and captures too, and whatever warnings they give."""
    for path in sorted(corpus.rglob("*")):
        if path.suffix.lower() in MODEL_READERS:
            with warnings.catch_warnings(action="ignore"):
                model = mp.load(path)
            yield path.name, model
