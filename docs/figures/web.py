"""Prints the table of docs/web.md, and draws its picture. Run it as python -m docs.figures.web."""

import tempfile
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

import morphpose as mp
from morphpose._export.page.pad import PagePad
from morphpose.schemes._catalog import NAMES
from tests.web.browsing import Visit, launched
from tests.web.unpacking import weights_of

SAMPLES = 100_000


def scattered(count: int) -> mp.PoseSpace:
    dance = mp.samples.dance()
    space = mp.PoseSpace(dance.model)
    for point in np.random.default_rng(0).uniform(-1, 1, (count, 2)):
        space.add(point, dance(point))
    return space


def measured(space: mp.PoseSpace, page: Path) -> str:
    mp.export(space, page)
    positions = np.random.default_rng(1).uniform(-1, 1, (SAMPLES, 2))
    true = space.weights(PagePad(space.sites, space.takes.values()).from_square(positions))
    errors = abs(weights_of(page)(positions) - true).max(axis=1)
    return f"{errors.mean():.4f} | {errors.max():.4f} | {page.stat().st_size / 1000:.0f}"


def print_table(page: Path) -> None:
    spaces = mp.samples.dance(), scattered(30)
    for scheme in NAMES:
        for space in spaces:
            space.scheme = scheme
        print(f"| `{scheme}` | {' | '.join(measured(space, page) for space in spaces)} |")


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
        print_table(Path(folder, "page.html"))
        draw_picture(Path(folder, "page.html"))
