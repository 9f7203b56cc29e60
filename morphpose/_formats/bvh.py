"""BVH motion capture. C parses the text (csrc/core/parse/bvh/bvh.h), and this builds the skeleton."""

from typing import get_args

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import WIDTHS, Channel, Track
from morphpose._body.body import END_SITE_SUFFIX, with_inferred_axis_and_unit
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset


def read(source: Source) -> Asset:
    parsed = Parsed(source, _core.parse_bvh)
    joints, frames = parsed["joints"], int(parsed["frames"])
    names, parents = parsed.strings(joints["name"]), joints["parent"].tolist()
    for end in np.flatnonzero(joints["is_end"]).tolist():
        names[end] = names[parents[end]] + END_SITE_SUFFIX
    rest = Pose(Rig(names, parents), joints["offset"])
    if not frames:
        return with_inferred_axis_and_unit(Asset(rest, (), ()))
    times, rows = (
        np.arange(frames, dtype=np.float64) * float(parsed["frame_time"]),
        parsed["values"].reshape(frames, -1),
    )
    tracks = tuple(
        Track(channel, node, times, rows[:, first : first + WIDTHS[channel]])
        for node, columns in enumerate(joints["columns"].tolist())
        for channel, first in zip(get_args(Channel), columns, strict=False)
        if first >= 0
    )
    clips = {source.path.stem: Clip(Keyframes(rest, tracks), 0, times[-1])}
    return with_inferred_axis_and_unit(Asset(rest, (), (), clips=clips))
