"""Prints a hash of each of a few results that must be the same on every platform."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np

import morphpose as mp

SIZE = (200, 150)


def pictures(folder):
    mp.save_project(mp.samples.dance(), folder / "dance.json")
    space = mp.load_project(folder / "dance.json")
    dance, fish = space.animate("dance"), mp.samples.fish()
    for shading in ("flat", "smooth", "cel", "unlit", "clay"):
        yield shading, mp.render(space.model, dance(1.3), size=SIZE, shading=shading)
    yield "on the ground", mp.render(space.model, dance(2.1), size=SIZE, ground=True)
    yield "morphed", mp.render(fish, mp.samples.swim()(0.3), size=SIZE, antialias=False)
    yield "through GLB", mp.render(mp.load(mp.export(fish, folder / "fish.glb")), size=SIZE)
    for scheme in ("inverse-square", "thin-plate", "natural-neighbor", "gradient-band"):
        space.scheme = scheme
        yield scheme, mp.render(space.model, space((0.3, 0.2)), size=SIZE)
    mp.record(space.model, dance.trim(0, 1), folder / "frame.png", size=SIZE, fps=4)
    for path in sorted(folder.glob("frame_*.png")):
        yield path.name, mp.load_image(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, picture in pictures(Path(scratch)):
            print(hashlib.sha256(np.ascontiguousarray(picture)).hexdigest(), name)
