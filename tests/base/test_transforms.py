import numpy as np
from scipy.spatial.transform import Rotation

from morphpose._base import transforms


def test_decompose_undoes_compose_with_mirrors_and_flat_axes(rng):
    scales = rng.uniform(0.1, 5, (300, 3)) * rng.choice([1, -1], (300, 3))
    scales[:20, 1] = 0
    rotations = Rotation.random(300, random_state=1)
    matrices = transforms.compose(rng.normal(size=(300, 3)), rotations.as_quat(), scales)
    np.testing.assert_allclose(matrices[:, :3, :3], rotations.as_matrix() * scales[:, None], atol=1e-14)
    np.testing.assert_allclose(transforms.compose(*transforms.decompose(matrices)), matrices, atol=1e-12)


def test_a_plain_mirror_needs_no_rotation():
    _, rotation, scale = transforms.decompose(np.diag([2.0, -3, 1, 1]))
    assert (rotation.tolist(), scale.tolist()) == ([0, 0, 0, 1], [2, -3, 1])


def test_degrees_between_matches_scipy():
    a, b = Rotation.random(100, random_state=1), Rotation.random(100, random_state=2)
    np.testing.assert_allclose(
        transforms.degrees_between(a.as_quat(), -b.as_quat()), np.degrees((a.inv() * b).magnitude())
    )
