"""Draws docs/images/plots.png."""

from pathlib import Path

from matplotlib import pyplot
from PIL import Image

import morphpose as mp

space = mp.samples.dance()
figure = pyplot.figure(figsize=(10, 6.6), dpi=90, layout="constrained")
top, bottom = figure.subfigures(2)
mp.plot.weight_field(space, "cheer", ax=top.add_subplot(131), scheme="local-heightfield")
mp.plot.height_field(space, "stand", ax=top.add_subplot(132, projection="3d"))
mp.plot.dominant_key(space, ax=top.add_subplot(133))
left, right = bottom.subplots(1, 2, width_ratios=(3, 2))
mp.plot.weights_along(space, ax=left)
mp.plot.contact_sheet(space, ax=right, grid=3)

path = Path(__file__).parents[1] / "images" / "plots.png"
figure.savefig(path)
Image.open(path).convert("RGB").quantize(dither=Image.Dither.NONE).save(path, optimize=True)
