"""The options, recording and morph clip that the commands for videos share."""

import argparse
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from morphpose._animation.clip import Clip, Easing
from morphpose._base.messages import counted, one_line
from morphpose._cli.output import OK
from morphpose._cli.picture import add_picture_options, picture_options
from morphpose._geometry.camera import Camera
from morphpose._model.model import Model
from morphpose._video.record import record
from morphpose._video.stream import frame_count
from morphpose._video.turntable import circling

FPS = 30
DWELL, SECONDS = 0.5, 1.0
EASING: Easing = "smooth"


def rate(word: str) -> float:
    """The `type` of `--fps`: a number, or a ratio such as 30000/1001."""
    try:
        return float(Fraction(word)) if "/" in word else float(word)
    except ArithmeticError as error:
        raise ValueError(word) from error


def add_video_options(parser: argparse.ArgumentParser, default_output: str | None = None) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=default_output is None,
        default=default_output,
        metavar="FILE",
        help="a .mp4, .avi, .webm or .gif, or numbered PNGs such as frame_%%04d.png"
        + (" (default: %(default)s)" if default_output else ""),
    )
    parser.add_argument("--fps", type=rate, help=f"frames a second (default: {FPS})")
    add_picture_options(parser)


def record_video(
    model: Model,
    clip: Clip,
    arguments: argparse.Namespace,
    *,
    overlay: bool,
    camera: Camera | None = None,
    turns: bool = False,
) -> int:
    options, fps = picture_options(arguments, camera), FPS if arguments.fps is None else arguments.fps
    if turns:
        options["camera"] = circling(model, options.get("camera"), clip)
    path = record(model, clip, arguments.output, fps=fps, overlay=overlay, **options)
    print(f"wrote {one_line(str(path))}: {counted(frame_count(clip, fps), 'frame')}")
    return OK


def there_and_back(
    model: Model,
    morphs: Sequence[str],
    dwell: float = DWELL,
    seconds: float = SECONDS,
    easing: Easing = EASING,
) -> Clip:
    """A looping clip that, for each morph, pauses at the base, goes to the target, pauses, and returns."""
    if not (0 <= dwell < math.inf and 0 < seconds < math.inf):
        raise ValueError("--seconds must be more than 0, and --dwell must be 0 or more")
    base = model.rest.morph(dict.fromkeys(morphs, 0))
    poses, steps = [base], [0.0]
    for target in (base.morph({morph: 1}) for morph in morphs):
        for pose, step in ((base, dwell), (target, seconds), (target, dwell), (base, seconds)):
            if step:
                poses.append(pose)
                steps.append(step)
    return Clip.from_keys(poses, np.cumsum(steps), easing=easing)
