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

fish = mp.load(mp.samples.path("fish.dae"), targets={"curl": mp.samples.path("fish_curl.dae")})
half, actors = fish.rest.morph(curl=0.28), []
width = fish.meters_per_unit * np.ptp(fish.vertices(), axis=0).max()
for column, name in enumerate(("linear", "gradient")):
    model = fish.replace(morphing=name)
    distortion = mp.metrics.edge_distortion(model, half)
    actors.append(mp.Actor(model, half, offset=(column * width, 0, 0), label=name, values=distortion))
picture = mp.Stage(actors, ground=False).render(size=(1200, 440), camera=mp.Camera(-12, 12, fov=15))
Image.fromarray(picture).save(IMAGES / "values.webp", quality=90)

stroll = mp.motion.travel(panda, mp.samples.walk().looped().trim(0, 12))
corner = mp.motion.follow(panda, stroll, [(-130, 40, 0), (-130, -50, 0), (40, -50, 0)])
walker, times = mp.Actor(panda, corner), corner.times()
marks = [mp.Marks(walker.to_stage(mp.motion.root(panda, corner, times)[:, :3, 3]), line=True)]
soles = walker.to_stage(panda.positions(corner(times))) * (1, 0, 1)
for (foot, planted), color in zip(
    mp.motion.contacts(panda, corner, times).items(), ("#3880f5", "#f5781f"), strict=True
):
    marks.append(mp.Marks(soles[planted, panda.rig.index(foot)], color=color, size=0.05))
picture = mp.Stage(walker, marks=marks).render(
    0.8 * corner.duration, size=(1200, 500), camera=mp.Camera(10, 24)
)
Image.fromarray(picture).save(IMAGES / "marks.webp", quality=90)
