"""Makes docs/images/viewer.png. It needs Xvfb and xdotool. Run it as python -m docs.figures.viewer."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

import morphpose as mp
from benchmarks.desktop import virtual_desktop

WIDTH, HEIGHT, GAP = 640, 480, 8
STRETCH = (0.95, 0.68)  # brings the dance's keys in from the window's edges

space = mp.samples.dance()
for name, site in zip(space.names, space.sites * STRETCH, strict=True):
    space.move(name, site)
take = space.takes["dance"]
space.takes["dance"] = mp.Take(take.points * STRETCH, take.times)

picture = Image.new("RGB", (2 * WIDTH + GAP, HEIGHT), "white")
with virtual_desktop() as desktop, tempfile.TemporaryDirectory() as folder:
    mp.save_project(space, f"{folder}/dance.json")
    command = [sys.executable, "-m", "morphpose", "view", "dance.json", "--size", f"{WIDTH}x{HEIGHT}"]
    with subprocess.Popen(command, cwd=folder, env=desktop.environment):
        desktop.await_viewer()
        desktop.click(WIDTH / 2 - STRETCH[0] * HEIGHT / 2, HEIGHT / 2)
        desktop.click(WIDTH / 2 + 40, HEIGHT / 2 + 40, button=3)
        desktop.type("g")
        time.sleep(1)
        picture.paste(desktop.screenshot())
        desktop.type("space")
        time.sleep(2)
        picture.paste(desktop.screenshot(), (WIDTH + GAP, 0))
        desktop.type("ctrl+q")
picture.save(Path(__file__).parents[1] / "images/viewer.png", optimize=True)
