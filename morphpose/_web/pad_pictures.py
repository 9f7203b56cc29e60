"""Small pictures of a pad, for a notebook's previews. They need no matplotlib, and never run a scheme."""

import numpy as np
from PIL import Image, ImageDraw

from morphpose._analysis.plots.pad_window import on_plane
from morphpose._analysis.plots.pose_pictures import pose_pictures
from morphpose._animation.take import Take, lap_of
from morphpose._base.arrays import F64, U8
from morphpose._base.fonts import draw_text, shortened, text_length
from morphpose._base.pad_style import PAD_STYLE
from morphpose._base.placing import Placer
from morphpose._rendering.color_maps import color_table
from morphpose._spaces.space import PoseSpace

SCALE = 2  # a preview has this many pixels for each of the notebook's, so that it is sharp and smooth
SPACE_SIZE, TAKE_SIZE = np.array([SCALE * 400, SCALE * 300]), np.array([SCALE * 240, SCALE * 200])
POSE_SIDE, FONT_SIZE, DOT_RADIUS = SCALE * 68, SCALE * 11, SCALE * 4
MAX_KEYS = 24  # that may have a label and a picture
MAX_PATH_POINTS = 2000
PATH_COLOR = "#d5dae4"


def space_picture(space: PoseSpace) -> U8:
    """The keys at their sites, with as many names and poses as fit, over the path of the first take."""
    takes = [take for take in space.takes.values() if take.points.shape[1] == space.sites.shape[1]]
    path = _thinned(lap_of(takes[0])[1]) if takes else space.sites[:0]
    low, high = (POSE_SIDE / 2, POSE_SIDE + 2 * DOT_RADIUS), SPACE_SIZE - (POSE_SIDE / 2, 2.4 * FONT_SIZE)
    pixels = _fitted(on_plane(np.vstack([space.sites, path])), np.array(low), high).tolist()
    keys, image = pixels[: len(space)], Image.new("RGBA", tuple(SPACE_SIZE), "white")
    pen, placer = ImageDraw.Draw(image), Placer(*SPACE_SIZE)
    pen.line([tuple(pixel) for pixel in pixels[len(space) :]], PATH_COLOR, SCALE, "curve")
    placer.block_discs(keys, DOT_RADIUS)
    for pixel, name in zip(keys[:MAX_KEYS], space.names, strict=False):
        text = shortened(name, 8 * FONT_SIZE, FONT_SIZE)
        box = text_length(text, FONT_SIZE), 1.2 * FONT_SIZE
        if corner := placer.place(*box, PAD_STYLE.label_corners(pixel, *box, SPACE_SIZE[0])):
            draw_text(pen, (corner[0], corner[1] + box[1] / 2), text, PAD_STYLE.name_color, FONT_SIZE, "lm")
    pictures = pose_pictures(space.model, space.poses[:MAX_KEYS], space.camera, {}, POSE_SIDE)
    height, width = pictures.shape[1:3]
    for (x, y), picture in zip(keys, pictures, strict=False):
        if corner := placer.place(width, height, [(x - width / 2, y - DOT_RADIUS - height - 1)]):
            image.alpha_composite(Image.fromarray(picture), (round(corner[0]), round(corner[1])))
    for pixel in keys:
        pen.circle(pixel, DOT_RADIUS, PAD_STYLE.marker_color)
    return np.array(image)


def take_picture(take: Take) -> U8:
    """The path on the pad's first two axes, from dark to light. For one axis, time runs to the right."""
    times, points = map(_thinned, lap_of(take))
    points = points[:, :2] if points.shape[1] > 1 else np.column_stack([times, points])
    pixels = _fitted(points, np.full(2, 3 * DOT_RADIUS), TAKE_SIZE - 3 * DOT_RADIUS).tolist()
    levels = np.interp(times, times[[0, -1]], (0, 230)).astype(int)  # the map's very end is faint on white
    image = Image.new("RGBA", tuple(TAKE_SIZE), "white")
    pen = ImageDraw.Draw(image)
    for start, end, color in zip(pixels, pixels[1:], color_table("viridis")[levels].tolist(), strict=False):
        pen.line([*start, *end], tuple(color), 2 * SCALE)
        pen.circle(end, SCALE - 0.5, tuple(color))
    pen.circle(pixels[0], DOT_RADIUS, PAD_STYLE.cursor_color)
    return np.array(image)


def _thinned(rows: F64) -> F64:
    return rows[:: 1 + len(rows) // MAX_PATH_POINTS]


def _fitted(points: F64, low: F64, high: F64) -> F64:
    """Points (N, 2) as pixels, with each axis stretched between two corners, and y up."""
    spans = np.ptp(points, axis=0)
    fractions = np.divide(points - points.min(axis=0), spans, out=np.full(points.shape, 0.5), where=spans > 0)
    fractions[:, 1] = 1 - fractions[:, 1]
    return np.asarray(low + fractions * (high - low), np.float64)
