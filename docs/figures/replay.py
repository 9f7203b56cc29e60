"""Prints the tables of docs/fitting.md, and draws its picture. It needs MORPHPOSE_CORPUS."""

import os
import warnings
from pathlib import Path

import numpy as np
from matplotlib import pyplot

import morphpose as mp
from benchmarks.fitting import plain_fit
from morphpose.schemes._catalog import NAMES

KEYS = 20

warnings.simplefilter("ignore", mp.MorphposeWarning)
corpus = Path(os.environ["MORPHPOSE_CORPUS"])
body = mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
jumps = body.clips["cmu_01_01"].trim(1 / 120, body.clips["cmu_01_01"].end)  # its first frame is a T-pose

columns = {}
for layout in ("neutral", "fitted"):
    pads = [mp.methods.Pad(scheme, keys=KEYS, layout=layout) for scheme in NAMES]
    table = mp.experiment(body, pads, test=jumps, seeds=10, metrics="position").to_markdown().splitlines()
    columns[layout] = [line.split(" | ")[1].rstrip(" |") for line in table[2 : 2 + len(NAMES)]]
    print(layout, *table[2 + len(NAMES) :])
print("| Scheme | Neutral | Fitted |\n|---|--:|--:|")
for scheme, *cells in zip(NAMES, *columns.values(), strict=True):
    print(f"| `{scheme}` | {' | '.join(cells)} |")

times = np.arange(jumps.start, jumps.end, 1 / 30)
poses = mp.motion.in_place(body, jumps)(times)
truth, counts = body.positions(poses), (10, 20, 40)
capture = mp.Clip.from_keys(poses, times)
spaces = [mp.PoseSpace.from_clips(body, capture, keys=count, in_place=False) for count in counts]
methods = {
    "k-means keys and classical scaling": [plain_fit(poses, count) for count in counts],
    "`from_clips`": [body.positions(pad.animate("take")(times)) for pad in spaces],
}
print("\n| Method | 10 keys | 20 keys | 40 keys |\n|---|--:|--:|--:|")
for method, replays in methods.items():
    errors = (np.linalg.norm(replay.reshape(truth.shape) - truth, axis=2).mean() for replay in replays)
    print(f"| {method} | {' | '.join(f'{100 * body.meters_per_unit * error:.2f} cm' for error in errors)} |")

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10.5, 3.9), layout="constrained")
panda = mp.samples.character()
capture = mp.samples.walk().looped().trim(0, 2).then(mp.samples.dance().animate("dance"), fade=0.5)
mp.plot.take_path(mp.PoseSpace.from_clips(panda, capture), ax=left)
mp.plot.error_by_keys(panda, capture, schemes=["heightfield", "inverse-square", "barycentric"], ax=right)
figure.savefig(Path(__file__).parents[1] / "images" / "fitting.webp", dpi=100)
