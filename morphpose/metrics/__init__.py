"""The usual measures of a motion, by itself or against the truth.

A motion and its truth are clips, or batches of poses whose last axis is time. Clips are compared at the
truth's frames, `truth.times()`. A clip that doesn't cover the truth's span must last as long, and the two
then start together. End sites, which only mark where bones end, never count as joints.
"""

from morphpose.metrics._errors import position, rotation, vertex
from morphpose.metrics._inbetweening import l2p, l2q, npss
from morphpose.metrics._quality import edge_distortion, foot_slide, jerk

__all__ = ["edge_distortion", "foot_slide", "jerk", "l2p", "l2q", "npss", "position", "rotation", "vertex"]
