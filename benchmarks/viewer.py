"""The viewer in a real window on llvmpipe: how long a frame takes, and what it costs when nothing moves."""

import json
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

import morphpose as mp
from benchmarks.desktop import PROGRAMS, Desktop, virtual_desktop
from benchmarks.timing import Budget
from morphpose import _gl
from morphpose._viewer.viewer import Viewer

SECONDS = 1.0
MARKER, PAW = (480, 360), (556, 454)  # the pixels of the "stand" key's marker, and of the left paw
ROUNDS = 3  # each measurement is the best of this many


def rows() -> Iterator[Budget]:
    if not all(map(shutil.which, PROGRAMS)):
        raise ImportError("the viewer's benchmark needs xvfb and xdotool")
    with virtual_desktop() as desktop:
        command = [sys.executable, "-m", "benchmarks.viewer", desktop.display]
        environment = {**desktop.environment, "LIBGL_ALWAYS_SOFTWARE": "1"}
        played, posed, grounded, idle_frames, idle_cpu = json.loads(
            subprocess.check_output(command, env=environment)
        )
    assert not idle_frames, "the viewer drew while nothing moved"
    for work, seconds in (
        ("the sample's dance", played),
        ("the dance on the ground", grounded),
        ("pulling the sample's arm", posed),
    ):
        yield Budget(f"Viewer, a frame of {work} at 960×720", "60 frames a second", seconds, 1 / 60)
    yield Budget("Viewer, processor time in an idle second", "1% of a core", idle_cpu / SECONDS, 0.01)


def watch(desktop: Desktop, frames: list[float]) -> None:
    """`frames` grows by the seconds that each frame takes, without the wait that limits the frame rate."""

    def typical_frame() -> float:
        first = len(frames)
        time.sleep(SECONDS)
        return statistics.median(frames[first:])

    def frame_after(key: str) -> float:
        desktop.type(key)
        time.sleep(1)
        return min(typical_frame() for _ in range(ROUNDS))

    def idle_frames_and_cpu() -> tuple[int, float]:
        desktop.type("v")
        time.sleep(1)
        first, cpu = len(frames), time.process_time()
        time.sleep(ROUNDS * SECONDS)
        return len(frames) - first, (time.process_time() - cpu) / ROUNDS

    def frame_while_pulling() -> float:
        desktop.click(*MARKER)
        desktop.move(*PAW)
        desktop.xdotool("mousedown", 1)
        steps = (
            f"mousemove --window {desktop.window} {PAW[0]} {PAW[1] - 9 - step % 90} sleep 0.005"
            for step in range(800)
        )
        mouse = threading.Thread(target=desktop.xdotool, args=" ".join(steps).split())
        mouse.start()
        seconds = min(typical_frame() for _ in range(ROUNDS))
        mouse.join()
        desktop.type("Escape")  # which cancels the drag, so that nothing is left unsaved
        desktop.xdotool("mouseup", 1)
        return seconds

    try:
        desktop.await_viewer()
        played, idle, posed = frame_after("space"), idle_frames_and_cpu(), frame_while_pulling()
        desktop.type("g")
        print(json.dumps([played, posed, frame_after("space"), *idle]))
    finally:
        desktop.type("ctrl+q")


def view_and_time(display: str) -> None:
    """A frame runs from the start of `Viewer._frame` until it has been presented."""
    frames, starts, compute, present = list[float](), list[float](), Viewer._frame, _gl.present_frame

    def timed_compute(*arguments: Any) -> Any:
        starts.append(time.perf_counter())
        return compute(*arguments)

    def timed_present(window: Any) -> None:
        present(window)
        frames.append(time.perf_counter() - starts[-1])

    with (
        mock.patch.object(Viewer, "_frame", timed_compute),
        mock.patch.object(_gl, "present_frame", timed_present),
    ):
        threading.Thread(target=watch, args=(Desktop(display), frames)).start()
        mp.view(mp.samples.dance())


if __name__ == "__main__":
    view_and_time(sys.argv[1])
