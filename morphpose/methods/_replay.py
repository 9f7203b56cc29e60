"""Replaying a clip on a pad: the one reconstruction that tables, plots and videos all use."""

import numpy as np

from morphpose import metrics
from morphpose._animation.clip import Clip
from morphpose._base.blas import one_blas_thread
from morphpose._spaces.fitting.tracking import plays_in_place
from morphpose._spaces.space import PoseSpace
from morphpose.motion._in_place import with_root_of


def replay(space: PoseSpace, clip: Clip) -> Clip:
    """What `space` makes of `clip` by tracking it. A root path that tracking leaves out is put back."""
    with one_blas_thread():  # so that the result doesn't depend on their number, which an executor may set
        played = space.animate(space.track(clip))
    return with_root_of(space.model, played, clip) if plays_in_place(space._state, clip) else played


def replay_errors(space: PoseSpace, clips: list[Clip]) -> tuple[float, float]:
    """The metrics `rotation` and `vertex` of the replays, over all the frames of `clips`."""
    errors = []
    for clip in clips:
        played = replay(space, clip)
        errors.append([metric(space.model, played, clip) for metric in (metrics.rotation, metrics.vertex)])
    degrees, meters = np.average(errors, axis=0, weights=[len(clip.times()) for clip in clips])
    return float(degrees), float(meters)
