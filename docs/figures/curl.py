"""Draws docs/images/curl.webp."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import morphpose as mp

WIDTH, HEIGHT = 250, 220

fish = mp.load(mp.samples.path("fish.dae"), targets={"curl": mp.samples.path("fish_curl.dae")})
poses = fish.rest.morph(curl=np.linspace(0, 1, 5))
camera = mp.Camera(azimuth=5, elevation=62, distance=1, target=(-0.035, 0, 0.105))
sheet = Image.new("RGB", (len(poses) * WIDTH, 2 * HEIGHT))
for row, morphing in enumerate(("linear", "gradient")):
    pictures = mp.render(fish.replace(morphing=morphing), poses, size=(WIDTH, HEIGHT), camera=camera)
    sheet.paste(Image.fromarray(np.hstack(pictures)), (0, row * HEIGHT))
    ImageDraw.Draw(sheet).text((10, row * HEIGHT + 8), morphing, "black", ImageFont.load_default(18))
sheet.save(Path(__file__).parents[1] / "images" / "curl.webp", quality=90)
