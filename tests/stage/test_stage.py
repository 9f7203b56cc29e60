"""Several figures in one picture."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from scipy.ndimage import center_of_mass, label

import morphpose as mp
from tests.export.models import creature, wandering
from tests.formats.fbx.test_meshes import with_in_betweens
from tests.rendering.scenes import box, pixel_of
from tests.video.videos import decoded
from tests.web.spaces import bendy

SIZE = (160, 120)
LEVEL = mp.Camera(azimuth=0, elevation=0, distance=12, target=(0, 1, 0))
BLOCK = box((-0.5, 0, -0.1), (0.5, 2, 0.1), color=(0, 0, 200))


def color_at(point, *actors, camera=LEVEL, **options):
    options = {"size": SIZE, "camera": camera, "shading": "unlit", "ground": False, **options}
    return mp.Stage(actors).render(**options)[pixel_of(point, camera, SIZE)][:3].astype(int)


def block(z, color, opacity=1.0):
    return mp.Actor(BLOCK, offset=(0, 0, z), color=color, opacity=opacity)


def test_one_actor_looks_as_it_does_alone():
    space = mp.samples.dance()
    for options in ({"ground": False}, {"ground": True, "skeleton": True, "shading": "clay"}):
        alone = mp.render(space.model, space.poses[1], size=SIZE, **options)
        staged = mp.Stage([mp.Actor(space.model, space.poses[1])]).render(size=SIZE, **options)
        assert (abs(alone.astype(int) - staged) > 3).mean() < 0.003


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("actors", "expected"),
    [
        ([block(1, "red"), block(0, "lime")], (255, 0, 0)),
        ([block(1, "red"), block(0, "lime", 0.5)], (255, 0, 0)),
        ([block(1, "red", 0.25), block(0, "lime")], (64, 191, 0)),
        ([block(1, "red", 0.5), block(0, "lime", 0.5)], (191, 128, 64)),
        ([block(0, "red", 0.5), block(0, "lime")], (128, 128, 0)),
        ([block(1, "#ff000080", 0.5)], (255, 191, 191)),
        ([block(1, "red", 0)], (255, 255, 255)),
    ],
)
def test_figures_hide_each_other_and_a_translucent_one_counts_once(actors, expected, order):
    np.testing.assert_allclose(color_at((0, 1, 0), *actors[::order]), expected, atol=1)


def test_a_tint_keeps_markings():
    panda = mp.Actor(mp.samples.character(), color=(0, 0, 255))
    picture = mp.Stage([panda], ground=False).render(size=SIZE, shading="unlit", antialias=False)
    blues = picture[(picture[..., :2] == 0).all(axis=-1), 2]
    assert len(blues) == (picture[..., 0] < 255).sum() > 1000
    assert 135 < blues.min() < 170 < 240 < blues.max()


@pytest.mark.parametrize(("opacity", "share"), [(1, 1), (0.5, 0.5)])
def test_one_figure_shadows_another(opacity, share):
    table, roof = box((-2, 0, -2), (2, 0.5, 2), color=(200, 200, 200)), box((-0.5, 0, -0.5), (0.5, 0.1, 0.5))
    options = {
        "camera": mp.Camera(90, 40, distance=12, target=(0, 0, 0)),
        "shading": "smooth",
        "ground": True,
    }
    over = mp.Actor(roof, offset=np.add((0, 0.5, 0), 3 * np.array([-0.30, 0.86, 0.41])), opacity=opacity)
    lit, shaded = (color_at((0, 0.5, 0), mp.Actor(table), *more, **options)[0] / 200 for more in ([], [over]))
    assert lit**2 - shaded**2 == pytest.approx(share * 0.58 * 0.86, abs=0.03)


def test_bones_show_through_their_own_figure_but_not_through_another():
    rest = mp.Pose(mp.Rig(["hips", "head"], [-1, 0]), [(0, 0.2, 0), (0, 1.6, 0)])
    body = box((-0.5, 0, -0.3), (0.5, 2, 0.3), color=(0, 0, 0), rest=rest)
    close = mp.Camera(0, 0, distance=3, target=(0, 0.6, 0))
    boned = mp.Actor(body, skeleton=True)
    assert color_at((0, 0.6, 0), mp.Actor(body), camera=close).tolist() == [0, 0, 0]
    assert color_at((0, 0.6, 0), boned, camera=close).tolist() == [240, 240, 245]
    assert color_at((0.3, 0.6, 0), boned, camera=close).tolist() == [0, 0, 0]
    assert color_at((0, 0.6, 0), boned, block(0.6, "red"), camera=close).tolist() == [255, 0, 0]


def test_clips_start_together_and_a_short_one_holds_its_end(tmp_path):
    def sliding(start, end):
        return mp.Clip(lambda t: BLOCK.rest.translate("root", x=t - start), start, end)

    stage = mp.Stage(
        [mp.Actor(BLOCK, sliding(100, 101), color="red"), mp.Actor(BLOCK, sliding(-1, 2), offset=(-3, 0, 0))]
    )
    options = {"size": SIZE, "camera": LEVEL, "shading": "unlit"}
    frames = decoded(stage.record(tmp_path / "a.png", fps=2, **options))
    np.testing.assert_array_equal(frames, stage.render(np.arange(6) / 2, **options))
    columns = [center_of_mass((frame[..., 0] == 255) & (frame[..., 1] == 0))[1] for frame in frames]
    expected = [pixel_of((min(t, 1), 1, 0), LEVEL, SIZE)[1] for t in np.arange(6) / 2]
    np.testing.assert_allclose(columns, expected, atol=1.1)


@pytest.mark.parametrize(
    ("feet", "offset", "floor"), [(0, 1, 0), (-1, 1, 0), (-1, 0, -1), (2, 0, 2), (0, -1, -1)]
)
def test_an_offset_can_stand_a_figure_on_zero_or_lift_it_off(feet, offset, floor):
    stage = mp.Stage([mp.Actor(box((0, feet, 0), (1, feet + 2, 1)), offset=(0, offset, 0))])
    assert stage._joined(np.zeros(1))._ground.level == pytest.approx(floor)


def test_labels_stand_over_their_figures_and_clear_of_each_other():
    places = [(-2, 0, 0), (2, 0, 0), (2.1, 0, 0), (500, 0, 0)]
    options = {"size": (480, 360), "camera": LEVEL, "background": "transparent", "ground": False}
    named, plain = (
        mp.Stage([mp.Actor(BLOCK, offset=place, label=name) for place in places]).render(**options)
        for name in ("größe <идти>", None)
    )
    tags, count = label((named != plain).any(axis=-1))
    middles = np.array(center_of_mass(tags > 0, tags, range(1, count + 1)))
    tops = np.array([pixel_of(np.add(place, (0, 2, 0)), LEVEL, options["size"]) for place in places[:3]])
    np.testing.assert_allclose(np.sort(middles[:, 1]), tops[:, 1], atol=2)
    assert (middles[:, 0] < tops[0, 0]).all()


def test_a_camera_follows_a_figure_by_its_label_or_its_node():
    walk = mp.Clip(lambda t: BLOCK.rest.translate("root", x=3 * t), 0, 2)
    stage = mp.Stage([mp.Actor(BLOCK, offset=(0, 0, -50)), mp.Actor(BLOCK, walk, color="red", label="ours")])
    for follow in ("ours", "root.1"):
        frames = stage.render([0.5, 2], size=SIZE, camera=mp.Camera(0, 0, distance=12, follow=follow))
        assert (frames[:, 50, 80, 1] < 30).all()
        assert (frames[:, 50, 80, 0] > 100).all()


def test_a_pool_of_processes_records_the_same_with_labels_and_the_pad(tmp_path):
    space = mp.samples.dance()
    actors = [
        mp.Actor(
            space.model, mp.Clip(space.animate("dance"), 1, 3), label="χορός", opacity=0.7, skeleton=True
        )
    ]
    stage, options = mp.Stage(actors), {"size": SIZE, "fps": 4, "overlay": True}
    here = stage.record(tmp_path / "here.gif", **options)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert (
            stage.record(tmp_path / "there.gif", executor=pool, **options).read_bytes() == here.read_bytes()
        )
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(stage)).render(1, size=SIZE), stage.render(1, size=SIZE)
    )


def test_a_glb_plays_every_actor_y_up_and_in_metres(tmp_path, rng):
    lying = creature(rng).replace(up="z", meters_per_unit=0.01)
    converted = mp.load(mp.export(lying, tmp_path / "converted.glb"))
    bulging = with_in_betweens(tmp_path)
    swelling = mp.Clip.from_keys([bulging.rest, bulging.rest.replace(morphs=bulging.rest.morphs + 1)], [7, 8])
    actors = [
        mp.Actor(lying, wandering(rng, lying), offset=(1, 2, 3), label="first"),
        mp.Actor(converted, wandering(rng, converted), color="red", opacity=0.5),
        mp.Actor(bulging, swelling, offset=(0, 0, -4)),
        mp.Actor(bendy(), bendy().rest.rotate(1, z=40)),
    ]
    loaded = mp.load(mp.export(mp.Stage(actors), tmp_path / "stage.glb"))
    assert (loaded.up, loaded.meters_per_unit, loaded.rig.names[0]) == ("y", 1, "first")
    for t in (0, 0.4, 5):
        found = loaded.vertices(loaded.clips["stage"](t))
        for actor in actors:
            model, motion = actor.model, actor.motion
            pose = motion(min(motion.start + t, motion.end)) if isinstance(motion, mp.Clip) else motion
            vertices = (
                model.vertices(pose)[np.unique(model.faces)] @ model._axes.matrix.T * model.meters_per_unit
            )
            gaps = np.linalg.norm(vertices[:, None] + actor.offset - found, axis=-1).min(axis=1)
            assert gaps.max() < 2e-3 * np.ptp(vertices, axis=0).max()


def test_a_glb_keeps_tint_and_opacity(tmp_path):
    loaded = mp.load(mp.export(mp.Stage([block(0, "red", 0.5)]), tmp_path / "ghost.glb"))
    middle = mp.render(loaded, size=(9, 9), shading="unlit", background="transparent")[4, 4]
    np.testing.assert_allclose(middle, (255, 0, 0, 191), atol=1)  # its front and its back


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: mp.Actor("fox.glb"), TypeError, "expected a Model"),
        (lambda: mp.Actor(BLOCK, "Walk"), TypeError, r"model.clips\[name\]"),
        (lambda: mp.Actor(BLOCK, mp.samples.swim()), ValueError, "rig"),
        (lambda: mp.Actor(BLOCK, BLOCK.rest[None]), ValueError, "single pose"),
        (lambda: mp.Actor(BLOCK, offset=(1, 2)), ValueError, "offset"),
        (lambda: mp.Actor(BLOCK, color="reddish"), ValueError, "color must be"),
        (lambda: mp.Actor(BLOCK, opacity=50), ValueError, "opacity must be from 0 to 1"),
        (lambda: mp.Actor(BLOCK, label=3), TypeError, "label"),
        (lambda: mp.Stage([]), ValueError, "at least one"),
        (lambda: mp.Stage([BLOCK]), TypeError, "expected an Actor"),
        (lambda: mp.Stage(iter(lambda: block(0, None), None)), mp.LimitError, "1,000"),
        (lambda: mp.Stage([block(0, None)]).record("a.mp4"), ValueError, "no actor has a clip"),
        (lambda: mp.export(mp.Stage([block(0, None)]), "a.obj"), ValueError, "can't export a stage"),
        (lambda: mp.export(mp.Stage([block(0, None)]), "a.glb", clips=[]), ValueError, "don't apply"),
    ],
)
def test_mistakes_are_named(tmp_path, monkeypatch, make, error, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=words):
        make()
    assert not list(tmp_path.iterdir())
