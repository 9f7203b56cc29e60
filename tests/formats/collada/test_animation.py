import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline

import morphpose as mp
from morphpose._formats.common.budget import LIMITS
from tests.formats.collada.builder import SHOWN, animation, document, geometry, load, morph, words
from tests.formats.gltf.builder import TRIANGLE, matrix_of, moved

STACK = """<translate sid="place">1 2 3</translate><rotate sid="turn">0 0 1 0</rotate>
    <scale sid="size">1 1 1</scale>"""
MATRIX = f'<matrix sid="m">{words(np.eye(4))}</matrix>'


def animated(folder, *animations, stack=STACK):
    return load(folder, document(geometry(), *animations, node=stack + SHOWN))


def shape_at(model, times):
    return model.vertices(model.clips["animation"](times))


def slide(folder, at, *keys, **options):
    """The values of a curve, read back from the translation that it drives."""
    model = animated(folder, animation("body/place.X", *keys, **options))
    return model.clips["animation"](at).translation[:, 0, 0]


def clips(*entries):
    body = "".join(
        f'<animation_clip {attributes}><instance_animation url="#{name}"/></animation_clip>'
        for attributes, name in entries
    )
    return f"<library_animation_clips>{body}</library_animation_clips>"


@pytest.mark.parametrize(
    ("target", "values", "expected"),
    [
        ("place", [(0, 0, 0), (2, 4, 8)], (1, 2, 4)),
        ("place.Y", [0, 10], (1, 5, 3)),
        ("place(2)", [0, 10], (1, 2, 5)),
    ],
)
def test_a_channel_drives_a_transform_or_one_of_its_values(tmp_path, target, values, expected):
    model = animated(tmp_path, animation(f"body/{target}", [2, 4], values))
    clip = model.clips["animation"]
    assert (clip.start, clip.end) == (2, 4)
    assert_allclose(shape_at(model, 3), TRIANGLE + expected, atol=1e-6)


def test_an_angle_makes_whole_turns_between_two_keys(tmp_path):
    times = np.linspace(0, 1, 23)
    tips = shape_at(animated(tmp_path, animation("body/turn.ANGLE", [0, 1], [0, 720])), times)[:, 1]
    assert_allclose(tips[:, 0] + 1j * tips[:, 1], 1 + 2j + np.exp(4j * np.pi * times), atol=1e-5)


def test_a_turn_about_a_pivot_follows_its_arc(tmp_path):
    stack, times = f"{STACK}<translate>10 0 0</translate>", np.linspace(0, 1, 23)
    origins = shape_at(animated(tmp_path, animation("body/turn.ANGLE", [0, 1], [0, 90]), stack=stack), times)[
        :, 0
    ]
    assert_allclose(origins[:, 0] + 1j * origins[:, 1], 1 + 2j + 10 * 1j**times, atol=3e-3)


def test_ordinary_turns_do_not_count_towards_the_limit_on_spins(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "samples_of_spins", 0)
    keys, stack = np.arange(10), f"{STACK}<translate>10 0 0</translate>"
    model = animated(tmp_path, animation("body/turn.ANGLE", keys, 270 * keys), stack=stack)
    x, y, _ = shape_at(model, 8.5)[0]
    assert_allclose(x + 1j * y, 1 + 2j + 10 * np.exp(1.5j * np.pi * 8.5), atol=3e-3)


def test_a_scale_passes_through_zero_without_turning(tmp_path):
    clip = animated(tmp_path, animation("body/size.Y", [0, 1], [1, -1])).clips["animation"]
    poses = clip([0.25, 0.5, 1])
    assert_allclose(poses.scale[:, 0], [(1, 0.5, 1), (1, 0, 1), (1, -1, 1)], atol=1e-9)
    assert_allclose(poses.rotation[:, 0], [(0, 0, 0, 1)] * 3, atol=1e-9)


def test_matrix_keys_are_exact_and_turn_without_shrinking(tmp_path, rng):
    keys = [matrix_of(rng.normal(size=3), rng.normal(size=4), (2, -2, 2)) for _ in range(4)]
    model = animated(
        tmp_path, animation("body/m", range(4), keys), stack=f'<matrix sid="m">{words(keys[0])}</matrix>'
    )
    assert_allclose(shape_at(model, range(4)), [moved(key, TRIANGLE) for key in keys], atol=1e-5)
    assert_allclose(np.linalg.det(model.transforms(model.clips["animation"]([0.5, 1.5, 2.5]))), -8)
    assert_allclose(abs(model.clips["animation"]([0.5, 1.5, 2.5]).scale), 2)


def test_one_entry_of_a_matrix_is_named_by_its_column_and_the_bottom_row_is_fixed(tmp_path):
    channels = animation("body/m(3)(1)", [0, 1], [0, 8]), animation("body/m(3)(3)", [0], [0], name="corner")
    assert_allclose(shape_at(animated(tmp_path, *channels, stack=MATRIX), 0.5)[0], (0, 4, 0))


def test_steps_and_lines_in_one_curve(tmp_path):
    values = slide(tmp_path, [-1, 0.99, 1, 1.5, 2, 9], [0, 1, 2, 3], [0, 4, 8, 2], "STEP LINEAR STEP STEP")
    assert_allclose(values, [0, 0, 4, 6, 8, 2], atol=1e-9)


def test_a_repeated_time_is_a_jump(tmp_path):
    assert_allclose(slide(tmp_path, [0.5, 1, 1.5], [0, 1, 1, 2], [0, 1, 5, 7]), [0.5, 5, 6], atol=1e-3)


def test_bezier_handles_have_a_time_and_a_value(tmp_path):
    points, s = np.array([(1, 0), (2.6, 9), (2.9, -3), (3, 2)]), np.linspace(0, 1, 41)[:, None]
    curve = np.hstack([(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s**2 * (1 - s), s**3]) @ points
    handles = {"OUT_TANGENT": points[[1, 3]], "IN_TANGENT": points[[0, 2]]}
    assert_allclose(
        slide(tmp_path, curve[:, 0], [1, 3], [0, 2], "BEZIER BEZIER", **handles), curve[:, 1], atol=2e-3
    )


@pytest.mark.parametrize(
    ("kind", "leaving", "arriving"), [("HERMITE", [6, 0], [0, -3]), ("BEZIER", [2, 0], [0, 3])]
)
def test_tangents_of_the_value_alone(tmp_path, kind, leaving, arriving):
    at = np.linspace(1, 3, 17)
    values = slide(tmp_path, at, [1, 3], [0, 2], f"{kind} {kind}", OUT_TANGENT=leaving, IN_TANGENT=arriving)
    assert_allclose(values, CubicHermiteSpline([1, 3], [0, 2], [3, -1.5])(at), atol=1e-3)


@pytest.mark.parametrize("curve", ["BEZIER", "HERMITE", "CARDINAL"])
def test_a_curve_with_no_tangents_is_straight(tmp_path, curve):
    with pytest.warns(
        mp.MorphposeWarning, match=f"{curve} animation that has no tangents is played as LINEAR"
    ):
        assert_allclose(slide(tmp_path, [0.25], [0, 1], [0, 4], f"{curve} {curve}"), 1)


@pytest.mark.parametrize(
    ("target", "values"),
    [
        ("m-weights(1)", [0, 1]),
        ("m-weights-array(1)", [0, 1]),
        ("body/m-weights(1)", [0, 1]),
        ("m/amounts(1)", [0, 1]),
        ("m-weights", [(0.25, 0), (0.25, 1)]),
    ],
)
def test_ways_to_address_morph_weights(tmp_path, target, values):
    shapes = morph("m", "base", {"a": 0.25, "b": 0}).replace('id="m-weights"', 'id="m-weights" sid="amounts"')
    libraries = geometry(), geometry("a"), geometry("b"), shapes, animation(target, [0, 2], values)
    model = load(tmp_path, document(*libraries, node='<instance_controller url="#m"/>' * 2))
    assert model.clips["animation"](1).morphs.tolist() == [0.25, 0.5] * 2


def test_a_channel_moves_every_instance_of_its_node(tmp_path):
    library = f'<library_nodes><node id="leg">{STACK}{SHOWN}</node></library_nodes>'
    legs = '<instance_node url="#leg"/>' * 2
    model = load(tmp_path, document(geometry(), library, animation("leg/place.Z", [0], [7]), node=legs))
    assert shape_at(model, 0)[:, 2].tolist() == [7] * 6


def test_clips_have_their_own_channels_and_keep_the_files_times(tmp_path):
    moves = (
        animation("body/place.X", [0, 4], [0, 4], name="x"),
        animation("body/place.X", [1, 2], [5, 6], name="y"),
    )
    model = animated(tmp_path, *moves, clips(('id="late" start="2" end="3"', "x"), ('name="all"', "y")))
    facts = {name: (c.start, c.end, c(c.end).translation[0, 0]) for name, c in model.clips.items()}
    assert list(facts.items()) == [("late", (2, 3, 3)), ("all", (0, 2, 6))]


@pytest.mark.parametrize("kinds", ["LINEAR", "STEP", "STEP LINEAR LINEAR", "HERMITE"])
@pytest.mark.parametrize("behavior", ["CYCLE", "CYCLE_RELATIVE", "OSCILLATE", "GRADIENT"])
def test_a_curve_goes_on_beyond_its_keys(tmp_path, rng, behavior, kinds):
    tangents = {"IN_TANGENT": [1, 2, -3], "OUT_TANGENT": [2, 1, 0]} if kinds == "HERMITE" else {}
    keys = [1, 1.5, 3], [2, 6, 3], kinds
    curve = animation("body/place.X", *keys, **tangents).replace(
        "<sampler", f'<sampler pre_behavior="{behavior}" post_behavior="{behavior}"'
    )
    at = rng.uniform(-5.5, 8.5, 80)
    clip = animated(tmp_path, curve, clips(('name="long" start="-5.5" end="8.5"', "move"))).clips["long"]

    def within(times):
        return slide(tmp_path, times, *keys, **tangents)

    laps, phases = np.divmod(at - 1, 2)
    slopes = {"LINEAR": (8, -2), "STEP": (0, 0), "STEP LINEAR LINEAR": (0, -2), "HERMITE": (4, -2)}[kinds]
    expected = {
        "CYCLE": within(1 + phases),
        "CYCLE_RELATIVE": within(1 + phases) + laps,
        "OSCILLATE": within(np.where(laps % 2, 3 - phases, 1 + phases)),
        "GRADIENT": within(at.clip(1, 3)) + (at - at.clip(1, 3)) * np.where(at < 1, *slopes),
    }
    assert_allclose(clip(at).translation[:, 0, 0], expected[behavior], atol=5e-3)


def test_mayas_cycle_lasts_as_long_as_the_other_channels_but_not_for_ever(tmp_path):
    cycle = animation("body/place.X", [0, 1], [0, 2]).replace(
        "</source>", '<technique profile="MAYA"><post_infinity>CYCLE</post_infinity></technique></source>', 1
    )
    model = animated(tmp_path, cycle, animation("body/place.Y", [0, 4], [0, 1], name="y"))
    assert model.clips["animation"](3.25).translation[0, 0] == pytest.approx(0.5)
    with pytest.raises(mp.LimitError, match="animation values"):
        animated(tmp_path, cycle, animation("body/place.Y", [0, 1e9], [0, 1], name="y"))


def test_of_two_channels_with_one_target_the_last_counts(tmp_path):
    first, again = (animation("body/place.X", [0], [5], name=name) for name in "ab")
    assert shape_at(animated(tmp_path, first, again), 0)[0, 0] == 5
    with pytest.warns(mp.MorphposeWarning, match="all but the last .* 'body/place.X'"):
        assert shape_at(animated(tmp_path, first, animation("body/place.X", [0], [6])), 0)[0, 0] == 6


@pytest.mark.parametrize(
    ("library", "message"),
    [
        (animation("body/visibility", [0], [1]), "were left out: 'body/visibility'"),
        (animation("body/place.X", [0, 1], [0, 1], "BSPLINE BSPLINE"), "BSPLINE .* played as LINEAR"),
        (animation("body/m(1)(0)", [0], [1]), "shears in the animation of nodes were left out: 'body'"),
        (animation("body/size.X", [0], [1]).replace("<sampler", '<sampler post_behavior="SPIN"'), "SPIN"),
        (
            animation("body/size.X", [0], [1])
            + animation("body/size.Y", [0], [1], name="y")
            + clips(("", "y")),
            "belong to no clip were left out: 'move'",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_left_out_is_named(tmp_path, library, message):
    with pytest.warns(mp.MorphposeWarning, match=message):
        animated(tmp_path, library, stack=STACK + MATRIX)
