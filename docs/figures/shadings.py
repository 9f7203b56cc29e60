"""Draws docs/images/shadings.png."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import morphpose as mp

WIDTH, HEIGHT, CAPTION = 200, 260, 22
SHADINGS = "flat", "smooth", "cel", "unlit", "clay"

space = mp.samples.dance()
sheet = Image.new("RGB", (len(SHADINGS) * WIDTH, HEIGHT + CAPTION), "white")
for column, shading in enumerate(SHADINGS):
    picture = mp.render(space.model, space((0.8, 0)), size=(WIDTH, HEIGHT), shading=shading)
    sheet.paste(Image.fromarray(picture), (column * WIDTH, 0))
    ImageDraw.Draw(sheet).text(
        ((column + 0.5) * WIDTH, HEIGHT), shading, "black", ImageFont.load_default(15), "ma"
    )
sheet.save(Path(__file__).parents[1] / "images" / "shadings.png", optimize=True)
