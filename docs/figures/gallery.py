"""Draws the pictures of docs/stage.md."""

from pathlib import Path

import numpy as np
from PIL import Image

import morphpose as mp

IMAGES = Path(__file__).parents[1] / "images"

space = mp.samples.dance()
panda, dance = space.model, space.animate("dance")
styles = [{}, {"skeleton": True}, {"shading": "clay"}, {"shading": "cel", "background": "#232838"}]
camera = mp.Camera(azimuth=20, elevation=16, distance=270, target=(8, 0, 48))
row = [
    mp.render(panda, space((0.8, 0)), size=(300, 340), camera=camera, ground=True, **style)
    for style in styles
]
Image.fromarray(np.hstack(row)).save(IMAGES / "ground.webp", quality=90)

space.scheme = "nearest"
stage = mp.Stage(
    [
        mp.Actor(panda, dance, offset=(-1.2, 0, 0), label="heightfield"),
        mp.Actor(panda, space.animate("dance"), offset=(-0.2, 0, 0), color="#f59e42", label="nearest"),
        mp.Actor(panda, dance, offset=(0.25, 0, 0.3), color="#3b82f6", opacity=0.4, label="ground truth"),
        mp.Actor(panda, space.poses[1], offset=(1.2, 0, 0), opacity=0.5, skeleton=True, label="größe · идти"),
    ]
)
picture = stage.render(1.2, size=(1200, 500), camera=mp.Camera(azimuth=8, elevation=14, fov=20))
Image.fromarray(picture).save(IMAGES / "stage.webp", quality=90)

strobe = mp.plot.strobe(panda, dance, 7, size=(1200, 330)).images[0].get_array()
Image.fromarray(np.asarray(strobe)).save(IMAGES / "strobe.webp", quality=90)
