"""The headless context: choosing a device, having none, forks, threads and long use."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import morphpose as mp
from morphpose import _gl
from morphpose._rendering.gl_painter import Painter
from morphpose._rendering.scene import draw_list_of
from morphpose._rendering.settings import SHADINGS
from tests.rendering.scenes import HALVES, SQUARE

pytestmark = pytest.mark.usefixtures("opengl")

PRELUDE = """
import os, morphpose as mp
fish = mp.samples.fish()
def draw(size=(64, 48)):
    try:
        return f"drew {mp.render(fish, size=size, backend='gl').std() > 20}"
    except mp.GraphicsError as error:
        return str(error)
"""


def output_of(script, **variables):
    """Run a script in a new process with no display."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    result = subprocess.run(command, env=environment | variables, capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_when_the_first_device_fails_the_next_is_tried(tmp_path):
    real = subprocess.check_output(["cc", "-print-file-name=libEGL.so.1"], text=True).strip()
    source, library = Path(__file__).with_name("failing_device.c"), tmp_path / "libEGL.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    script = """
        print(draw())
        os.environ["MORPHPOSE_EGL_DEVICE"] = "0"
        print(draw())
    """
    by_itself, told_which = output_of(script, LD_LIBRARY_PATH=str(tmp_path), REAL_EGL=real)
    assert by_itself == "drew True"
    assert "device 0, a GPU: its driver doesn't start" in told_which


@pytest.mark.parametrize("choice", ["99", "-1", "fastest"])
def test_a_wrong_index_lists_the_devices(choice, monkeypatch):
    monkeypatch.setenv("MORPHPOSE_EGL_DEVICE", choice)
    with pytest.raises(mp.GraphicsError, match=r"devices are: 0, .*Mesa's software renderer"):
        mp.render(mp.samples.pyramid(), backend="gl")


def test_with_no_libegl_the_error_says_what_to_install_and_the_cpu_still_records(tmp_path):
    (tmp_path / "libEGL.so.1").touch()
    script = f"""
        print(draw())
        print(mp.record(fish, mp.samples.swim(), {str(tmp_path / "swim.mp4")!r}, fps=1, size=(64, 48)).name)
    """
    error, video = output_of(script, LD_LIBRARY_PATH=str(tmp_path))
    assert "apt install libegl1 libgl1-mesa-dri" in error
    assert video == "swim.mp4"


def test_with_no_driver_the_error_says_what_to_install():
    (error,) = output_of("print(draw())", __EGL_VENDOR_LIBRARY_FILENAMES="")
    assert "apt install libegl1 libgl1-mesa-dri" in error


@pytest.mark.unsanitized
def test_a_child_may_draw_only_if_it_was_forked_before_opengl_started():
    script = """
        def draw_in_a_child():
            if os.fork() == 0:
                print(draw())
                raise SystemExit
            assert os.wait()[1] == 0
        draw_in_a_child()
        draw()
        draw_in_a_child()
        print(draw())
    """
    before, after, parent = output_of(script)
    assert before == parent == "drew True"
    assert "forked after it had started" in after


def test_four_threads_each_get_their_own_pictures():
    space = mp.samples.dance()
    models = [space.model, mp.samples.fish(), space.model, mp.samples.pyramid()]

    def draw(job):
        poses = space.poses if models[job] is space.model else None
        options = {"size": (60 + job, 50), "shading": SHADINGS[job], "antialias": job < 2}
        return mp.render(models[job], poses, **options, backend="gl")

    alone = [draw(job) for job in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for together, expected in zip(pool.map(draw, [0, 1, 2, 3] * 4), alone * 4, strict=True):
            np.testing.assert_array_equal(together, expected)


@pytest.mark.unsanitized
@pytest.mark.slow
def test_memory_stays_flat_over_200_openings_and_closings():
    script = """
        for count in (20, 200):
            assert {draw((80, 60 + cycle % 2)) for cycle in range(count)} == {"drew True"}
            print(int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
    """
    warm, after = map(int, output_of(script))
    assert after - warm < 8e6  # leaking only the fish's vertices would cost twice this


def test_a_texture_past_the_drivers_limit_is_an_error_and_the_context_lives_on():
    painted = mp.Model.from_arrays(SQUARE, HALVES, uvs=SQUARE[:, :2], texture=np.zeros((1, 1), np.uint8))
    object.__setattr__(painted._asset.materials[0].texture, "pixels", np.zeros((1, 2**17, 4), np.uint8))
    with pytest.raises(mp.GraphicsError, match="131072 by 1 texels"):
        mp.render(painted, backend="gl")
    assert mp.render(mp.samples.pyramid(), size=(32, 32), backend="gl").std() > 0


def test_a_painter_refuses_to_work_without_its_own_context():
    def open_painter():
        return _gl.open_headless(len(_gl.egl_devices()) - 1), Painter(draw_list_of(mp.samples.pyramid()))

    with ThreadPoolExecutor(1) as home, ThreadPoolExecutor(1) as abroad:
        context, painter = home.submit(open_painter).result()
        with pytest.raises(mp.GraphicsError, match="no OpenGL context"):
            abroad.submit(painter.close).result()
        _other = abroad.submit(open_painter).result()
        with pytest.raises(mp.GraphicsError, match="another OpenGL context"):
            abroad.submit(painter.close).result()
        with pytest.raises(mp.GraphicsError, match="isn't current"):
            abroad.submit(_gl.begin_offscreen, context, 4, 4, False, np.zeros(4)).result()
        home.submit(painter.close).result()
        with pytest.raises(mp.GraphicsError, match="closed"):
            home.submit(painter.close).result()
