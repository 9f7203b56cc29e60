"""Smoke tests for every platform on which a wheel is installed."""

import os
import sys

import av
import numpy as np

import morphpose as mp
from morphpose import _core


def test_the_widest_level_that_numpy_finds_is_used(monkeypatch):
    monkeypatch.delenv("MORPHPOSE_SIMD", raising=False)
    has = (np._core if hasattr(np, "_core") else np.core)._multiarray_umath.__cpu_features__
    has_avx512 = all(has.get(f"AVX512{part}") for part in ("F", "DQ", "BW", "VL"))
    levels = {"avx512": has_avx512, "avx2": has.get("AVX2") and has.get("FMA3"), "baseline": True}
    if sys.platform == "darwin":  # macOS enables the wide registers only on their first use
        del levels["avx512"]
    assert _core.runtime()[0] == next(name for name, is_there in levels.items() if is_there)


def test_every_core_is_used(monkeypatch):
    monkeypatch.delenv("MORPHPOSE_THREADS", raising=False)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    assert _core.runtime()[1] == min(cores, 64)


def test_the_largest_file_is_2_gib():
    assert _core.MAX_FILE_BYTES == 2**31


def test_threads_and_vectors_change_no_pixel(plainest, simd, monkeypatch):
    space = mp.samples.dance()
    with plainest():
        expected = mp.render(space.model, space((0.3, 0.2)), size=(160, 120), ground=True)
    monkeypatch.setenv("MORPHPOSE_THREADS", "3")
    assert np.array_equal(mp.render(space.model, space((0.3, 0.2)), size=(160, 120), ground=True), expected)


def test_a_recording_replaces_an_old_one_and_plays(tmp_path):
    space, path = mp.samples.dance(), tmp_path / "danse é.mp4"
    path.write_text("old")
    mp.record(space.model, space.animate("dance").trim(0, 1), path, size=(64, 48), fps=5)
    with av.open(str(path)) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert np.shape(frames) == (5, 48, 64, 3)
    assert (
        abs(
            frames[0] - mp.render(space.model, space.animate("dance")(0), size=(64, 48))[..., :3].astype(int)
        ).mean()
        < 20
    )
    assert not np.array_equal(frames[0], frames[-1])
    assert list(tmp_path.iterdir()) == [path]


def test_a_project_links_to_its_model_with_forward_slashes(tmp_path):
    for folder in ("modèles", "work"):
        (tmp_path / folder).mkdir()
    space = mp.PoseSpace(mp.load(mp.export(mp.samples.fish(), tmp_path / "modèles" / "fish.glb")))
    space.add((0, 0), space.model.rest.morph(bend=1))
    path = tmp_path / "work" / "fish.json"
    path.write_text("old")
    mp.save_project(space, path)
    assert '"../modèles/fish.glb"' in path.read_text("utf-8")
    assert mp.load_project(path).poses == space.poses
