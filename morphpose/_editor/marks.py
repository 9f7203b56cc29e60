"""The keys on the pad: their markers, halos, tags and thumbnails."""

import math
from collections.abc import Mapping

from morphpose._base.arrays import F64
from morphpose._base.placing import Placer, Rectangle
from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.session import Session
from morphpose._editor.shapes import Box, Shape, Thumbnail, disc
from morphpose._editor.thumbnails import SIDE
from morphpose._editor.typeface import label
from morphpose._editor.view3d.picking import sample_points

MARKER = 6  # its radius
HALO = 20  # how much wider than its marker the halo of a weight of 1 is
MOST_LABELS = 40  # with more keys, only those that count are labelled
HEAVY = 0.05  # the least weight that gives a tag an earlier choice of its place


def markers(
    session: Session,
    weights: F64 | None,
    marked: str | None,
    hovered: str | None,
    pictures: Mapping[str, Thumbnail],
) -> list[Shape]:
    names, pixels = session.space.names, session.pad.markers.tolist()
    amounts = [None] * len(names) if weights is None else weights.tolist()
    halos: list[Shape] = []
    tags: list[tuple[float, Pixel, str, float | None]] = []
    dots: list[Shape] = []
    for name, pixel, weight in zip(names, pixels, amounts, strict=True):
        counts = weight is not None and abs(weight) >= 0.005
        if weight and counts:
            color = shapes.RED if weight > 0 else shapes.BLUE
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
    placer, heaviest = _placer(session), sorted(tags, key=lambda tag: -tag[0])[:MOST_LABELS]
    labels = [shape for tag in heaviest for shape in _tag(session.pad.size[0], placer, *tag[1:])]
    spots = [(pictures[name], pixel) for name, pixel in zip(names, pixels, strict=True) if name in pictures]
    for _, (x, y) in spots:
        placer.block((x - MARKER, y - MARKER, x + MARKER, y + MARKER))
    return halos + [shape for spot in spots for shape in _thumbnail(placer, *spot)] + labels + dots


def clear_of_figure(
    session: Session, pictures: dict[str, Thumbnail], hovered: str | None
) -> dict[str, Thumbnail]:
    """Those whose markers are outside the box around the figure at rest, or under the pointer."""
    if not pictures:
        return pictures
    outline = session.camera.viewport(session.pad.size, None).pixels(sample_points(session.model))
    middles = session.pad.markers - (0, SIDE / 2)
    is_over = ((middles > outline.min(axis=0)) & (middles < outline.max(axis=0))).all(axis=1)
    hidden = {name for name, own in zip(session.space.names, is_over, strict=True) if own} - {hovered}
    return {name: picture for name, picture in pictures.items() if name not in hidden}


def _placer(session: Session) -> Placer:
    """With the controls, and all that is outside the window, already taken."""
    placer, (width, height), far = Placer(), session.pad.size, math.inf
    for box in session.pad.covered:
        placer.block((box.x, box.y, box.x + box.width, box.y + box.height))
    for outside in (
        (-far, -far, far, 0),
        (-far, height, far, far),
        (-far, -far, 0, far),
        (width, -far, far, far),
    ):
        placer.block(outside)
    return placer


def _tag(room: float, placer: Placer, pixel: Pixel, name: str, weight: float | None) -> list[Shape]:
    """The name and weight under a marker; or over it or beside it, if something is in the way."""
    text = label(0, 0, name, shapes.INK, 120, 12)
    number = None if weight is None else label(0, 0, f"{weight:z.2f}", shapes.FAINT, 60, 12)
    width, (x, y) = text.width + 12 + (5 + max(number.width, 24) if number else 0), pixel
    centred = min(max(x - width / 2, 2), room - width - 2)
    starts = (centred, y + 20), (centred, y - 20), (x - 11 - width, y), (x + 11, y), (centred, y + 36)
    if not (place := placer.take((left, middle - 9, left + width, middle + 9) for left, middle in starts)):
        return []
    left, middle = place[0], place[1] + 9
    drawn: list[Shape] = [
        Box(left, middle - 9, width, 18, shapes.VEIL, 9),
        text._replace(x=left + 6, y=middle),
    ]
    return [*drawn, number._replace(x=left + 11 + text.width, y=middle)] if number else drawn


def _thumbnail(placer: Placer, picture: Thumbnail, pixel: Pixel) -> list[Shape]:
    (x, y), side, gap = pixel, picture.side, MARKER + 5
    corners = (
        (x - side / 2, y - gap - side),
        (x + gap, y - side + 9),
        (x - gap - side, y - side + 9),
        (x - side / 2, y + 31),
    )
    choices: list[Rectangle] = [(left, top, left + side, top + side) for left, top in corners]
    if not (place := placer.take(choices)):
        return []
    left, top = round(place[0]), round(place[1])
    return [Box(left, top, side, side, shapes.PAPER + "a0", 8), picture._replace(x=left, y=top)]
