"""Guarantees that hold under signals, forks and full disks."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import morphpose as mp
from morphpose import _core


def python(script, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def whole_job(space):
    pose = space(np.linspace((-1, -1), (1, 0.5), 3000))[1234]
    return mp.render(space.model, pose, size=(320, 240))


def test_importing_loads_no_heavy_library():
    script = """
        import sys, morphpose
        print(*(name for name in sys.modules if name.startswith("morphpose.")))
        morphpose.samples.dance()((0, 0)), morphpose.render
        print(*{"av", "glfw", "matplotlib", "scipy", "tqdm", "morphpose._gl"} & set(sys.modules))
    """
    assert python(script).stdout == "morphpose._core\n\n"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", [pytest.param("fork", marks=pytest.mark.linux), "spawn"])
def test_a_child_process_gives_the_same_frame(method, monkeypatch):
    monkeypatch.setenv("MORPHPOSE_THREADS", "4")
    space = mp.samples.dance()
    expected = whole_job(space)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(whole_job, [space]).get(60), expected)


@pytest.mark.parametrize(("name", "value"), [("THREADS", "0"), ("THREADS", "many"), ("SIMD", "neon")])
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"MORPHPOSE_{name}", value)
    with pytest.raises(ValueError, match=f"MORPHPOSE_{name}.*{value}"):
        mp.samples.character().vertices()


def test_settings_are_obeyed(monkeypatch):
    monkeypatch.setenv("MORPHPOSE_SIMD", "baseline")
    monkeypatch.setenv("MORPHPOSE_THREADS", "5")
    assert _core.runtime() == ("baseline", 5)


@pytest.mark.linux
def test_ctrl_c_stops_a_kernel_part_way():
    script = """
        import signal, numpy as np, morphpose as mp
        base = np.ones((256, 3))
        model = mp.Model.from_arrays(base, [(0, 1, 2)], targets=[2 * base] * 2000)
        poses, out = model.rest.replace(morphs=np.ones((20_000, 2000))), np.zeros((20_000, 256, 3), "f4")
        model.vertices()

        def interrupt_once_started(*_):
            if out[0].any():
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, interrupt_once_started)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        try:
            model.vertices(poses, out)
        except KeyboardInterrupt:
            print(out.all(), model.vertices(poses[0])[0, 0])
    """
    assert python(script).stdout == "False 2001.0\n"


WRITERS = {
    "project.json": "mp.save_project(space, path)",
    "video.mp4": "mp.record(model, clip, path, size=(320, 240))",
    "video.gif": "mp.record(model, clip, path, size=(320, 240), fps=5)",
    **{f"model.{kind}": "mp.export(space, path)" for kind in ("glb", "html", "obj", "npz")},
}


@pytest.mark.linux
@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("killed", [False, True], ids=["disk full", "killed"])
def test_a_save_that_stops_leaves_the_old_file(tmp_path, name, killed):
    """A limit on file size makes a write fail as on a full disk, or with `killed`, kills the process."""
    script = f"""
        import resource, signal, sys, morphpose as mp
        space, path = mp.samples.dance(), sys.argv[1]
        model, clip = space.model, space.animate("dance")
        signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        try:
            {WRITERS[name]}
        except OSError as error:
            print(error.errno)
    """
    (tmp_path / name).write_text("old")
    result = python(script, tmp_path / name, env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"})
    assert (result.returncode, result.stdout) == ((-signal.SIGXFSZ, "") if killed else (0, "27\n")), (
        result.stderr
    )
    assert (tmp_path / name).read_text("utf-8") == "old"
    assert killed or [entry.name for entry in tmp_path.iterdir()] == [name]


@pytest.mark.linux
def test_a_save_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.npz", tmp_path / "link.npz"
    real.touch(mode=0o600)
    link.symlink_to(real)
    mp.export(mp.samples.pyramid(), link)
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, real.read_bytes()[:2]) == (0o600, b"PK")


@pytest.mark.linux
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.ase")
    with pytest.raises(mp.FormatError, match="not a regular file"):
        mp.load(tmp_path / "pipe.ase")


@pytest.mark.linux
@pytest.mark.unsanitized
@pytest.mark.parametrize("name", ["crane.ase", "house.obj", "pyramid.dae", "pyramid.glb", "project.json"])
@pytest.mark.slow
def test_memory_stays_flat_over_a_thousand_loads(name, tmp_path):
    """Each round also loads a truncated file, since error paths free their memory separately."""
    for source in [
        *Path(__file__).with_name("formats").glob("data/*.*"),
        *mp.samples.path("cube.dae").parent.glob("pyr*"),
    ]:
        shutil.copy(source, tmp_path)
    space = mp.PoseSpace(mp.samples.pyramid())
    space.add((0, 0), space.model.rest)
    mp.export(space, tmp_path / "pyramid.glb")
    mp.save_project(space, tmp_path / "project.json")
    content = (tmp_path / name).read_bytes()
    (tmp_path / f"cut-{name}").write_bytes(content[: len(content) // 2] + b"\nf 1 2 99\n")
    script = """
        import contextlib, gc, resource, sys, warnings, morphpose as mp
        warnings.simplefilter("ignore")
        name = sys.argv[1]
        load = (lambda path: mp.load_project(path).model) if name.endswith("json") else mp.load

        def used_after(rounds):
            for _ in range(rounds):
                mp.render(load(name), size=(8, 8), camera=mp.Camera(0, 0, 9, (0, 0, 0)))
                with contextlib.suppress(mp.FormatError):
                    load(f"cut-{name}")
                    sys.exit("half a file was read")
            gc.collect()
            pages = int(open("/proc/self/statm").read().split()[1])
            return pages * resource.getpagesize(), sys.getallocatedblocks()

        before, after = used_after(200), used_after(1000)
        print(after[0] - before[0], after[1] - before[1])
    """
    result = python(script, name, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    grown, objects = map(int, result.stdout.split())
    assert grown < 2_000_000
    assert objects < 1000


def test_a_name_that_the_terminal_lacks_is_escaped(tmp_path):
    (tmp_path / "a.obj").write_text("o Zoë\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "utf-8")
    command = [sys.executable, "-m", "morphpose", "info", tmp_path / "a.obj"]
    assert b"Zo\\xeb" in subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "ascii"})
