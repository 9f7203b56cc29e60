"""The shapes that show the keys on the pad: markers, halos, labels and thumbnails."""

from collections.abc import Mapping

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.pad_style import PAD_STYLE
from morphpose._base.placing import Placer
from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.session import Session
from morphpose._editor.shapes import Box, Picture, Shape, disc
from morphpose._editor.thumbnails import SIDE
from morphpose._editor.typeface import label
from morphpose._editor.view3d.picking import sample_points

LABEL_HEIGHT = 18


def markers(
    session: Session,
    weights: F64 | None,
    marked: str | None,
    hovered: str | None,
    pictures: Mapping[str, Picture],
) -> list[Shape]:
    """The shapes of all the keys, back to front. The `marked` key has the cursor's colour."""
    names, pixels, placer = session.space.names, session.pad.markers.tolist(), Placer(*session.pad.size)
    for box in session.pad.covered:
        placer.block(box.x, box.y, box.width, box.height)
    placer.block_discs(pixels, PAD_STYLE.marker_radius)
    known_weights = np.zeros(len(names)) if weights is None else weights
    focused = [key for key, name in enumerate(names) if name in (marked, hovered)]
    labels: list[Shape] = []
    for rank, key in enumerate(PAD_STYLE.labelled_keys(known_weights, focused)):
        weight = None if weights is None else weights[key]
        labels += _label(placer, pixels[key], names[key], weight, is_vital=rank <= len(focused))
    halos: list[Shape] = []
    dots: list[Shape] = []
    for name, (x, y), weight in zip(names, pixels, known_weights.tolist(), strict=True):
        if radius := PAD_STYLE.halo_radius(weight):
            halos.append(disc((x, y), radius, PAD_STYLE.halo_color(weight)))
        radius = PAD_STYLE.marker_radius + (2 if name == hovered else 0)
        dots += [
            disc((x, y), radius + PAD_STYLE.outline_width, PAD_STYLE.outline_color),
            disc((x, y), radius, PAD_STYLE.cursor_color if name == marked else PAD_STYLE.marker_color),
        ]
    thumbnails = [
        shape
        for name, pixel in zip(names, pixels, strict=True)
        if name in pictures
        for shape in _thumbnail(placer, pictures[name], pixel)
    ]
    return halos + thumbnails + labels + dots


def clear_of_figure(
    session: Session, pictures: dict[str, Picture], hovered: str | None
) -> dict[str, Picture]:
    """The thumbnails that are outside the resting figure's bounding box, and the hovered key's."""
    if not pictures:
        return pictures
    outline = session.camera.viewport(session.pad.size, None).pixels(sample_points(session.model))
    middles = session.pad.markers - (0, SIDE / 2)
    is_over = ((middles > outline.min(axis=0)) & (middles < outline.max(axis=0))).all(axis=1)
    hidden = {name for name, over in zip(session.space.names, is_over, strict=True) if over} - {hovered}
    return {name: picture for name, picture in pictures.items() if name not in hidden}


def _label(placer: Placer, pixel: Pixel, name: str, weight: float | None, *, is_vital: bool) -> list[Shape]:
    """A key's name and weight on a rounded box, or nothing if there is no free position."""
    text = label(0, 0, name, PAD_STYLE.name_color, 120, 12)
    number = None if weight is None else label(0, 0, f"{weight:z.2f}", PAD_STYLE.weight_color, 60, 12)
    width = text.width + 12 + (5 + max(number.width, 24) if number else 0)
    corners = PAD_STYLE.label_corners(pixel, width, LABEL_HEIGHT, placer.width)
    if not (corner := placer.place(width, LABEL_HEIGHT, corners, is_vital=is_vital)):
        return []
    left, middle = corner[0], corner[1] + LABEL_HEIGHT / 2
    drawn: list[Shape] = [
        Box(*corner, width, LABEL_HEIGHT, PAD_STYLE.label_color, LABEL_HEIGHT / 2),
        text._replace(x=left + 6, y=middle),
    ]
    return [*drawn, number._replace(x=left + 11 + text.width, y=middle)] if number else drawn


def _thumbnail(placer: Placer, picture: Picture, pixel: Pixel) -> list[Shape]:
    """A thumbnail above its marker, beside it or below its label, whichever is free first."""
    (x, y), side, gap = pixel, picture.width, PAD_STYLE.label_gap
    corners = (
        (x - side / 2, y - gap - side),
        (x + gap, y - side + LABEL_HEIGHT / 2),
        (x - gap - side, y - side + LABEL_HEIGHT / 2),
        (x - side / 2, y + gap + LABEL_HEIGHT + 2),
    )
    if not (corner := placer.place(side, side, corners)):
        return []
    left, top = map(round, corner)
    return [Box(left, top, side, side, shapes.PAPER + "a0", 8), picture._replace(x=left, y=top)]
