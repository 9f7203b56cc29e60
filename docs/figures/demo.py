"""Makes docs/images/demo.gif."""

from pathlib import Path

import morphpose as mp

space = mp.samples.dance()
mp.record(
    space.model,
    space.animate("dance"),
    Path(__file__).parents[1] / "images/demo.gif",
    fps=20,
    size=(640, 360),
    camera=mp.Camera(azimuth=16, elevation=8),
    overlay=True,
)
