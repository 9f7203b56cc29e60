"""What is drawn on the pad: the keys' markers, the take's path, the cursor and the pivot."""

import math

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.placing import Placer
from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.pad import ScreenPad
from morphpose._editor.posing import pivot_of
from morphpose._editor.session import Mode, Session
from morphpose._editor.shapes import Box, Line, Shape, disc
from morphpose._editor.typeface import label

MARKER = 6  # its radius
HALO = 20  # how much wider than its marker the halo of a weight of 1 is
MOST_LABELS = 40  # with more keys, only those that count are labelled
HEAVY = 0.05  # the least weight that gives a tag an earlier choice of its place
MOST_PATH_POINTS = 1500


def path(session: Session) -> list[Shape]:
    """The take that is being recorded or played."""
    if session.recorder:
        return [Line(session.pad.pixels(session.recorder.trail(MOST_PATH_POINTS)), shapes.RED, 1.5)]
    if session.mode is not Mode.PLAY or not session.take:
        return []
    points = session.take.points
    points = np.vstack([points[: -1 : math.ceil(len(points) / MOST_PATH_POINTS)], points[-1]])
    pixels = session.pad.pixels(points)
    closing: list[Shape] = [Line(pixels[[-1, 0]], shapes.DISABLED, 1)] if session.take.loop else []
    return [*closing, Line(pixels, shapes.ORANGE, 1.5)]


def markers(session: Session, weights: F64 | None, hovered: str | None) -> list[Shape]:
    names, pixels = session.space.names, session.pad.markers(session.space.sites).tolist()
    marked = session.key if session.mode is Mode.POSE or session.shows_field else None
    amounts = [None] * len(names) if weights is None else weights.tolist()
    halos: list[Shape] = []
    tags: list[tuple[float, Pixel, str, float | None]] = []
    dots: list[Shape] = []
    for name, pixel, weight in zip(names, pixels, amounts, strict=True):
        counts = weight is not None and abs(weight) >= 0.005
        if weight and counts:
            color = shapes.BLUE if weight > 0 else shapes.RED
            halos.append(disc(pixel, MARKER + HALO * min(abs(weight), 2) ** 0.5, color + "38"))
        if len(names) <= MOST_LABELS or counts or name in (marked, hovered):
            # The light keys keep their own order, or their tags would jump about with every small change.
            rank = abs(weight) if weight and abs(weight) >= HEAVY else 0
            tags.append((math.inf if name in (marked, hovered) else rank, pixel, name, weight))
        radius = MARKER + 2 if name == hovered else MARKER
        dots += [
            disc(pixel, radius + 1.5, shapes.PAPER),
            disc(pixel, radius, shapes.ORANGE if name == marked else shapes.BLUE),
        ]
    placer, heaviest = Placer(), sorted(tags, key=lambda tag: -tag[0])[:MOST_LABELS]
    return halos + [shape for tag in heaviest for shape in _tag(session.pad, placer, *tag[1:])] + dots


def pointers(session: Session, pose: Pose, pointer: Pixel | None) -> list[Shape]:
    """The playing cursor, the place of the next key, and the selected piece's pivot."""
    drawn: list[Shape] = []
    if session.mode is Mode.PLAY:
        cursor = session.pad.pixels(session.cursor).tolist()
        drawn += [disc(cursor, 8.5, shapes.PAPER), disc(cursor, 6.5, shapes.ORANGE)]
    if session.mode is Mode.PLACE and pointer:
        drawn.append(disc(pointer, MARKER + 4, shapes.ORANGE, 2))
    if session.mode in (Mode.PLACE, Mode.POSE) and (
        pivot := session.lens.pixel(pivot_of(session.model, pose, session.node))
    ):
        arms = [np.add(pivot, ends) for ends in ([(-11, 0), (11, 0)], [(0, -11), (0, 11)])]
        for color, width in ((shapes.PAPER, 3.5), (shapes.INK, 1.5)):
            drawn += [*(Line(arm, color, width) for arm in arms), disc(pivot, 6 + width / 2, color, width)]
    return drawn


def _tag(pad: ScreenPad, placer: Placer, pixel: Pixel, name: str, weight: float | None) -> list[Shape]:
    """The name and weight under a marker; or over it, if the window's edge or another tag is in the way."""
    text = label(0, 0, name, shapes.INK, 120, 12)
    number = None if weight is None else label(0, 0, f"{weight:z.2f}", shapes.FAINT, 60, 12)
    width = text.width + 12 + (5 + max(number.width, 24) if number else 0)
    left = min(max(pixel[0] - width / 2, 2), pad.width - width - 2)
    under, over = max(pixel[1] + 20, 46), min(pixel[1] - 20, pad.height - 42)
    middles = [under] * (pixel[1] < pad.height - 62) + [over] * (over >= 46 or pixel[1] >= pad.height - 62)
    if not (place := placer.take((left, middle - 9, left + width, middle + 9) for middle in middles)):
        return []
    middle = place[1] + 9
    drawn: list[Shape] = [
        Box(left, middle - 9, width, 18, shapes.VEIL, 9),
        text._replace(x=left + 6, y=middle),
    ]
    return [*drawn, number._replace(x=left + 11 + text.width, y=middle)] if number else drawn
