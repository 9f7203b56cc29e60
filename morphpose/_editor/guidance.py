"""The line of help along the bottom, and the messages above it."""

from morphpose._editor import shapes
from morphpose._editor.session import Mode, Session
from morphpose._editor.shapes import Box, Shape
from morphpose._editor.typeface import label, wrapped

GAP = "   ·   "
LINE = 17
MARGIN = 10
ESSENTIAL_HINTS = 3  # in a narrow window these may take a second line, where the rest are dropped


def hints(session: Session) -> list[str]:
    """What can be done now, the most useful first."""
    keys = len(session.space)
    match session.mode:
        case Mode.PLACE:
            return [
                "Click where the new key should go",
                "It starts from the pose that you see",
                "V cancels",
            ]
        case Mode.POSE if session.key_cycle:
            return ["This key is a clip", "P and a click take this frame as a key", "V blends"]
        case Mode.POSE:
            rig = session.model.rig
            return [
                *(["The sliders set the morphs"] if rig.morph_names else []),
                "Drag turns the pink piece",
                *(["Right click picks another"] if len(rig.names) > 1 else []),
                "P adds a key" + (", V blends" if keys > 1 else ""),
                "Shift+drag moves the piece",
                "Right drag orbits",
            ]
        case Mode.ARMED:
            return [
                "Drag among the keys to record, and let go to play",
                "Or press R, and just move the mouse",
            ]
        case Mode.RECORD:
            seconds = session.now - session.recorder.start if session.recorder else 0
            return [f"Recording, {seconds:.0f} s", "Move the mouse among the keys", "Space stops and plays"]
        case Mode.PLAY:
            return ["Playing the take", "Space stops", "R records another", "Drag a marker to move its key"]
        case Mode.CLIP:
            pause = "Space pauses" if session.paused_at is None else "Space plays on"
            return ["P and a click take this frame as a key", pause, "Left and Right step", "V goes back"]
        case _ if keys < 2:
            clips = ["C plays the model's clips"] if session.model.clips else []
            which = "a second" if keys else "your first"
            return [f"Press P, then click to place {which} key pose", *clips, "Drag to orbit", "Wheel zooms"]
        case _:
            return [
                "Move the mouse to blend the keys",
                "R records",
                "P adds a key",
                *(["Space plays"] if session.take else []),
                "Click a marker to edit it, or drag it",
            ]


def captions(session: Session) -> list[Shape]:
    width, room = session.pad.width, session.pad.width - 2 * MARGIN
    lines = wrapped(GAP.join(hints(session)), room, 3, GAP)
    enough = len(lines[0].split(GAP)) >= ESSENTIAL_HINTS or session.pad.height < 240
    lines = lines[: 1 if enough else 2]
    top = session.pad.height - LINE * len(lines) - 8
    drawn: list[Shape] = [Box(0, top, width, session.pad.height - top, shapes.VEIL)]
    drawn += _centred(lines, width, top + 4, shapes.INK, room)

    message = session.message if session.now < session.message_ends else ""
    if message := session.blending.error or message:
        lines = wrapped(message, room - 2 * MARGIN, 4)
        top -= LINE * len(lines) + 18
        texts = _centred(lines, width, top + 5, shapes.PAPER, room - 2 * MARGIN)
        span = max(text.width for text in texts) + 2 * MARGIN
        color = shapes.RED if session.blending.error or session.message_is_error else shapes.INK
        drawn += [Box((width - span) / 2, top, span, LINE * len(lines) + 10, color, 6), *texts]
    return drawn


def _centred(lines: tuple[str, ...], width: float, top: float, color: str, room: float) -> list[shapes.Text]:
    texts = (label(0, top + LINE * (row + 0.5), line, color, room) for row, line in enumerate(lines))
    return [text._replace(x=(width - text.width) / 2) for text in texts]
