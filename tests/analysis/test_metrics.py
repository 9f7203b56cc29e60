import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose import metrics

AGAINST_TRUTH = [getattr(metrics, name) for name in ("position", "vertex", "rotation", "l2p", "l2q", "npss")]


@pytest.fixture(scope="module")
def capture(corpus):
    model = mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
    return model, model.clips["cmu_01_01"]


def test_inbetweening_agrees_with_the_code_of_lafan1(corpus, capture):
    model, clip = capture
    expected = json.loads((corpus / "characters/inbetweening.json").read_text())["bvh/cmu_01_01.bvh"]
    for gap, values in expected.items():
        times = 1 + np.arange(10)[:, None] + np.arange(int(gap) + 2) / 30
        filled = mp.Pose.stack(
            mp.Clip.from_keys(clip(row[[0, -1]]), row[[0, -1]])(row[1:-1]) for row in times
        )
        found = {name: getattr(metrics, name)(model, filled, clip(times[:, 1:-1])) for name in values}
        assert found == pytest.approx(values, rel=1e-3)


def test_end_sites_do_not_count(capture):
    model, clip = capture
    times, joints = np.arange(1, 9), [not name.endswith(".end") for name in model.rig.names]
    motion, truth = clip(times), clip(times + 0.2)
    a, b = (Rotation.from_quat(poses.rotation[:, joints].reshape(-1, 4)) for poses in (motion, truth))
    assert metrics.rotation(model, motion, truth) == pytest.approx(
        np.degrees((a * b.inv()).magnitude()).mean()
    )
    gaps = np.linalg.norm(model.positions(motion) - model.positions(truth), axis=2)[:, joints]
    assert metrics.position(model, motion, truth) == pytest.approx(gaps.mean() * model.meters_per_unit)
    deviation = model.positions(truth).std(axis=0)
    for given in (deviation, deviation[joints], deviation[joints].ravel()):
        assert metrics.l2p(model, motion, truth, deviation=given) == pytest.approx(
            metrics.l2p(model, motion, truth)
        )


@pytest.mark.parametrize("metric", AGAINST_TRUTH)
def test_clips_batches_signs_and_time_axes_all_give_one_value(metric, rng):
    panda, walk, run = mp.samples.character(), mp.samples.walk(), mp.samples.run().looped().trim(0, 0.9)
    value, frames = metric(panda, run, walk), run(walk.times())
    flipped = frames.replace(rotation=frames.rotation * rng.choice([-1, 1], (*frames.rotation.shape[:2], 1)))
    assert metric(panda, walk, walk) == 0 < value
    assert metric(panda, flipped, walk) == pytest.approx(value)
    assert metric(panda, run.warp([0], [7]), walk) == pytest.approx(value)
    with pytest.raises(ValueError, match="doesn't cover"):
        metric(panda, run.trim(0, 0.5), walk)
    with pytest.raises(ValueError, match="shape"):
        metric(panda, frames[1:], frames)


def test_distances_are_in_metres():
    panda, walk, run = mp.samples.character(), mp.samples.walk(), mp.samples.run().looped().trim(0, 0.9)

    def distances(model):
        alone = [metric(model, walk) for metric in (metrics.foot_slide, metrics.jerk)]
        return np.array(
            [*alone, *(metric(model, run, walk) for metric in (metrics.position, metrics.vertex))]
        )

    np.testing.assert_allclose(distances(panda.replace(meters_per_unit=0.03)), 3 * distances(panda))


def test_a_model_that_only_morphs_is_measured_on_its_vertices():
    fish = mp.samples.fish()
    moves = np.linalg.norm(fish.vertices(fish.rest.morph(bend=1)) - fish.vertices(), axis=1)
    assert metrics.position(fish, fish.rest.morph(bend=1), fish.rest) == pytest.approx(
        moves.mean() * fish.meters_per_unit
    )
    with pytest.raises(ValueError, match="no joint moves"):
        metrics.l2p(fish, fish.rest.morph(bend=[0, 1]), fish.rest.morph(bend=[1, 0]))


@pytest.mark.parametrize("speed", [0, 0.05, 3])
def test_a_statue_slides_at_its_own_speed(speed):
    panda = mp.samples.character()
    gliding = mp.Clip(lambda t: panda.rest.translate("hips", x=speed * t / panda.meters_per_unit), 0, 2)
    assert metrics.foot_slide(panda, gliding) == pytest.approx(speed, abs=1e-9)


def test_locked_feet_slide_less(capture):
    model, clip = capture
    assert metrics.foot_slide(model, mp.motion.lock_feet(model, clip)) < 0.6 * metrics.foot_slide(model, clip)


def test_edge_distortion_is_the_mean_over_each_vertex():
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (5, 5, 5)])
    model = mp.Model.from_arrays(square, [(0, 1, 2), (0, 2, 3)], targets={"wide": square * (2, 1, 1)})
    diagonal = np.sqrt(5 / 2) - 1
    expected = [(1 + diagonal) / 3, 1 / 2, (1 + diagonal) / 3, 1 / 2, 0]
    np.testing.assert_allclose(
        metrics.edge_distortion(model, model.rest.morph(wide=[0, 1])), [[0] * 5, expected], atol=1e-6
    )
