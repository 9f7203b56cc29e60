import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import av
import numpy as np
import pytest

import morphpose as mp
from morphpose._video import drawing
from morphpose._video.write import SUFFIXES
from tests.test_robustness import python
from tests.video.videos import contents, decoded

SMALL = (64, 48)
FIXED = mp.Camera(azimuth=20, elevation=10, distance=4, target=(0, 0.5, 0))


@pytest.fixture(scope="module")
def pyramid():
    return mp.samples.pyramid()


def growing(model, start=0, end=1):
    return mp.Clip.from_keys([model.rest, model.rest.morph(cube=1)], [start, end])


def test_frames_are_what_render_draws_at_each_time(pyramid, tmp_path):
    clip = growing(pyramid, 2, 3.1)
    options = {
        "size": (33, 21),
        "shading": "cel",
        "camera": FIXED,
        "background": "transparent",
        "antialias": False,
    }
    path = mp.record(pyramid, clip, str(tmp_path / "f%03d.png"), fps=12.5, **options)
    assert path == tmp_path / "f%03d.png"
    np.testing.assert_array_equal(
        decoded(path), mp.render(pyramid, clip(2 + np.arange(14) / 12.5), **options)
    )


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".webm", ".gif"])
def test_each_format_looks_like_the_render(pyramid, tmp_path, suffix):
    clip, options = growing(pyramid), {"size": (160, 120), "camera": FIXED}
    frames = decoded(mp.record(pyramid, clip, tmp_path / f"video{suffix}", fps=10, **options))
    errors = frames[..., :3] - mp.render(pyramid, clip(np.arange(10) / 10), **options)[..., :3].astype(float)
    assert 10 * np.log10(255**2 / ((errors**2).mean(axis=(1, 2, 3)).max() + 1e-9)) > 33


def test_the_camera_stands_still_and_holds_the_whole_clip(pyramid, tmp_path):
    clip = mp.Clip.from_keys([pyramid.rest, pyramid.rest.translate("pyramid", x=6)], [0, 1])
    covered = (
        decoded(mp.record(pyramid, clip, tmp_path / "a.png", fps=8, size=SMALL, background=None))[..., 3] > 0
    )
    assert (np.diff([np.nonzero(frame)[1].mean() for frame in covered]) > 2).all()
    assert not covered[:, [0, -1]].any()
    assert not covered[:, :, [0, -1]].any()


def test_mp4_puts_white_behind_a_clear_background(pyramid, tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="no transparency"):
        path = mp.record(
            pyramid, growing(pyramid), tmp_path / "a.mp4", fps=2, size=SMALL, background="#0000ff80"
        )
    np.testing.assert_allclose(decoded(path)[0, 0, 0].astype(int), (127, 127, 255, 255), atol=3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"path": "a.mpg"}, ValueError, "must end in one of '.mp4'"),
        ({"path": "nowhere/a.mp4"}, FileNotFoundError, r"nowhere[/\\]+a.mp4"),
        ({"fps": 0}, ValueError, "fps must be from"),
        ({"fps": float("nan")}, ValueError, "fps must be finite"),
        ({"fps": "30"}, TypeError, "fps"),
        ({"fps": 0.1}, ValueError, "a clip of 1 s has no frames at 0.1 fps"),
        ({"clip": mp.Clip(print, 0, 1e308)}, mp.LimitError, "2,147,483,647 frames"),
        ({"size": (9000, 10)}, mp.LimitError, "8,192"),
        ({"overlay": True}, ValueError, "space.animate"),
        ({"executor": 4}, TypeError, "Executor"),
        ({"backend": "vulkan"}, ValueError, "backend"),
        ({"clip": mp.Take([(0, 0)])}, TypeError, r"space.animate\(take\)"),
        (
            {"clip": mp.Clip.from_keys([mp.Pose(mp.Rig(["x"], [-1]))] * 2, [0, 1]), "camera": FIXED},
            ValueError,
            "rig",
        ),
    ],
)
def test_bad_arguments_write_nothing(pyramid, tmp_path, monkeypatch, options, error, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        mp.record(pyramid, **{"clip": growing(pyramid), "path": "a.mp4", "size": SMALL} | options)
    assert contents(tmp_path) == {}


@pytest.mark.linux
@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("suffix", "count", "side"),
    [(".mp4", 10_000, 48), (".webm", 500, 128), (".gif", 500, 128), (".png", 500, 128)],
)
@pytest.mark.slow
def test_memory_stays_flat(tmp_path, suffix, count, side):
    script = f"""
        import mmap, sys, morphpose as mp
        from pathlib import Path
        model, sizes = mp.samples.pyramid(), []

        def poses(times):
            sizes.append(mmap.PAGESIZE * int(Path("/proc/self/statm").read_text().split()[1]))
            return model.rest.morph(cube=times % 1)

        camera = mp.Camera(distance=4, target=(0, 0.5, 0))
        mp.record(model, mp.Clip(poses, 0, {count} / 30), sys.argv[1], size=({side}, {side}), camera=camera)
        print(sizes[-1] - sizes[len(sizes) // 4])
    """
    assert int(python(script, tmp_path / f"a{suffix}").stdout) < count * side * side * 4 / 20


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("moment", [0, 0.5, 0.96])
def test_ctrl_c_at_any_moment_leaves_what_was_there(pyramid, tmp_path, suffix, moment):
    def poses(times):
        if times.max() >= moment:
            raise KeyboardInterrupt
        return pyramid.rest.morph(cube=1 - times)

    path = mp.record(pyramid, growing(pyramid), tmp_path / f"a{suffix}", fps=3, size=SMALL)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        mp.record(pyramid, mp.Clip(poses, 0, 1), path, size=SMALL, camera=FIXED)
    assert contents(tmp_path) == before


def test_on_a_background_thread(pyramid, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        jobs = [
            pool.submit(mp.record, pyramid, growing(pyramid), tmp_path / f"{n}.mp4", size=SMALL) for n in "ab"
        ]
    assert jobs[0].result().read_bytes() == jobs[1].result().read_bytes()


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".webm", ".gif"])
def test_recording_again_gives_the_same_file(suffix, tmp_path):
    script = """
        import sys, morphpose as mp
        space = mp.samples.dance()
        mp.record(space.model, space.animate("dance"), sys.argv[1], fps=7, size=(320, 240))
    """
    # The C library fills new memory with this byte, which exposes an encoder that reads it uninitialised.
    for filler in ("1", "85"):
        python(script, tmp_path / f"{filler}{suffix}", env=os.environ | {"MALLOC_PERTURB_": filler})
    first, second = contents(tmp_path).values()
    assert first == second


def recorded_dance(folder, executor):
    """Record with a scheme that can't be pickled, and an overlay."""
    space = mp.samples.dance()
    space.scheme = lambda sites: mp.schemes.get("inverse-square")(sites)
    options = {"fps": 7, "size": (96, 64), "overlay": True, "executor": executor}
    return mp.record(space.model, space.animate("dance"), folder / "dance.mp4", **options).read_bytes()


def test_a_process_pool_makes_the_same_video(tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert recorded_dance(tmp_path, pool) == recorded_dance(tmp_path, None)


def test_dask_makes_the_same_video(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert recorded_dance(tmp_path, client.get_executor()) == recorded_dance(tmp_path, None)


class Counting(Executor):
    """Runs a task only when its result is asked for."""

    def __init__(self, fail_after=np.inf):
        self.futures, self.most_waiting, self.fail_after = [], 0, fail_after

    def submit(self, function, *arguments):
        future = Future()

        def result():
            if len(self.futures) >= self.fail_after:
                future.set_exception(RuntimeError("a worker died"))
            else:
                future.set_result(function(*arguments))
            return Future.result(future)

        future.result = result
        self.futures.append(future)
        self.most_waiting = max(self.most_waiting, sum(not other.done() for other in self.futures))
        return future


def test_few_frames_are_in_flight(pyramid, tmp_path):
    executor = Counting()
    path = mp.record(pyramid, growing(pyramid, 0, 5), tmp_path / "a.mp4", size=SMALL, executor=executor)
    assert len(decoded(path)) == 150
    assert executor.most_waiting == drawing.MAX_TASKS


def test_a_worker_is_sent_the_model_once(tmp_path):
    sizes = []

    class Weighing(Counting):
        def submit(self, function, *arguments):
            sizes.append(len(pickle.dumps((function, arguments))))
            return super().submit(function, *arguments)

    fish = mp.samples.fish()
    mp.record(fish, mp.samples.swim(), tmp_path / "a.mp4", size=SMALL, executor=Weighing())
    assert len(sizes) > 2
    assert sum(size > fish.faces.nbytes for size in sizes) == 1


def test_without_x264_webm_is_advised(pyramid, tmp_path, monkeypatch):
    def absent(name, mode):
        raise av.codec.codec.UnknownCodecError(name)

    monkeypatch.setattr(av, "Codec", absent)
    with pytest.raises(ValueError, match=r"use \.webm instead"):
        mp.record(pyramid, growing(pyramid, 0, 1), tmp_path / "a.mp4", size=SMALL)
    assert not list(tmp_path.iterdir())


def test_a_failing_worker_cancels_the_rest(pyramid, tmp_path):
    executor = Counting(fail_after=12)
    with pytest.raises(RuntimeError, match="a worker died"):
        mp.record(pyramid, growing(pyramid, 0, 5), tmp_path / "a.mp4", size=SMALL, executor=executor)
    assert all(future.done() for future in executor.futures)
    assert contents(tmp_path) == {}


def endless(folder, **options):
    """A process that has begun to write a very long video."""
    words = [
        "record",
        mp.samples.path("pyramid.dae"),
        "--target",
        mp.samples.path("cube.dae"),
        "--seconds=9999",
    ]
    command = [sys.executable, "-m", "morphpose", *words, "--size=320x240", "-o", folder / "a.mp4"]
    # If the tests run as a shell's background job, a child process inherits an ignored SIGINT.
    process = subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    )
    while process.poll() is None and not any(file.stat().st_size for file in folder.glob(".*.tmp")):
        time.sleep(0.05)
    return process


@pytest.mark.linux
def test_ctrl_c_keeps_the_old_file_and_prints_nothing_to_a_pipe(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"old")
    with endless(tmp_path, stderr=subprocess.PIPE) as process:
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == 130
    assert contents(tmp_path) == {"a.mp4": b"old"}


@pytest.mark.linux
def test_a_terminal_shows_progress(tmp_path):
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with endless(tmp_path, stderr=theirs) as process:
        os.close(theirs)
        try:
            assert b"/599970" in os.read(ours, 4096)
        finally:
            process.terminate()
            os.close(ours)
