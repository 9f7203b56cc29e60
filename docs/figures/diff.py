"""Draws docs/images/diff.webp."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import morphpose as mp
from tests.web.browsing import launched, screenshot

panda, walk = mp.samples.character(), mp.samples.walk()
limp = mp.Clip(lambda t: walk(t).rotate("left_arm", y=-50), walk.start, walk.end)
with TemporaryDirectory() as folder, launched() as browser:
    old = mp.export(panda, f"{folder}/old.glb", clips={"walk": walk})
    new = mp.export(mp.edit.remove_parts(panda, "right_ear"), f"{folder}/new.glb", clips={"walk": limp})
    page = browser.new_page(viewport={"width": 960, "height": 400})
    page.set_content(mp.diff(old, mp.load(new)).to_html())
    picture = screenshot(page, full_page=True)  # type: ignore[no-untyped-call]
Image.fromarray(picture).save(Path(__file__).parents[1] / "images/diff.webp", quality=90)
