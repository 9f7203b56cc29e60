"""An exported page in a real browser. `visit` fails any that logs an error or makes a request."""

from itertools import cycle

import numpy as np
import pytest

import morphpose as mp
from morphpose._editor.shapes import BACKGROUND
from morphpose._rendering.framing import frame
from morphpose._rendering.gpu import pose_numbers
from morphpose._spaces.easing import Easing
from morphpose._spaces.projection import PadProjection
from morphpose.schemes._catalog import NAMES
from tests.export.models import creature, wandering
from tests.formats.facts import DATA
from tests.formats.fbx.test_meshes import with_in_betweens
from tests.formats.test_cases import CASES
from tests.rendering.scenes import HALVES, SQUARE, lighting_cases
from tests.spaces.test_cycles import crouching
from tests.test_gait_job import gait
from tests.web import spaces
from tests.web.browsing import PHONE, decibels, drag, touch
from tests.web.spaces import bendy, bent, bumpy, random_space, space_showing
from tests.web.test_sampled_weights import as_users
from tests.web.unpacking import content_of

pytestmark = pytest.mark.unsanitized

LOSE = (
    "(window.loss = document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context'))"
)


def rendered(space, pose, like, shading="smooth"):
    size = like.shape[1::-1]
    return mp.render(
        space.model, pose, size=size, camera=space.camera, shading=shading, background=BACKGROUND
    )


def assert_shows(page, model, pose, tolerance):
    expected = pose_numbers(model._surface, pose)
    np.testing.assert_allclose(page.spied("pose")[: len(expected)], expected, atol=tolerance, rtol=tolerance)


def point_at(page, space, place):
    """Moves the pointer to the pixel nearest a place in the square, and returns the pad's point there."""
    pad, box = PadProjection(space.sites, space.takes.values()), page.stage.bounding_box()
    page.page.mouse.move(*(pixel := np.rint(page.pixel(place))))
    position = (2 * pixel / (box["width"], box["height"]) - 1) * (1, -1)
    return pad.from_square(Easing(pad.to_square(space.sites))(position).clip(-1, 1))


def picture_at(page, key):
    page.page.mouse.move(*page.marker(key))
    return page.picture()


def test_a_skinned_model_moves_under_the_pointer_and_matches_the_renderer(visit):
    model = bendy()
    space = space_showing(model, bent(model))
    page = visit(space)
    first, uploads = page.picture(), page.page.evaluate("spied.uploads")
    assert decibels(first, rendered(space, model.rest, first)) > 30
    assert decibels(picture_at(page, "shown"), first) < 25
    for shading in ("flat", "smooth", "cel", "unlit", "clay"):
        page.choose("Shading", shading)
        assert decibels(page.picture(), rendered(space, bent(model), first, shading)) > 30, shading
    assert page.page.evaluate("spied.uploads") == uploads


def test_cel_ink_outlines_a_face_at_a_grazing_angle_and_does_not_fill_it(visit):
    model = mp.Model.from_arrays(SQUARE[:, [0, 2, 1]], HALVES, color=(255, 160, 40))
    space = space_showing(model, model.rest)
    space.camera = mp.Camera(10, 4, 4, (0, 0, 0))
    page = visit(space)
    page.choose("Shading", "cel")
    picture = page.picture()
    expected = rendered(space, model.rest, picture, "cel")
    inked, wanted = ((each[..., :3].max(axis=-1) < 100).sum() for each in (picture, expected))
    assert inked == pytest.approx(wanted, rel=0.1)
    assert decibels(picture, expected) > 30


@pytest.mark.parametrize(
    "amounts", [np.linspace(0.5, 1, 30), [1] * 8 + [-1]], ids=["30 targets", "9, one at -1"]
)
def test_every_target_counts(visit, amounts):
    model = bumpy(len(amounts))
    space = space_showing(model, model.rest.replace(morphs=amounts))
    picture = picture_at(visit(space), "shown")
    match = decibels(picture, rendered(space, space.poses[1], picture))
    assert match > 30
    for morph in range(len(amounts)):
        assert decibels(picture, rendered(space, space.poses[1].morph({morph: 0}), picture)) < match - 1, (
            morph
        )


@pytest.mark.parametrize(
    "changes",
    [{"alpha_mode": "blend"}, {"two_sided": False, "alpha_mode": "opaque"}, *lighting_cases().values()],
    ids=["blended", "one-sided", *lighting_cases()],
)
def test_materials_of_a_mirrored_model(visit, changes):
    model = spaces.with_materials(bendy(alpha=150), **changes)
    space = space_showing(model, bent(model).replace(scale=[(-1, 1, 1), (1, 1, 1), (1, 1, 1)]))
    picture = picture_at(visit(space), "shown")
    assert decibels(picture, rendered(space, space.poses[1], picture)) > 35


def test_the_sample_is_small_and_plays_its_take(visit, tmp_path):
    space = mp.samples.dance()
    space.camera = mp.Camera(azimuth=20, elevation=10, distance=260, target=(0, 0, 55))
    page = visit(space)
    assert (tmp_path / "page.html").stat().st_size < 1_000_000
    page.page.get_by_label("Play").click()
    assert (page.spied("pose") != page.spied("pose")).any()
    page.slide("Time", 5.3)
    picture = page.picture()
    assert decibels(picture, rendered(space, space.animate("dance")(5.3), picture)) > 30


@pytest.mark.parametrize("name", ["Fox.glb", "RobotExpressive.glb", "skin_on_morph.dae"])
@pytest.mark.filterwarnings("ignore:.*were renormalised")
def test_real_files_match_the_renderer(visit, corpus, name):
    space = mp.PoseSpace(mp.load(next(corpus.glob(f"*/{name}"))))
    clip = next(iter(space.model.clips.values()), mp.Clip.from_keys([space.model.rest] * 2, [0, 1]))
    pose = clip(clip.start + 0.5)
    space.camera = frame(space.model, None, 1, pose).camera
    page = visit(space, clips=[clip])
    page.slide("Time", 0.5)
    picture = page.picture()
    assert decibels(picture, rendered(space, pose, picture)) > 30


def chordal(quaternions, weights):
    signs = np.sign((quaternions * quaternions[0]).sum(axis=2, keepdims=True))
    return np.einsum("nk,kji->nji", weights**3, signs * quaternions)


@pytest.mark.parametrize(
    ("scheme", "rotation", "dimensions", "tolerance"),
    [
        *((name, rotation, 2, 1e-6) for name, rotation in zip(NAMES, cycle(["matrix", "nlerp", "geodesic"]))),
        ("inverse-square", "nlerp", 1, 1e-6),
        ("heightfield", "matrix", 4, 1e-6),
        (spaces.scipy_rbf, "geodesic", 2, 0.03),
        (spaces.scipy_rbf, "matrix", 3, 0.03),
        ("barycentric", chordal, 2, 0.03),
        (spaces.unnormalised, "matrix", 2, 0.03),
    ],
)
def test_blends_as_python_does(visit, rng, scheme, rotation, dimensions, tolerance):
    space = random_space(rng, scheme, rotation, keys=5, dimensions=dimensions)
    page = visit(space)
    markers = np.array([page.marker(name) for name in space.names])
    for marker, site in zip(markers, space.sites, strict=True):
        page.page.mouse.move(*marker.round())
        assert_shows(page, space.model, space(site), min(tolerance, 1e-5))
    for place in rng.uniform(-0.99, 0.99, (6, 2)):
        if np.hypot(*(markers - page.pixel(place)).T).min() > 14:
            assert_shows(page, space.model, space(point_at(page, space, place)), tolerance)


@pytest.mark.parametrize(("scheme", "tolerance"), [("barycentric", 2e-5), ("heightfield", 0.1)])
def test_hundreds_of_keys(visit, rng, scheme, tolerance):
    dance = mp.samples.dance()
    space = mp.PoseSpace(dance.model, scheme)
    for point in rng.uniform(-1, 1, (400, 2)):
        space.add(point, dance(point))
    space.takes["across"] = mp.Take([(-0.8, 0.1), (0.7, -0.5)], [0, 2])
    page = visit(space)
    page.choose("Motion", "across")
    for seconds in (0.3, 1.1, 1.7):
        page.slide("Time", seconds)
        assert_shows(page, space.model, space.animate("across")(seconds), tolerance)


def test_clips_play_pause_and_seek(visit, rng):
    model = creature(rng)
    clips = {easing: wandering(rng, model, (1, 1.7, 2.5), easing) for easing in ("linear", "smooth", "step")}
    page = visit(model, clips={**clips, "still": mp.Clip.from_keys([model.rest.morph(all=1)], [0])})
    assert (page.spied("pose") != page.spied("pose")).any()
    page.page.keyboard.press("Space")
    assert (page.spied("pose") == page.spied("pose")).all()
    for name, clip in clips.items():
        page.choose("Motion", name)
        for seconds in (0, 0.3, 1.1, 1.5):
            page.slide("Time", seconds)
            assert_shows(page, model, clip(1 + seconds), 0.01 if name == "smooth" else 1e-4)
    page.choose("Motion", "still")
    assert_shows(page, model, model.rest.morph(all=1), 1e-5)
    page.choose("Motion", "At rest")
    assert_shows(page, model, model.rest, 1e-5)


def test_takes_that_the_pad_cannot_follow_are_baked(visit, rng):
    space = random_space(rng, as_users("inverse-square"))
    near = mp.Take(space.sites[:3], times=[5, 6, 7])
    clips = {
        "far": space.animate(mp.Take([(0, 0), (40, 0)], rate=0.5)),
        "before an edit": space.animate(near),
    }
    space.remove(1)
    clips["near"] = space.animate(near)
    page = visit(space, clips=clips)
    for name, clip in clips.items():
        page.choose("Motion", name)
        for seconds in (1, 2.3):
            page.slide("Time", seconds)
            assert_shows(page, space.model, clip(clip.start + seconds), 0.02)
        assert page.page.locator(".cursor").is_visible() == (name == "near")


def test_a_slider_holds_its_morph_until_reset(visit):
    model = bumpy(3)
    space = space_showing(model, model.rest.replace(morphs=[0.5, 0.25, 1]))
    page = visit(space)
    page.slide(model.rig.morph_names[0], -1)
    page.page.mouse.move(*page.marker("shown"))
    assert_shows(page, model, space.poses[1].morph({0: -1}), 1e-6)
    assert page.page.locator(".amount").all_inner_texts() == ["-1.00", "0.25", "1.00"]
    page.page.get_by_text("Reset").dispatch_event("click")
    assert_shows(page, model, space.poses[1], 1e-6)


def test_the_mouse_orbits_zooms_and_pans(visit):
    model = bendy()
    space = space_showing(model, model.rest)
    page = visit(space)
    first = page.spied("view")
    drag(page.page, (100, 100), (200, 150))
    page.page.mouse.wheel(0, -200)
    page.page.wait_for_function("Math.abs(Math.hypot(...spied.view.slice(0, 3)) - 1 / 7) > 0.01")
    space.camera = mp.Camera(25 - 40, 15 + 20, 7 / 1.12**2, (0, 0, 0))
    picture = page.picture()
    assert decibels(picture, rendered(space, model.rest, picture)) > 30

    page.page.keyboard.down("Shift")
    drag(page.page, (100, 100), (160, 100))
    x, y, z = page.spied("view").reshape(4, 4)[:3, 3]  # where the old target is
    pixels = page.stage.bounding_box()["height"] / 2 / np.tan(np.radians(15))
    assert (x / -z * pixels, y) == pytest.approx((60, 0))
    page.page.mouse.dblclick(50, 50)
    if page.page.context.browser.browser_type.name == "firefox":  # its driver sends two single clicks
        page.stage.dispatch_event("dblclick")
    assert (page.spied("view") == first).all()


@pytest.mark.emulated
def test_on_a_phone_one_finger_blends_and_two_orbit_and_zoom(visit):
    model = bumpy(12)
    space = space_showing(model, model.rest.replace(morphs=np.ones(12)), camera=None)
    page = visit(space, device=PHONE)
    assert page.page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.stage.bounding_box()["height"] > 320
    first = page.spied("view").reshape(4, 4)

    touch(page.page, [(180, 200)], [(200, 180)], [page.marker("shown")])
    assert_shows(page, model, space.poses[1], 1e-6)
    assert (page.spied("view") == first.ravel()).all()
    figure = (page.picture() != page.picture()[0, 0]).any(axis=2)
    assert figure.mean() > 0.2
    assert not figure[[0, -2]].any() | figure[:, [0, -1]].any()

    touch(page.page, [(100, 200)], [(100, 200), (160, 200)], [(140, 200), (260, 200)])
    assert_shows(page, model, space.poses[1], 1e-6)
    right, before = page.spied("view")[:3], first[0, :3]
    assert np.linalg.norm(right) / np.linalg.norm(before) == pytest.approx(2, rel=0.05)
    assert np.degrees(
        np.arccos(right @ before / np.linalg.norm(right) / np.linalg.norm(before))
    ) == pytest.approx(28)

    touch(page.page, [page.marker("rest")])
    assert_shows(page, model, model.rest, 1e-6)


def test_names_stay_text(visit, tmp_path):
    names = [
        f"</script><b id=made>{what}</b><!-- $title ${{x}} 猫\u2028" for what in ("morph", "key", "take")
    ]
    vertices, faces, _ = spaces.sphere(4)
    space = mp.PoseSpace(
        mp.Model.from_arrays(vertices, faces, targets={names[0]: 2 * vertices, "\udc80": vertices})
    )
    space.add((0, 0), space.model.rest, name=names[1])
    space.takes[names[2]] = mp.Take([(0, 0), (0.1, 0)])
    page = visit(space, name="<b id=made>&amp; $script").page
    assert page.title() == "<b id=made>&amp; $script"
    assert all(name in page.text_content("body") for name in names)
    assert page.locator("#made").count() == 0


@pytest.mark.parametrize("revival", ["by the browser", "by a click"])
def test_survives_a_lost_context(visit, revival):
    model = bendy()
    page = visit(space_showing(model, bent(model)))
    before = picture_at(page, "shown")
    picture_at(page, "rest")
    page.page.evaluate(f"{LOSE}.loseContext()")
    page.page.get_by_text("graphics context").wait_for()
    page.page.mouse.move(*page.marker("shown"))
    if revival == "by a click":
        page.page.mouse.click(*page.marker("shown"))
    else:
        page.page.evaluate("loss.restoreContext()")
    page.page.get_by_text("graphics context").wait_for(state="hidden")
    page.page.wait_for_selector("canvas[aria-busy=false]")
    assert (page.picture() == before).all()


def test_says_so_without_webgl_2(visit):
    page = visit(bendy(), script="HTMLCanvasElement.prototype.getContext = () => null;").page
    page.mouse.click(100, 100)
    assert "needs WebGL 2" in page.get_by_role("alert").inner_text()


def test_a_texture_too_large_for_the_device_is_reduced(visit):
    model = bendy()
    space = space_showing(model, model.rest)
    script = """
        const {getParameter, texImage2D} = gl;
        gl.getParameter = function (name) {
          return name === this.MAX_TEXTURE_SIZE ? 16 : getParameter.call(this, name);
        };
        gl.texImage2D = function (...a) {
          if (a[5]?.width > 16) console.error("too wide");
          texImage2D.apply(this, a);
        };
    """
    picture = visit(space, script=script).picture()
    assert decibels(picture, rendered(space, model.rest, picture)) > 30


def test_a_model_with_nothing_to_draw(visit):
    page = visit(mp.PoseSpace(mp.Model.from_arrays(np.zeros((1, 3)), np.zeros((0, 3), int))))
    assert len(np.unique(page.picture().reshape(-1, 3), axis=0)) == 1


def test_in_betweens_and_a_skeleton_play(visit, tmp_path):
    model = with_in_betweens(tmp_path)
    page = visit(model)
    page.choose("Motion", "At rest")
    for amount in (-0.8, 0.1, 0.6, 1.4):
        page.slide("curl", amount)
        assert_shows(page, model, model.rest.morph(curl=amount), 1e-6)
    arm = mp.load(DATA / "arm.bvh")
    space = space_showing(arm, arm.clips["arm"](0.04))
    picture = picture_at(visit(space, clips=[], name="arm"), "shown")
    assert decibels(picture, rendered(space, space.poses[1], picture)) > 30
    assert decibels(picture, rendered(space, arm.rest, picture)) < 40


def test_one_slider_moves_every_mesh_that_has_its_name(visit):
    model = mp.load(CASES / "shared_target_name.glb")
    page = visit(model)
    page.slide("jawOpen", 0.5)
    assert_shows(page, model, model.rest.replace(morphs=[0.5, 0.5]), 1e-6)
    assert page.page.locator("input[aria-label^=jaw]").count() == 1


def test_pins_hold_on_the_page(visit, rng):
    space, space.pins = crouching()
    page = visit(space)
    for place in rng.uniform(-0.55, 0.55, (5, 2)):
        assert_shows(page, space.model, space(point_at(page, space, place)), 1e-6)


@pytest.mark.parametrize(("rotation", "pins"), [("matrix", False), ("geodesic", True), ("nlerp", True)])
def test_takes_over_clips_are_exact_with_their_passes_and_travel(visit, tmp_path, rotation, pins):
    space = gait()
    space.rotation, space.pins, trip = rotation, space.pins if pins else (), space.takes["trip"]
    space.takes["walk"] = mp.Take(trip.points, trip.times, travels=True).layer(trip.retime(3), "left_arm")
    page = visit(space)
    assert all("passes" in motion for motion in content_of(tmp_path / "page.html")["motions"][:2])
    for name in space.takes:
        page.choose("Motion", name)
        for seconds in (0.3, 0.9, 1.45, 2.2):
            page.slide("Time", seconds)
            assert_shows(page, space.model, space.animate(name)(seconds), 1e-6)


def test_a_gait_walks_under_the_pointer(visit):
    page = visit(gait(), device={"viewport": {"width": 320, "height": 300}})
    for key, walks in (("walk", True), ("idle", False)):
        page.page.mouse.move(*page.marker(key))
        start = page.page.evaluate("performance.now()")
        page.page.wait_for_function(f"performance.now() > {start} + 1500")
        floors = [page.picture()[-40:, :90].astype(int) for _ in range(3)]
        assert (np.ptp(floors, axis=0).max() > 3) == walks


def test_a_users_rotation_method_over_clips_is_baked_in_takes(visit):
    space = gait()
    space.rotation = chordal
    with pytest.warns(mp.MorphposeWarning, match="can't run your method"):
        page = visit(space)
    page.choose("Motion", "trip")
    page.slide("Time", 0.6)
    assert_shows(page, space.model, space.animate("trip")(0.6), 0.1)
