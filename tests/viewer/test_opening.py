"""Opening the window where that is hard: in a kernel, on a thread, with no display or no OpenGL."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from jupyter_client.manager import start_new_kernel

import morphpose as mp
from benchmarks.desktop import PATIENCE, until
from morphpose import _gl
from morphpose._cli.main import main
from tests.editor.driving import arm_model, three_keys


def failure_of(project, environment):
    command = [sys.executable, "-m", "morphpose", "view", project]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    return result.stderr


@pytest.mark.linux
def test_with_no_display_the_error_says_what_to_install(project):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
    message = failure_of(project, {name: value for name, value in os.environ.items() if name not in unset})
    assert "no display" in message
    assert "install xvfb" in message


def test_with_no_opengl_the_error_says_what_to_install(new_desktop, project):
    with new_desktop("-extension", "GLX") as plain:
        assert "apt install libgl1 libgl1-mesa-dri" in failure_of(project, plain.environment)


def test_with_no_glfw_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "glfw.library", None)
    with pytest.raises(mp.GraphicsError, match="pip install glfw"):
        mp.view(arm_model())


def test_off_the_main_thread_it_fails_before_glfw_is_touched(monkeypatch):
    monkeypatch.delattr(_gl, "open_window")
    with ThreadPoolExecutor(1) as pool, pytest.raises(mp.GraphicsError, match="main thread"):
        pool.submit(mp.view, arm_model()).result()


def test_a_kernel_lives_through_closing_reopening_and_interrupting(desktop, project):
    environment = {**desktop.environment, "TMPDIR": str(project.parent)}
    manager, client = start_new_kernel(env=environment, cwd=str(project.parent))

    def reply_to(request):
        while (reply := client.get_shell_msg(timeout=PATIENCE))["parent_header"]["msg_id"] != request:
            pass
        assert reply["content"]["status"] == "ok", reply["content"]

    try:
        reply_to(client.execute("import morphpose as mp; space = mp.load_project('arm.json')"))
        for count, close in enumerate([lambda: desktop.type("ctrl+q"), manager.interrupt_kernel] * 2, 4):
            request = client.execute(f"assert len(mp.view(space)) == {count}")
            desktop.await_viewer()
            desktop.type("p")
            desktop.click(40 * count, 200)
            until(lambda: desktop.title().startswith("*"))
            close()
            reply_to(request)
            assert not desktop.viewer_window()
            reply_to(client.execute("assert mp.render(space.model, size=(64, 64), backend='gl').std() > 0"))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.ase"], "missing.ase"),
        (["--project", "nowhere/p.json"], "there is no folder nowhere"),
        (["--project", "broken.json"], "broken.json"),
        (["solid.json"], "keys are 4D"),
        (["other.obj", "--project", "mine.json"], "is a project for"),
        (["--target", "other.obj"], "--target needs the FILE"),
    ],
)
def test_unusable_input_is_one_line_and_no_window(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(_gl, "open_window")
    (tmp_path / "broken.json").write_text("{")
    for name in ("mine.obj", "other.obj"):
        (tmp_path / name).write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    mp.save_project(mp.PoseSpace(mp.load("mine.obj")), "mine.json")
    solid = mp.PoseSpace(three_keys().model)
    solid.add((0, 0, 0, 0), solid.model.rest)
    mp.save_project(solid, "solid.json")
    assert main(["view", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
