"""Prints the sizes in docs/web.md, and draws its picture. Run it as python -m docs.figures.web."""

import tempfile
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

import morphpose as mp
from tests.web.browsing import Visit, launched


def scattered(count: int) -> mp.PoseSpace:
    dance = mp.samples.dance()
    space = mp.PoseSpace(dance.model)
    for point in np.random.default_rng(0).uniform(-1, 1, (count, 2)):
        space.add(point, dance(point))
    return space


def print_sizes(page: Path) -> None:
    for count in (5, 30, 100, 1000):
        print(f"{count} keys: {mp.export(scattered(count), page).stat().st_size / 1000:.0f} kB")


def draw_picture(page: Path) -> None:
    picture = Image.new("RGB", (900, 440), "white")
    with launched() as browser:
        mp.export(mp.samples.dance(), page)
        wide = Visit(browser.new_page(viewport={"width": 620, "height": 440}), page)
        wide.page.mouse.move(*wide.pixel((0.55, 0.3)))
        wide.picture()
        picture.paste(Image.open(BytesIO(wide.page.screenshot())))
        mp.export(mp.samples.fish(), page, clips={"swim": mp.samples.swim()})
        narrow = Visit(browser.new_page(viewport={"width": 260, "height": 440}, has_touch=True), page)
        narrow.slide("Time", 0.1)
        narrow.picture()
        picture.paste(Image.open(BytesIO(narrow.page.screenshot())), (640, 0))
    picture.save(Path(__file__).parents[1] / "images/web.webp", quality=88)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_sizes(Path(folder, "page.html"))
        draw_picture(Path(folder, "page.html"))
