"""The viewer's parts that need no window."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

import morphpose as mp
from morphpose import _gl
from morphpose._editor.events import RIGHT
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._viewer import window
from tests.editor.driving import User, three_keys

GLFW_HEADER = Path("/usr/include/GLFW/glfw3.h")


@pytest.mark.linux
@pytest.mark.skipif(not GLFW_HEADER.exists(), reason="libglfw3-dev is not installed")
def test_our_constants_and_prototypes_are_glfws(tmp_path):
    sources = Path(__file__).parents[2] / "csrc"
    constants = re.findall(r"MP_(GLFW_\w+) =", (sources / "gl/window/glfw.h").read_text("utf-8"))
    assert len(constants) > 20
    (tmp_path / "glad").mkdir()
    (tmp_path / "glad/gl.h").write_text("typedef void (*GLADapiproc)(void);")
    program = [
        "#define GLFW_INCLUDE_NONE",
        f'#include "{GLFW_HEADER}"',
        '#include "gl/window/glfw.h"',
        *(f'_Static_assert(MP_{name} == {name}, "{name}");' for name in constants),
        "#define REAL(result, name, parameters) .name = glfw##name,",
        "mp_glfw real = {MP_GLFW_FUNCTIONS(REAL)};",
    ]
    command = ["cc", "-std=c11", "-Werror", "-fsyntax-only", f"-I{sources}", f"-I{tmp_path}", "-xc", "-"]
    subprocess.run(command, input="\n".join(program), text=True, check=True)


@pytest.fixture
def fake_glfw(monkeypatch):
    """A list of what the next polls return, and a clock that each poll moves on by 0.1 s."""
    polls, clock = [], [0.0]

    def poll(handle, seconds):
        clock[0] += 0.1
        return [(kind, x, y, RIGHT, "", False, False, 0.0) for kind, x, y in polls.pop(0)]

    monkeypatch.setattr(_gl, "open_window", lambda *arguments: None)
    monkeypatch.setattr(_gl, "window_metrics", lambda handle: ((800, 600), (800, 600), 1.0))
    monkeypatch.setattr(_gl, "window_events", poll)
    monkeypatch.setattr(window, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    return polls


@pytest.mark.parametrize(("ratio", "scale"), [(1.5, 1.5), (2, 2), (2, 1.5)])
def test_picking_follows_the_pointer_when_the_framebuffer_is_larger(fake_glfw, monkeypatch, ratio, scale):
    opened, user = window.Window("", None), User(three_keys())
    monkeypatch.setattr(_gl, "window_metrics", lambda handle: ((800, 600), (800 * ratio, 600 * ratio), scale))
    hand = user.pixel_of((2.1, 0.3, 0))
    fake_glfw.append([("resize", 0, 0), ("press", *hand), ("release", *hand)])
    user.type("p")
    for event in opened.events(0):
        user.editor.handle(event)
    assert user.frame.highlight == 2
    assert user.session.pad.size[0] * scale == pytest.approx(800 * ratio)


def test_events_that_piled_up_are_spread_out_and_one_that_was_awaited_is_not(fake_glfw):
    opened = window.Window("", None)
    fake_glfw += [[("move", 0, 0)] * 4, [], [("move", 0, 0)]]
    assert [event.time for event in opened.events(1)] == pytest.approx([0.025, 0.05, 0.075, 0.1])
    assert [event.time for event in opened.events(1)] == pytest.approx([0.3])


def test_with_no_path_a_new_name_is_chosen_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("animation.json").write_text("someone's file")
    file = ProjectFile(three_keys(), None)
    assert file.save() == file.save() == tmp_path / "animation-2.json"
    assert Path("animation.json").read_text("utf-8") == "someone's file"


def test_rescued_work_never_replaces_a_file(tmp_path):
    file = ProjectFile(three_keys(), tmp_path / "p.json")
    assert [file.rescue().name for _ in range(3)] == ["p.json", "p.unsaved.json", "p.unsaved-2.json"]


def test_work_is_rescued_elsewhere_if_its_folder_has_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "gone").mkdir()
    file = ProjectFile(three_keys(), tmp_path / "gone/p.json")
    (tmp_path / "gone").rmdir()
    assert mp.load_project(file.rescue()).names == three_keys().names


def test_a_failed_export_is_a_message(tmp_path):
    space, lines = three_keys(lambda sites: 1 / 0), []
    space.takes["take"] = mp.Take([(0, 0)])
    user = User(space, path=tmp_path / "a.json", log=lines.append)
    user.type("e", ctrl=True)
    user.await_job()
    assert lines == ["a.mp4 was not exported: division by zero"]
    assert not list(tmp_path.iterdir())


def test_picking_agrees_with_solving_for_every_triangle(rng):
    vertices, faces = (
        rng.normal(size=(60, 3)).astype(np.float32),
        np.arange(60, dtype=np.int32).reshape(-1, 3),
    )
    vertices[0] = np.nan
    first, second, third = vertices[faces[1:]].astype(float).transpose(1, 0, 2)
    hits = 0
    for origin, direction in rng.normal(size=(200, 2, 3)):
        systems = np.stack([np.tile(-direction, (19, 1)), second - first, third - first], axis=-1)
        solved = np.linalg.solve(systems, (origin - first)[..., None])[..., 0]
        inside = np.flatnonzero((solved > 0).all(axis=1) & (solved[:, 1:].sum(axis=1) < 1))
        hit = _gl.pick(vertices, faces, tuple(origin), tuple(direction))
        if len(inside):
            nearest = inside[solved[inside, 0].argmin()]
            assert hit == pytest.approx((nearest + 1, *solved[nearest]))
            hits += 1
        else:
            assert hit is None
    assert 30 < hits < 170


@pytest.mark.linux
def test_wrong_arguments_to_the_bindings_raise():
    with pytest.raises(ValueError, match="index 3"):
        _gl.pick(np.zeros((3, 3), np.float32), np.array([(0, 1, 3)], np.int32), (0, 0, 0), (0, 0, 1))
    with pytest.raises(mp.GraphicsError, match="has no glfwInit"):
        _gl.open_window(b"libm.so.6", "", (10, 10), False)
    with pytest.raises(ValueError, match="size"):
        _gl.open_window(b"", "", (0, 10), False)
    for function in (
        _gl.close_window,
        _gl.window_metrics,
        _gl.window_clipboard,
        _gl.show_frame,
        _gl.present_frame,
    ):
        with pytest.raises(ValueError, match="open window"):
            function(object())
