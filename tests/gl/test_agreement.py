"""OpenGL draws what the CPU renderer draws."""

from functools import partialmethod
from types import SimpleNamespace

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.shapes import BACKGROUND
from morphpose._rendering.framing import frame
from morphpose._rendering.gl_painter import Painter
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import SHADINGS
from morphpose._viewer.cpu_painter import CpuPainter
from tests.formats.facts import DATA
from tests.formats.fbx.test_meshes import with_in_betweens
from tests.formats.test_corpus import cases, is_image
from tests.gl.pictures import SIZE, agreement, decibels
from tests.rendering.scenes import FRONT, HALVES, SQUARE, cloudy, crowd, floor, lighting_cases, made_of, soup
from tests.rendering.test_pixels import premultiplied
from tests.video.videos import decoded
from tests.web.spaces import bendy

pytestmark = pytest.mark.usefixtures("opengl")


def posed(model, rng):
    """Part of the way through its first clip, with every joint turned and every morph in use."""
    clip = next(iter(model.clips.values()), None)
    pose = clip(clip.start + 0.37 * clip.duration) if clip else model.rest
    turns = rng.normal(0, 0.08, pose.rotation.shape)
    return pose.replace(rotation=pose.rotation + turns, morphs=rng.uniform(-0.3, 1, pose.morphs.shape))


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(("name", "_"), cases("expected.json", lambda name: not is_image(name)))
def test_on_the_corpus(corpus, name, _, rng):
    model = mp.load(corpus / name)
    pose = posed(model, rng)
    figures = {shading: agreement(model, pose, shading=shading, background="tan") for shading in SHADINGS}
    print(*(f"{figure:.1f} dB {shading} {name}" for shading, figure in figures.items()), sep="\n")
    assert min(figures.values()) >= 35


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("sample", ["character", "fish", "pyramid"])
def test_on_the_samples(sample, shading, antialias, rng):
    model = getattr(mp.samples, sample)()
    assert agreement(model, posed(model, rng), shading=shading, antialias=antialias) > 45


@pytest.mark.parametrize("shading", SHADINGS)
def test_on_crossing_one_sided_and_mirrored_triangles(rng, shading):
    assert agreement(soup(rng), shading=shading) > 45


@pytest.mark.parametrize("case", lighting_cases())
@pytest.mark.parametrize("shading", SHADINGS)
def test_on_emission(rng, shading, case):
    assert agreement(made_of(soup(rng), **lighting_cases()[case]), shading=shading) > 45


@pytest.mark.parametrize("shading", SHADINGS)
def test_cut_outs_differ_only_where_rounding_crosses_the_cutoff(rng, shading):
    model = soup(rng, alpha_modes=("cutout",))
    cpu, gl = (mp.render(model, size=SIZE, shading=shading, backend=name) for name in ("cpu", "gl"))
    differing = (abs(cpu.astype(int) - gl) > 8).any(axis=-1)
    assert differing.sum() < 0.02 * (cpu < 255).any(axis=-1).sum()


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("skinned", [False, True], ids=["rigid parts", "a smooth skin"])
def test_on_the_highlight_of_a_selected_node(monkeypatch, shading, skinned):
    model = bendy() if skinned else mp.samples.character()
    node = 1 if skinned else model.rig.index("head")
    scene, view = Scene.of(model), frame(model, None, SIZE[0] / SIZE[1])
    shown = SimpleNamespace(scene=scene, ground=None, pose=model.rest, view=view, shading=shading, field=None)
    plain, cpu = (
        CpuPainter().draw(SimpleNamespace(**vars(shown), highlight=each), SIZE, antialias=True)
        for each in (-1, node)
    )
    monkeypatch.setattr(Painter, "draw", partialmethod(Painter.draw, highlight=node))
    gl = mp.render(model, size=SIZE, shading=shading, background=BACKGROUND, backend="gl")
    assert decibels(cpu, plain) < 35
    assert decibels(cpu, gl) > 45


@pytest.mark.parametrize("azimuth", [20, 200])
def test_panes_of_glass_are_blended_from_far_to_near(azimuth, rng):
    panes = np.vstack([SQUARE + np.array([0, 0, depth]) for depth in (0, 2, -2)])
    colors = np.repeat([(1, 0, 0, 0.6), (0, 1, 0, 0.6), (0, 0, 1, 0.6)], 4, axis=0)
    faces = np.vstack([HALVES + first for first in (0, 4, 8)])
    glass = made_of(mp.Model.from_arrays(panes, faces, colors=colors), alpha_mode="blend")
    assert agreement(glass, camera=mp.Camera(azimuth, 5)) > 45


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
@pytest.mark.parametrize("nearest", [False, True])
def test_on_a_floor_from_behind_the_eye_to_the_horizon(rng, wrap, nearest):
    assert agreement(floor(cloudy(rng, 16, 24), wrap=(wrap, "repeat"), nearest=nearest), camera=FRONT) > 40


@pytest.mark.parametrize("scale", [1e-9, 1e9])
@pytest.mark.parametrize("shading", ["flat", "cel"])
def test_at_any_scale(scale, shading):
    fish = mp.samples.fish()
    assert agreement(mp.Model.from_arrays(scale * fish.vertices(), fish.faces), shading=shading) > 45


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (33, 17)])
@pytest.mark.parametrize("background", ["transparent", "#2060c080", "black"])
def test_backgrounds_and_odd_sizes(size, background):
    options = {"size": size, "background": background, "shading": "unlit"}
    model = mp.Model.from_arrays(SQUARE, HALVES[:1], color=(250, 120, 10))
    cpu, gl = (mp.render(model, **options, camera=mp.Camera(20, 10), backend=name) for name in ("cpu", "gl"))
    np.testing.assert_allclose(premultiplied(gl), premultiplied(cpu), atol=2)


def test_a_model_with_no_faces_leaves_the_background():
    model = mp.Model.from_arrays(SQUARE, np.empty((0, 3), int))
    assert (mp.render(model, size=(8, 8), background="red", backend="gl") == (255, 0, 0, 255)).all()


def test_a_recording_has_the_frames_of_the_cpu_renderer(tmp_path):
    space, frames = mp.samples.dance(), {}
    for backend in ("cpu", "gl"):
        path = tmp_path / f"{backend}.mp4"
        mp.record(space.model, space.animate("dance"), path, fps=2, size=SIZE, overlay=True, backend=backend)
        frames[backend] = decoded(path)
    assert len(frames["gl"]) == 12
    assert min(map(decibels, frames["cpu"], frames["gl"])) > 35
    assert decibels(frames["gl"][0], frames["gl"][1]) < 25


def test_in_betweens_and_a_skeleton(tmp_path):
    curled, arm = with_in_betweens(tmp_path), mp.load(DATA / "arm.bvh")
    assert agreement(curled, curled.rest.morph(curl=0.3)) > 35
    assert agreement(arm, arm.clips["arm"](0.04)) > 35


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(
    "name",
    [
        "gltf/Fox.glb",
        "obj/spider.obj",
        "ase/fullbody.ase",
        "characters/gltf/Knight.glb",
        "characters/bvh/cmu_01_01.bvh",
    ],
)
@pytest.mark.parametrize("background", ["white", "#202430", "transparent"])
def test_on_the_ground_with_bones(corpus, name, background, rng):
    model = mp.load(corpus / name)
    assert agreement(model, posed(model, rng), ground=True, skeleton=True, background=background) > 45


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize(
    ("shading", "elevation"),
    [*((shading, 20) for shading in SHADINGS), *(("cel", side) for side in (0, 90, -30))],
)
def test_on_a_stage(rng, shading, antialias, elevation):
    options = {"size": SIZE, "shading": shading, "antialias": antialias, "camera": mp.Camera(40, elevation)}
    stage = crowd(rng)
    assert decibels(stage.render(0.5, **options), stage.render(0.5, backend="gl", **options)) >= 35
