"""The viewer in a real window on llvmpipe: its frame rate in play, and what it costs when nothing moves."""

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
ROUNDS = 3  # of which the one with the most frames counts


def rows() -> Iterator[Row]:
    if not all(map(shutil.which, PROGRAMS)):
        raise ImportError("the viewer's benchmark needs xvfb and xdotool")
    with virtual_desktop() as desktop:
        command = [sys.executable, "-m", "benchmarks.viewer", desktop.display]
        environment = {**desktop.environment, "LIBGL_ALWAYS_SOFTWARE": "1"}
        played, idle_frames, idle_cpu = json.loads(subprocess.check_output(command, env=environment))
    assert not idle_frames, "the viewer drew while nothing moved"
    yield Row(
        "Viewer, a frame of the sample's dance at 960×720", "60 frames a second", SECONDS / played, 1 / 60, 1
    )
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

    try:
        desktop.await_viewer()
        print(json.dumps([frames_and_cpu_after("space")[0], *frames_and_cpu_after("v")]))
    finally:
        desktop.type("Escape")


if __name__ == "__main__":
    with mock.patch.object(_gl, "present_frame", wraps=_gl.present_frame) as counter:
        threading.Thread(target=watch, args=(Desktop(sys.argv[1]), counter)).start()
        mp.view(mp.samples.dance())
