"""FBX's curves and layers, against SciPy and ufbx."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.fbx.builder import AUTOMATIC, CONSTANT, CUBIC, LINEAR, TCB, TICKS, Fbx, Letter

# ufbx's Python binding may crash as it frees a scene, so it gets a process of its own, and frees nothing.
UFBX = """
import os, sys, numpy, ufbx
scene = ufbx.load_file(sys.argv[1])
(root, *nodes), (stack,) = scene.nodes, scene.anim_stacks
anim = stack.anim
rows = [[ufbx.evaluate_transform(anim, node, time) for node in nodes] for time in map(float, sys.argv[2:])]
numpy.save(sys.stdout.buffer, [[[*at.translation, *at.rotation, *at.scale] for at in row] for row in rows])
sys.stdout.flush()
os._exit(0)
"""


def assert_plays_as_in_ufbx(file, folder, times, form="as_binary"):
    (clip,) = file.load(folder, form).clips.values()
    command = [sys.executable, "-c", UFBX, folder / "model.fbx", *map(str, times)]
    with (folder / "ufbx.npy").open("wb") as output:
        subprocess.run(
            command, stdout=output, check=True, env=os.environ | {"LD_PRELOAD": ""}
        )  # no sanitizer
    translation, rotation, scale = np.split(np.load(folder / "ufbx.npy"), [3, 7], axis=-1)
    poses = clip(times)
    for found, expected in ((poses.translation, translation), (poses.scale, scale)):
        sizes = abs(expected).max(axis=(0, 2), keepdims=True).clip(1)
        assert_allclose(found / sizes, expected / sizes, atol=2e-3)
    assert_allclose(abs((poses.rotation * rotation).sum(axis=-1)), 1, atol=2e-6)


def uneven_times(rng, count):
    return np.cumsum(rng.uniform(0.1, 0.8, count))


def test_every_mixture_of_tangents(tmp_path, rng):
    automatic = [0x108 | extra for extra in (0, 0x1000, 0x2000, 0x3000, 0x4000, 0x6000)]
    file = Fbx()
    _, layer = file.stack("all")
    for node in range(150):
        flags, data = (
            rng.choice([CONSTANT, LINEAR, CUBIC, TCB, TCB, *automatic], 6),
            rng.uniform(-1, 1, (6, 4)),
        )
        data[np.isin(flags, automatic)] *= rng.choice([0, 100, 700])  # their biases
        values = rng.integers(-3, 4, 6)
        file.animate(
            layer, file.model(f"n{node}"), "Lcl Translation", uneven_times(rng, 6), flags, data, X=values
        )
    assert_plays_as_in_ufbx(file, tmp_path, rng.uniform(0.8, 3, 40))


@pytest.mark.parametrize("form", ["as_binary", "as_text"])
def test_every_extrapolation(tmp_path, rng, form):
    file = Fbx()
    _, layer = file.stack("all", LocalStart=-8 * TICKS, LocalStop=12 * TICKS)
    for node in range(100):
        count, flags = rng.integers(2, 5), rng.choice([CONSTANT, LINEAR, CUBIC, AUTOMATIC])
        data = rng.normal(size=(count, 4)) * (flags == CUBIC)
        times, values = uneven_times(rng, count), rng.normal(size=count)
        curve = file.animate(layer, file.model(f"n{node}"), "Lcl Translation", times, flags, data, X=values)
        for side in ("Pre", "Post"):
            letter, repeats = Letter(rng.choice(list("ACKMR"))), int(rng.choice([-1, -1, 0, 1, 2]))
            curve.add(f"{side}-Extrapolation", Type=letter, Repetition=repeats)
    assert_plays_as_in_ufbx(file, tmp_path, rng.uniform(-8, 12, 60), form)


def test_a_repeat_that_joins_up_has_no_jump_and_endless_ones_are_refused(tmp_path):
    def cycle(seconds):
        file = Fbx()
        _, layer = file.stack("bob", LocalStart=0, LocalStop=seconds * TICKS)
        curve = file.animate(layer, file.model("a"), "Lcl Translation", [0, 0.5, 1], Y=[0, 2, 0])
        curve.add("Post-Extrapolation", Type=Letter("R"))
        return file.load(tmp_path).clips["bob"]

    assert cycle(2)._sampler.tracks[0].times.tolist() == [0, 0.5, 1, 1.5, 2]
    with pytest.raises(mp.LimitError, match="between and beyond a clip's keys"):
        cycle(10**8)


@pytest.mark.parametrize("accumulation", [0, 1])
@pytest.mark.parametrize("mode", [0, 1, 2])
def test_layers_whose_weights_are_keyed(tmp_path, rng, mode, accumulation):
    file = Fbx()
    node, (stack, base) = file.model("a", RotationOrder=4, RotationActive=1), file.stack("both")
    modes = {
        "BlendMode": mode,
        "RotationAccumulationMode": accumulation,
        "ScaleAccumulationMode": accumulation,
    }
    upper = [file.object("AnimationLayer", "", "", stack).set(modes | {"Weight": 60.0}) for _ in range(2)]
    for layer in (base, *upper):
        for name, low, high in (("Translation", -2, 2), ("Rotation", -35, 35), ("Scaling", 0.5, 2)):
            axes = dict(zip("XYZ", rng.uniform(low, high, (3, 2)), strict=True))
            file.animate(layer, node, f"Lcl {name}", [0, 2], **axes)
    file.animate(upper[0], upper[0], "Weight", [0, 0.7, 2], Weight=[0, 100, 30])
    assert_plays_as_in_ufbx(file, tmp_path, np.linspace(0, 2, 30))


def heights(tmp_path, at, times, values, *arguments):
    file = Fbx()
    node = file.model("a")
    file.animate(file.stack("rise")[1], node, "Lcl Translation", times, *arguments, Y=values)
    return file.load(tmp_path).clips["rise"](at).translation[:, 0, 1]


def test_constant_keys_jump(tmp_path):
    at = [0, 0.999, 1, 1.001, 2, 3]
    assert heights(tmp_path, at, [0, 1, 2], [5, 6, 7], CONSTANT).tolist() == [5, 5, 6, 6, 7, 7]
    assert heights(tmp_path, at[1::2], [0, 1, 2], [5, 6, 7], CONSTANT | 0x100).tolist() == [6, 7, 7]


def test_cubic_keys_follow_their_slopes(tmp_path, rng):
    times, (values, slopes), at = [0, 0.5, 2, 3], rng.normal(size=(2, 4)), np.linspace(0, 3, 99)
    data = np.c_[slopes, np.roll(slopes, -1), np.zeros((4, 2))]
    assert_allclose(
        heights(tmp_path, at, times, values, CUBIC, data),
        CubicHermiteSpline(times, values, slopes)(at),
        atol=2e-3,
    )


def test_weighted_handles_bend_time(tmp_path):
    weights = np.uint32([8999 | 1000 << 16]).view(np.float32)[0]
    along = np.linspace(0, 1, 30)[:, None]
    at, expected = (3 * along * (1 - along) * ((1 - along) * (0.9, 0) + along * (0.9, 1)) + along**3).T
    assert_allclose(
        heights(tmp_path, at, [0, 1], [0, 1], CUBIC | 0x3000000, (0, 0, weights, 0)), expected, atol=2e-3
    )


def test_automatic_slopes_are_smooth_and_never_overshoot(tmp_path):
    at = np.linspace(0, 3, 61)
    expected = CubicHermiteSpline([0, 1, 2, 3], [0, 1, 3, 2], [0, 1.5, 0, 0])(at)
    assert_allclose(heights(tmp_path, at, [0, 1, 2, 3], [0, 1, 3, 2], AUTOMATIC), expected, atol=2e-3)


def test_a_spin_is_kept_but_a_flip_between_frames_is_not(tmp_path):
    file = Fbx()
    node = file.model("a")
    file.animate(file.stack("spin")[1], node, "Lcl Rotation", [0, 1], Z=[0, 720])
    file.animate(file.stack("baked")[1], node, "Lcl Rotation", [0, 1 / 30], Z=[179, -179])
    clips = file.load(tmp_path).clips
    poses = clips["spin"](0.3125), clips["baked"](1 / 60)
    turned = [Rotation.from_quat(pose.rotation[0].copy()).apply((1, 0, 0)) for pose in poses]
    assert_allclose(turned, [(-(0.5**0.5), -(0.5**0.5), 0), (-1, 0, 0)], atol=1e-6)


def test_each_stack_is_a_clip_over_its_own_span(tmp_path):
    file = Fbx()
    node = file.model("a")
    file.stack("Take 001")
    file.animate(
        file.stack("cut", LocalStart=TICKS, LocalStop=2 * TICKS)[1], node, "Lcl Translation", [0, 4], X=[0, 4]
    )
    file.animate(file.stack("whole")[1], node, "Lcl Translation", [3, 5], X=[0, 4])
    assert {name: (clip.start, clip.end) for name, clip in file.load(tmp_path).clips.items()} == {
        "cut": (1, 2),
        "whole": (3, 5),
    }


@pytest.mark.parametrize(
    ("properties", "x"), [({}, 14), ({"Weight": 50.0}, 9), ({"BlendMode": 1}, 10), ({"Mute": 1}, 4)]
)
def test_a_second_layer(tmp_path, properties, x):
    file = Fbx()
    node, (stack, base) = file.model("a"), file.stack("both")
    file.animate(base, node, "Lcl Translation", [0, 1], X=[0, 4])
    file.animate(
        file.object("AnimationLayer", "", "", stack).set(properties), node, "Lcl Translation", [0], X=[10]
    )
    assert_allclose(file.load(tmp_path).clips["both"](1).translation, [(x, 0, 0)])
