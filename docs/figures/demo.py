"""Draws docs/images/demo.gif."""

from pathlib import Path

import morphpose as mp

space = mp.samples.dance()
mp.record(
    space.model,
    space.animate("dance"),
    Path(__file__).parents[1] / "images" / "demo.gif",
    fps=100 / 6,
    size=(600, 360),
    shading="cel",
    camera=mp.Camera(azimuth=22, elevation=8),
    overlay=True,
    ground=True,
)
