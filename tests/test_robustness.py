"""What must hold whatever the process goes through: signals, forks, threads, full disks and wrong calls."""

import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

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
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_gives_the_same_frame(method, monkeypatch):
    monkeypatch.setenv("MORPHPOSE_THREADS", "4")
    space = mp.samples.dance()
    expected = whole_job(space)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(whole_job, [space]).get(60), expected)


def test_threads_share_a_fresh_space(monkeypatch):
    monkeypatch.setenv("MORPHPOSE_THREADS", "3")
    expected = whole_job(mp.samples.dance())
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(frame, expected) for frame in pool.map(whole_job, [mp.samples.dance()] * 12))


@pytest.mark.parametrize(("name", "value"), [("THREADS", "0"), ("THREADS", "many"), ("SIMD", "neon")])
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"MORPHPOSE_{name}", value)
    with pytest.raises(ValueError, match=f"MORPHPOSE_{name}.*{value}"):
        mp.samples.character().vertices()


def test_settings_are_obeyed(monkeypatch):
    monkeypatch.setenv("MORPHPOSE_SIMD", "baseline")
    monkeypatch.setenv("MORPHPOSE_THREADS", "5")
    assert _core.runtime() == ("baseline", 5)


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
            print(out[-1].any(), model.vertices(poses[0])[0, 0])
    """
    assert python(script).stdout == "False 2001.0\n"


WRITERS = {
    "project.json": "mp.save_project(space, path)",
    "video.mp4": "mp.record(model, clip, path, size=(320, 240))",
    "video.gif": "mp.record(model, clip, path, size=(320, 240), fps=5)",
    **{f"model.{kind}": "mp.export(space, path)" for kind in ("glb", "html", "obj", "npz")},
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("killed", [False, True], ids=["disk full", "killed"])
def test_a_save_that_stops_leaves_the_old_file(tmp_path, name, killed):
    """Past a limit on file size a write fails as on a full disk, or else the process dies where it stands."""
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
    assert (result.returncode, result.stdout) == ((-signal.SIGXFSZ, "") if killed else (0, "27\n")), result.stderr
    assert (tmp_path / name).read_text() == "old"
    assert killed or [entry.name for entry in tmp_path.iterdir()] == [name]


def test_a_save_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.npz", tmp_path / "link.npz"
    real.touch(mode=0o600)
    link.symlink_to(real)
    mp.export(mp.samples.pyramid(), link)
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, real.read_bytes()[:2]) == (0o600, b"PK")


def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.ase")
    with pytest.raises(mp.FormatError, match="not a regular file"):
        mp.load(tmp_path / "pipe.ase")


def spoiled(value):
    """Wrong values that are close enough to `value` to get past the first checks."""
    yield from (None, "text", object())
    if isinstance(value, int | float):
        yield from (0, -1, value + 1, 2**31, 2**62, float("nan"))
    elif isinstance(value, bytes | bytearray):
        yield from (b"", value[: len(value) // 2])
    elif isinstance(value, np.ndarray) and value.ndim:
        yield from (value[:0], value[1:], value[..., 1:], value[::-1], value[None], value.T, value.astype("u1"))
        fills = {"f": (np.nan, np.inf, -1e30), "i": (-1, -(2**31), 2**31 - 1)}.get(value.dtype.kind, (255,))
        yield from (np.full(value.shape, fill).astype(value.dtype) for fill in fills)
    elif isinstance(value, tuple | list):
        for index, member in enumerate(value):
            yield from (type(value)([*value[:index], wrong, *value[index + 1 :]]) for wrong in spoiled(member))


def use_everything(folder):
    space = mp.samples.dance()
    for space.scheme, space.rotation in zip(SCHEMES, itertools.cycle(["matrix", "nlerp", "geodesic"])):
        pose = space([(0.1, 0.2), (3, 3)])
    mp.samples.fish().normals(mp.samples.swim()(0.3))
    space.model.transforms(pose)
    mp.record(space.model, space.animate("dance"), folder / "video.mp4", size=(16, 16), fps=1)
    mp.export(mp.samples.pyramid(), folder / "pyramid.obj")
    (folder / "arrow.obj").write_text("v 0 0 0\nv 2 1 0\nv 0 2 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 5 4\n")
    mp.load(folder / "arrow.obj")


SCHEMES = [
    *("heightfield", "inverse-square", "thin-plate", "gradient-band", "local-heightfield"),
    *("barycentric", "natural-neighbor", "nearest"),
]


@pytest.mark.filterwarnings("ignore")
def test_no_call_into_the_core_can_crash(tmp_path, monkeypatch):
    """Records a real call to each function, and repeats it with each argument spoiled in turn."""
    functions = {name: value for name, value in vars(_core).items() if type(value) is type(len)}
    calls = {"runtime": ()}

    def recording(name):
        return lambda *arguments: calls.setdefault(name, arguments) and functions[name](*arguments)

    for name in functions:
        monkeypatch.setattr(_core, name, recording(name))
    use_everything(tmp_path)
    assert set(calls) == set(functions)
    for name, arguments in calls.items():
        refused = 0
        for wrong in [(*arguments, None), *(each for each in spoiled(arguments) if isinstance(each, tuple))]:
            try:
                functions[name](*wrong)
            except (ValueError, TypeError, OverflowError, MemoryError):
                refused += 1
        assert refused, name
