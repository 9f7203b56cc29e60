"""Forward kinematics and skinning, against momentum."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.transform import Rotation

import morphpose as mp
from benchmarks.loading import terrain
from benchmarks.native import momentum_python, native_job
from benchmarks.timing import Row, best_times
from morphpose._base.arrays import F32, F64

JOINTS, SIDE = 67, 168  # a Mixamo character has that many joints, and about SIDE² vertices


def figure() -> mp.Model:
    """Limbs of six joints. Each vertex has weights of its own, for one to four neighbouring joints."""
    rng, (vertices, _, _, faces) = np.random.default_rng(0), terrain(SIDE)
    rig = mp.Rig([None] * JOINTS, [-1, *(0 if joint % 6 == 0 else joint for joint in range(JOINTS - 1))])
    bones = (np.arange(len(vertices)) * (JOINTS - 3) // len(vertices))[:, None] + np.arange(4)
    weights = rng.uniform(0.1, 1, bones.shape) * (np.arange(4) < rng.integers(1, 5, (len(bones), 1)))
    rest = mp.Pose(rig, rng.normal(size=(JOINTS, 3)))
    return mp.Model.from_arrays(vertices, faces, rest=rest, skin=(bones, weights))


def timed(model: mp.Model, method: Callable[[mp.Pose], F32 | F64], frames: int) -> list[float]:
    """Each side has the poses in its own form: momentum's are translations, Euler angles and log scales."""
    parameters = np.zeros((frames, JOINTS, 7), np.float32)
    parameters[..., :6] = np.random.default_rng(1).normal(0, 0.3, (frames, JOINTS, 6))
    rotation = Rotation.from_euler("xyz", parameters[..., 3:6].reshape(-1, 3)).as_quat()
    translation = model.rest.translation + parameters[..., :3]
    poses = mp.Pose(model.rig, translation, rotation.reshape(frames, JOINTS, 4), np.ones_like(translation))
    with TemporaryDirectory() as folder:
        np.savez(
            path := Path(folder, "figure.npz"),
            parents=model.rig.parents,
            offsets=model.rest.translation,
            parameters=parameters.reshape(frames, -1),
            vertices=model.vertices(),
            faces=model.faces,
            bones=model.skin[0],
            weights=model.skin[1],
        )
        with native_job(method.__name__, path, momentum_python()) as peer:
            np.testing.assert_allclose(method(poses), peer.result, atol=1e-3)
            return best_times(lambda: method(poses), peer.run)


def rows() -> Iterator[Row]:
    model = figure()
    ours, theirs = timed(model, model.positions, 10_000)
    work = f"`positions`, {JOINTS} joints, 10,000 poses"
    yield Row(work, "momentum", ours, theirs, 2, traffic=104 * JOINTS * 10_000)
    ours, theirs = timed(model, model.vertices, 128)
    yield Row("Skinning, 28k vertices, 128 poses", "momentum", ours, theirs, 4, traffic=12 * SIDE**2 * 128)
