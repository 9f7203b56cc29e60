"""A real window, driven by real clicks."""

import os
import select
import signal
import time

import av
import numpy as np
import pytest

import morphpose as mp
from benchmarks.desktop import until
from morphpose._base.transforms import degrees_between
from morphpose._editor.shapes import BACKGROUND, BLUE
from tests.editor.driving import User, three_keys
from tests.viewer.xlib import press_close_button, set_scale

VIEW = ("-m", "morphpose", "view", "--size", "800x600")


def save(desktop, process):
    desktop.type("ctrl+s")
    line = process.stdout.readline()
    assert line.startswith("Saved "), line
    return mp.load_project(line.removeprefix("Saved ").strip())


def add_a_key(desktop):
    desktop.type("p")
    desktop.click(100, 300)
    until(lambda: desktop.title().startswith("*"))


def is_red(pixels):
    return pixels[..., 0] > pixels[..., 1].astype(int) + 100


def await_a_second_of_recording(desktop):
    """Wait until the seconds in the recording's hint have changed twice, so that at least one has passed."""
    hints = set()

    def has_changed_twice():
        pixels = np.asarray(desktop.screenshot())
        if is_red(pixels[8, :300]).any():  # the Record button is active
            hints.add((pixels[-22:].max(axis=2) < 128).tobytes())  # the text, whatever is behind it
        return len(hints) > 2

    until(has_changed_twice)


def test_all_four_modes_on_the_sample_character(desktop, launch, tmp_path):
    process = launch(*VIEW, "--project", "made.json")
    assert desktop.title() == "made.json - morphpose"
    desktop.xdotool("click", 4)  # the wheel, which gives the project a camera
    add_a_key(desktop)
    desktop.type("p")
    desktop.click(700, 300)
    space = save(desktop, process)
    model, user = space.model, User(space)
    desktop.click(*user.pivot("head") - (0, 50), button=3)
    desktop.drag(user.pivot("head") - (220, 0), user.pivot("head") - (156, -156))
    desktop.drag((200, 200), (200, 190), button=2)
    desktop.xdotool("keydown", "shift")
    desktop.drag((200, 190), (200, 180))
    desktop.xdotool("keyup", "shift")

    desktop.type("v")
    desktop.move(100, 450)
    before = time.monotonic()
    desktop.type("r")
    for x in range(200, 701, 100):
        desktop.move(x, 450)
        until(lambda x=x: is_red(np.asarray(desktop.screenshot())[380:460, x - 70]).any())  # the trail
    await_a_second_of_recording(desktop)
    desktop.type("space")
    elapsed = time.monotonic() - before
    pictures = set()
    until(lambda: pictures.add(desktop.screenshot().tobytes()) or len(pictures) > 4)

    desktop.type("v")
    space = save(desktop, process)
    np.testing.assert_allclose(space.sites, [(-1, 0), (1, 0)])
    assert space.poses[0] == model.rest
    turns = degrees_between(space.poses[1].rotation, model.rest.rotation)
    np.testing.assert_allclose(turns, 45 * (np.array(model.rig.names) == "head"), atol=1)
    moved = (space.poses[1].translation != model.rest.translation).any(axis=1)
    assert moved.nonzero()[0].tolist() == [model.rig.index("head")]
    take = space.takes["take"]
    np.testing.assert_array_equal(take.times, np.arange(len(take.times)) / 25)
    assert 0.8 < take.times[-1] < elapsed + 0.5
    np.testing.assert_allclose(take.points[[0, -1]], [(-1, -0.5), (1, -0.5)], atol=0.2)
    assert (np.diff(take.points[:, 0]) >= 0).all()

    desktop.move(700, 450)
    wanted = mp.render(model, space((1, -0.5)), size=(800, 600), camera=space.camera, background=BACKGROUND)
    middle = np.s_[45:520, 170:630, :3]
    until(lambda: np.mean((np.asarray(desktop.screenshot(), float)[middle] - wanted[middle]) ** 2) < 40)
    assert bytes(desktop.screenshot().getpixel((700, 300))).hex() == BLUE[1:]
    assert desktop.title() == "made.json - morphpose"
    desktop.type("ctrl+q")
    assert (process.communicate()[0], process.returncode) == ("", 0)
    assert [path.name for path in tmp_path.glob("*.json")] == ["made.json"]


CLOSINGS = {
    "Ctrl+Q": lambda desktop, process: desktop.type("ctrl+q"),
    "close button": lambda desktop, process: press_close_button(desktop),
    "destroyed": lambda desktop, process: desktop.xdotool("windowclose", desktop.window),
    "disconnected": lambda desktop, process: desktop.xdotool("windowkill", desktop.window),
    "Ctrl-C": lambda desktop, process: process.send_signal(signal.SIGINT),
    "SIGTERM": lambda desktop, process: process.terminate(),
}


@pytest.mark.parametrize("how", CLOSINGS)
def test_closing_the_command_writes_unsaved_work_beside_the_project(desktop, launch, project, how):
    saved = project.read_bytes()
    process = launch(*VIEW, project)
    add_a_key(desktop)
    CLOSINGS[how](desktop, process)
    copy = project.with_name("arm.unsaved.json")
    assert process.communicate()[0] == f"Your unsaved work is in {copy}\n"
    assert process.returncode == (130 if how == "Ctrl-C" else 0)
    assert (len(mp.load_project(copy)), project.read_bytes()) == (4, saved)


def test_the_function_edits_in_place_and_keeps_a_take_that_was_being_recorded(desktop, launch, project):
    script = (
        "import morphpose as mp; s = mp.load_project('arm.json'); print(mp.view(s) is s, len(s), *s.takes)"
    )
    saved, copy = project.read_bytes(), project.with_name("arm.unsaved.json")
    process = launch("-c", script)
    add_a_key(desktop)
    desktop.type("r")
    await_a_second_of_recording(desktop)
    desktop.type("ctrl+q")
    rescue, result = process.communicate()[0].splitlines()
    assert result == "True 4 take"
    assert rescue == f"Your unsaved work is in {copy}"
    assert (len(mp.load_project(copy)), project.read_bytes()) == (4, saved)


def test_a_failed_save_is_reported_and_loses_nothing(desktop, launch, project):
    process = launch(*VIEW, project, "--project", "taken.json")
    project.with_name("taken.json").mkdir()
    add_a_key(desktop)
    desktop.type("ctrl+s")
    assert process.stdout.readline().startswith("Not saved: ")
    assert desktop.title().startswith("*")
    desktop.type("ctrl+q")
    assert process.wait() == 0
    assert len(mp.load_project(project.with_name("taken.unsaved.json"))) == 4


def test_an_export_runs_beside_the_window_and_closing_waits_for_it(desktop, launch, project):
    space = mp.load_project(project)
    space.takes["sway"] = mp.Take([(-0.5, 0), (0.5, 0)], times=[0, 0.5])
    mp.save_project(space, project)
    project.with_suffix(".mp4").write_text("someone's video")
    process = launch(*VIEW, project)
    desktop.type("ctrl+e", "ctrl+q")
    assert f"Exported {project.with_name('arm-2.mp4')}" in process.communicate()[0]
    with av.open(project.with_name("arm-2.mp4")) as video:
        assert video.streams.video[0].frames == 30
    assert project.with_suffix(".mp4").read_text("utf-8") == "someone's video"


def test_an_interrupt_gives_up_a_long_export_and_leaves_no_file(desktop, launch, project):
    space = mp.load_project(project)
    space.takes["slow"] = mp.Take([(-0.5, 0), (0.5, 0)], times=[0, 3600])
    mp.save_project(space, project)
    before = set(project.parent.iterdir())
    process = launch(*VIEW, project)
    desktop.type("ctrl+e")
    until(lambda: set(project.parent.iterdir()) > before)
    add_a_key(desktop)
    process.send_signal(signal.SIGINT)
    assert "arm.mp4 was not exported: it was interrupted" in process.communicate()[0]
    assert {path.name.split(".")[1] for path in set(project.parent.iterdir()) - before} == {"unsaved"}


def test_a_scheme_that_raises_or_hangs_cannot_take_the_window_with_it(desktop, launch, project):
    project.with_name("mine.py").write_text(
        "import threading\n"
        "def scheme(sites):\n"
        "    if len(sites) == 4:\n"
        "        print('hanging', flush=True)\n"
        "        threading.Event().wait()\n"
        "    raise RuntimeError('not today')\n"
    )
    process = launch(*VIEW, project, "--scheme", "mine:scheme")
    until(lambda: (np.asarray(desktop.screenshot())[520:570] == (0xD9, 0x2D, 0x3A)).all(axis=2).sum() > 3000)
    add_a_key(desktop)
    desktop.type("v")
    assert process.stdout.readline() == "hanging\n"
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert len(mp.load_project(project.with_name("arm.unsaved.json"), scheme="heightfield")) == 4


@pytest.mark.parametrize("gpu", [False, True])
def test_it_draws_nothing_while_nothing_moves_and_rests_on_a_smooth_picture(desktop, launch, project, gpu):
    script = f"""if True:
        import os, morphpose as mp, morphpose._gl as gl
        from morphpose._viewer.cpu_painter import CpuPainter
        from morphpose._viewer.window import Window
        Window.has_gpu = {gpu}
        begin, draw, present = gl.begin_frame, CpuPainter.draw, gl.present_frame
        gl.begin_frame = lambda *given: (begin(*given), os.write(1, b"smooth "))
        say = lambda antialias: os.write(1, b"smooth " if antialias else b"rough ")
        CpuPainter.draw = lambda *given, antialias: (say(antialias), draw(*given, antialias=antialias))[1]
        gl.present_frame = lambda window: (present(window), os.write(1, b"shown "))
        mp.view(mp.load_project("arm.json"))
    """
    process = launch("-c", script)

    def news(seconds):
        ready, _, _ = select.select([process.stdout], [], [], seconds)
        return os.read(process.stdout.fileno(), 4096).split() if ready else []

    def settle():
        """What the window reports until it has shown a final picture and then stayed silent."""
        told = []

        def is_settled():
            told.extend(more := news(1))
            is_rough = [step for step in told if step != b"shown"][-1:] == [b"rough"]
            return not more and not is_rough and told[-1:] == [b"shown"]

        until(is_settled)
        return told

    opening = settle()
    assert [step for step in opening if step != b"shown"][-1] == b"smooth"
    assert (b"rough" in opening) != gpu
    desktop.type("F1")
    assert settle() == [b"shown"]  # the scene is unchanged, so it isn't drawn again


def test_a_resized_window_is_still_the_pad(desktop, launch, project):
    process = launch(*VIEW, project)
    desktop.xdotool("windowsize", "--sync", desktop.window, 400, 800)
    desktop.type("p")
    desktop.click(300, 200)
    np.testing.assert_allclose(save(desktop, process).sites[3], (0.5, 1))


@pytest.mark.parametrize("scale", [1.5, 2])
def test_on_a_dense_screen_clicks_hit_what_is_under_them(new_desktop, launch, project, scale):
    with new_desktop() as dense:
        set_scale(dense, scale)
        process = launch(*VIEW, project, on=dense)
        dense.click(30 * scale, 20 * scale)  # the Pose button, which has grown
        dense.click(100, 300)
        dense.click(*User(three_keys()).pixel_of((2.1, 0.3, 0)), button=3)
        dense.drag((300, 200), (300, 250), button=2)
        space = save(dense, process)
        until(lambda: dense.screenshot().getpixel((100, 300)) == (0xE8, 0x71, 0x0A))
    np.testing.assert_allclose(space.sites[3], (-1, 0))
    assert space.poses[3].translation[:, 1].nonzero()[0].tolist() == [2]


def test_the_window_follows_a_change_of_rig_and_its_undo(desktop, launch, pytestconfig):
    script = f"""if True:
        import signal, sys, morphpose as mp
        sys.path.append({str(pytestconfig.rootpath)!r})
        from tests.editor.driving import give_another_rig, three_keys
        space = three_keys()
        signal.signal(signal.SIGUSR1, lambda *_: give_another_rig(space))
        mp.view(space, size=(800, 600))
    """

    def is_green():
        # The window checks the space for edits only after an event.
        desktop.xdotool("mousemove_relative", 1, 0)
        red, green, *_ = desktop.screenshot().getpixel((400, 400))
        return green > red + 80

    process = launch("-c", script)
    desktop.move(100, 300)
    assert not is_green()
    process.send_signal(signal.SIGUSR1)
    until(is_green)
    desktop.type("ctrl+z")
    until(lambda: not is_green())
