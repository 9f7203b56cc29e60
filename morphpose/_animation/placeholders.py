"""Recognising the clip that an exporter writes for a character that has no animation.

Mixamo's has two frames, in a pose near the rest pose. Left among real clips, it is what a viewer opens.
"""

import re

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.transforms import degrees_between

EXPORTERS_NAME = re.compile(r"mixamo\.com|Take 001")
LONGEST = 0.051  # seconds: the gap between two frames, at the slowest usual rate
# How far it may be from rest: in degrees, and as a fraction of the longest bone or of a morph.
MOST_DEGREES, MOST_SHIFT = 20, 0.1


def is_unnamed_pose(name: str, clip: Clip) -> bool:
    """Whether the clip is only a pose, under the name that an exporter gives to everything."""
    return clip.duration <= LONGEST and bool(EXPORTERS_NAME.search(name))


def is_brief_rest(clip: Clip, rest: Pose) -> bool:
    """Whether the clip is only a pose, and is near `rest`."""
    if clip.duration > LONGEST:
        return False
    poses, longest = clip([clip.start, clip.end]), abs(rest.translation).max(initial=0)
    return (
        bool((degrees_between(poses.rotation, rest.rotation) <= MOST_DEGREES).all())
        and np.allclose(poses.translation, rest.translation, rtol=0, atol=MOST_SHIFT * longest)
        and np.allclose(poses.scale, rest.scale, rtol=MOST_SHIFT, atol=0)
        and np.allclose(poses.morphs, rest.morphs, rtol=0, atol=MOST_SHIFT)
    )


def is_placeholder(name: str, clip: Clip, rest: Pose) -> bool:
    return is_unnamed_pose(name, clip) and is_brief_rest(clip, rest)


def without_placeholders(clips: dict[str, Clip], rest: Pose) -> dict[str, Clip]:
    """The clips that aren't placeholders; or all of them, if there are no others."""
    return {name: clip for name, clip in clips.items() if not is_placeholder(name, clip, rest)} or clips
