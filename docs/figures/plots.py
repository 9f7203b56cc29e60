"""Draws the pictures of docs/schemes.md and docs/comparing.md."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image

import morphpose as mp

SITES = [
    (-0.35, -0.2), (-1, -0.9), (0.1, -1), (1, -0.8), (-1, 0.1), (0.3, -0.3),
    (1, 0.15), (-0.4, 0.5), (0.35, 0.35), (-0.9, 1), (0.1, 1), (0.95, 0.9),
]  # fmt: skip


def save(figure: Figure, name: str) -> None:
    path = Path(__file__).parents[1] / "images" / name
    figure.savefig(path, dpi=110)
    Image.open(path).convert("RGB").quantize(kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)


def lettered_space() -> mp.PoseSpace:
    space = mp.PoseSpace(mp.samples.pyramid())
    for name, site in zip("ABCDEFGHIJKL", SITES, strict=True):
        space.add(site, space.model.rest, name=name)
    return space


def gallery() -> Figure:
    names = [
        *("heightfield", "thin-plate", "inverse-square", "nearest"),
        *("local-heightfield", "gradient-band", "barycentric", "natural-neighbor"),
    ]
    figure, axes = pyplot.subplots(2, 4, figsize=(10, 5.3), layout="constrained")
    for ax, name in zip(axes.flat, names, strict=True):
        mp.plot.weight_field(lettered_space(), "A", ax=ax, scheme=name, colorbar=False)
        ax.set(title=name, xticks=[], yticks=[])
    figure.colorbar(axes[0, 0].images[0], ax=axes, label="weight of A", ticks=[-1, 0, 1], shrink=0.6)
    return figure


def locality() -> Figure:
    space = lettered_space()
    figure, (*maps, cut) = pyplot.subplots(1, 3, figsize=(10, 3.3), layout="constrained")
    line = np.linspace(SITES[0], (1.3, -0.2), 300)
    for ax, name, color in zip(maps, ["heightfield", "local-heightfield"], ["C0", "C1"], strict=True):
        space.scheme = name
        mp.plot.weight_field(space, "A", ax=ax, colorbar=False).plot(*line.T, color=color)
        cut.plot(line[:, 0], space.weights(line)[:, 0], color=color, label=name)
    cut.set(xlabel="x", ylim=(-0.06, 0.1))
    cut.set_title("weight of A along the line", fontsize="medium")
    cut.grid(linewidth=0.4)
    cut.legend()
    return figure


def rotations() -> Figure:
    rest = mp.Pose(mp.Rig(["arm"], [-1]))
    weights = np.linspace(-0.5, 1.5, 401)
    figure, ax = pyplot.subplots(figsize=(5.5, 3), layout="constrained")
    for method in ("matrix", "nlerp", "geodesic"):
        poses = mp.blend(rest.rotate("arm", z=[0, 140]), np.column_stack([1 - weights, weights]), method)
        angles = np.unwrap(np.degrees(2 * np.arctan2(*poses.rotation[:, 0, 2:].T)), period=360)
        ax.plot(weights, angles, label=method)
    ax.set(xlabel="weight of the second key", ylabel="degrees", xticks=[0, 0.5, 1], yticks=[0, 70, 140])
    ax.grid(linewidth=0.4)
    ax.legend()
    return figure


def kinds_of_plot() -> Figure:
    space = mp.samples.dance()
    figure = pyplot.figure(figsize=(10, 6.6), layout="constrained")
    top, bottom = figure.subfigures(2)
    mp.plot.weight_field(space, "cheer", ax=top.add_subplot(131), scheme="local-heightfield")
    mp.plot.height_field(space, "stand", ax=top.add_subplot(132, projection="3d"))
    mp.plot.dominant_key(space, ax=top.add_subplot(133))
    left, right = bottom.subplots(1, 2, width_ratios=(3, 2))
    mp.plot.weights_along(space, ax=left)
    mp.plot.contact_sheet(space, ax=right, grid=3)
    return figure


save(gallery(), "schemes.png")
save(locality(), "locality.png")
save(rotations(), "rotations.png")
save(kinds_of_plot(), "plots.png")
