"""From a real ASE file, through five poses on the pad and a take, to an MP4."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.video.videos import decoded

SIZE, FPS = (400, 300), 10
EYE, TARGET = (0, -180, 36), (0, 0, 36)

JOB = f"""
import sys
from pathlib import Path
import morphpose as mp

model = mp.load(sys.argv[1])
rest, space = model.rest, mp.PoseSpace(model)
left = rest.rotate("Bip01 L Oberarm", y=-70).translate("Bip01", x=4)
right = rest.rotate("Bip01 R Oberarm", y=70)
space.add((0, 0), rest, name="idle")
space.add((1, 0), left, name="left")
space.add((0, 1), right.rotate("Bip01 L Oberarm", y=-70).translate("Bip01", z=5), name="both")
space.add((-1, 0), right, name="right")
space.add((0, -1), rest.rotate("Bip01 L Oberschenkel", y=50).translate("Bip01", z=-5), name="kick")
space.takes["tour"] = mp.Take(space.sites, times=range(5))
camera = mp.Camera.look_at({EYE}, {TARGET}, up=model.up)
mp.record(model, space.animate("tour"), "job.mp4", size={SIZE}, fps={FPS}, camera=camera)
mp.save_project(space, "job.json")
print(*(word for word in Path("/proc/self/maps").read_text().split() if "libGL" in word or "libEGL" in word))
"""


def blended(space, point):
    """The reference pose at a point: height field weights and mean rotations, from SciPy and NumPy."""
    keys, weights = (
        space.poses,
        RBFInterpolator(space.sites, np.eye(5), kernel="linear", degree=1)([point])[0],
    )
    moments = np.einsum("k,kji,kjl->jil", weights, keys.rotation, keys.rotation)
    rotation = Rotation.from_quat(np.linalg.eigh(moments)[1][..., -1]).as_quat()
    return keys[0].replace(rotation=rotation, translation=np.tensordot(weights, keys.translation, 1))


def silhouette(model, pose):
    x, depth, z = (model.vertices(pose) - EYE).T
    pixels = np.column_stack([x, -z]) / depth[:, None] * SIZE[1] / 2 / np.tan(np.radians(15)) + np.divide(
        SIZE, 2
    )
    image = Image.new("L", (4 * SIZE[0], 4 * SIZE[1]))
    pen = ImageDraw.Draw(image)
    for corners in (4 * pixels)[model.faces].reshape(-1, 6).tolist():
        pen.polygon(corners, 255)
    return np.asarray(image.reduce(4)) > 127


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.mark.linux
def test_the_figure_moves_as_it_should_with_no_display_or_opengl(corpus, tmp_path):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-c", JOB, corpus / "ase/MotionCaptureROM.ase"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "\n", "")

    space, figures = (
        mp.load_project(tmp_path / "job.json"),
        decoded(tmp_path / "job.mp4")[..., :3].min(-1) < 200,
    )
    assert figures.shape == (45, 300, 400)
    on_the_way = {0: (0, 0), 5: (0.5, 0), 10: (1, 0), 20: (0, 1), 27: (-0.7, 0.3), 40: (0, -1), 43: (0, -0.4)}
    expected = [silhouette(space.model, blended(space, point)) for point in on_the_way.values()]
    overlaps = np.array([[overlap(figures[number], shape) for shape in expected] for number in on_the_way])
    assert overlaps.diagonal().min() > 0.85
    assert overlaps[~np.eye(len(overlaps), dtype=bool)].max() < 0.6
