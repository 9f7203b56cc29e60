"""The viewer in a real window on llvmpipe: its frame rates, and what it costs when nothing moves."""

import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from unittest import mock

import morphpose as mp
from benchmarks.desktop import PROGRAMS, Desktop, virtual_desktop
from benchmarks.timing import Row
from morphpose import _gl

SECONDS = 1.0
MARKER, PAW = (480, 360), (556, 454)  # the pixels of the "stand" key's marker, and of the left paw
ROUNDS = 3  # each measurement is the best of this many


def rows() -> Iterator[Row]:
    if not all(map(shutil.which, PROGRAMS)):
        raise ImportError("the viewer's benchmark needs xvfb and xdotool")
    with virtual_desktop() as desktop:
        command = [sys.executable, "-m", "benchmarks.viewer", desktop.display]
        environment = {**desktop.environment, "LIBGL_ALWAYS_SOFTWARE": "1"}
        played, posed, grounded, idle_frames, idle_cpu = json.loads(
            subprocess.check_output(command, env=environment)
        )
    assert not idle_frames, "the viewer drew while nothing moved"
    for work, frames in (
        ("the sample's dance", played),
        ("the dance on the ground", grounded),
        ("pulling the sample's arm", posed),
    ):
        yield Row(f"Viewer, a frame of {work} at 960×720", "60 frames a second", SECONDS / frames, 1 / 60, 1)
    yield Row("Viewer, processor time in an idle second", "1% of a core", idle_cpu / SECONDS, 0.01, 1)


def watch(desktop: Desktop, presents: mock.Mock) -> None:
    def frames_and_cpu_after(key: str) -> tuple[int, float]:
        desktop.type(key)
        time.sleep(1)
        return max(frames_and_cpu() for _ in range(ROUNDS))

    def frames_and_cpu() -> tuple[int, float]:
        frames, cpu = presents.call_count, time.process_time()
        time.sleep(SECONDS)
        return presents.call_count - frames, time.process_time() - cpu

    def frames_while_pulling() -> int:
        desktop.click(*MARKER)
        desktop.move(*PAW)
        desktop.xdotool("mousedown", 1)
        steps = (
            f"mousemove --window {desktop.window} {PAW[0]} {PAW[1] - 9 - step % 90} sleep 0.005"
            for step in range(800)
        )
        mouse = threading.Thread(target=desktop.xdotool, args=" ".join(steps).split())
        mouse.start()
        frames = max(frames_and_cpu()[0] for _ in range(ROUNDS))
        mouse.join()
        desktop.type("ctrl+q")
        desktop.xdotool("mouseup", 1)
        return frames

    try:
        desktop.await_viewer()
        played, idle = frames_and_cpu_after("space")[0], frames_and_cpu_after("v")
        posed = frames_while_pulling()
        desktop.type("g")
        print(json.dumps([played, posed, frames_and_cpu_after("space")[0], *idle]))
    finally:
        desktop.type("ctrl+q")


if __name__ == "__main__":
    with mock.patch.object(_gl, "present_frame", wraps=_gl.present_frame) as counter:
        threading.Thread(target=watch, args=(Desktop(sys.argv[1]), counter)).start()
        mp.view(mp.samples.dance())
