"""The parts of a page's scene that depend on the motion: camera views, shadow map and label anchors."""

import math

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._geometry.camera import Camera
from morphpose._rendering.following import NodePath, followed_node
from morphpose._rendering.framing import clip_batches, frame
from morphpose._rendering.packing import Packable, packable_ground, packable_view
from morphpose._rendering.scene import Scene

ASPECTS = (0.5, 0.7, 1.0, 1.4, 2.0)  # the aspect ratios for which a view is framed
MAX_FRAMED_POSES = 48
PATH_KEYS_PER_SECOND, MAX_PATH_KEYS = 20, 4096
SHADOW_MARGIN = 0.25  # around the sampled poses' shadows, as a fraction of the figure's size


def packable_layout(scene: Scene, camera: Camera | None, motion: Clip | Pose) -> Packable:
    """A `SceneLayout` of browser/player.js, for a clip or for the poses seen while no clip plays."""
    if isinstance(motion, Clip):
        clip, poses = motion, motion(np.linspace(motion.start, motion.end, MAX_FRAMED_POSES))
    else:
        clip, poses = Clip.from_keys(motion[:1], [0]), motion
    model, keys = scene.model, min(math.ceil(clip.duration * PATH_KEYS_PER_SECOND), MAX_PATH_KEYS)
    times = np.linspace(clip.start, clip.end, keys + 1)
    # The page takes the widest view that fits. If none does, it takes the narrowest and moves the eye back.
    aspects = (1.0,) if camera and camera.distance else ASPECTS
    layout: Packable = {
        "views": [
            {"aspect": aspect, **packable_view(frame(model, camera, aspect, poses, scene.labels))}
            for aspect in aspects
        ],
        "anchors": [_path(times, anchors) for anchors in _anchors(scene, clip, times)],
    }
    if camera and camera.follow is not None:
        layout["trail"] = _path(times, NodePath(model, followed_node(model, camera.follow), clip)(times))
    if scene.ground:
        clouds = (model._surface.points(pose)[0] for pose in poses)
        layout["ground"] = packable_ground(scene.ground.shadow_map(clouds, SHADOW_MARGIN * scene.ground.size))
    return layout


def _anchors(scene: Scene, clip: Clip, times: F64) -> list[F64]:
    """For each label, its anchor at each time; shape (T, 3)."""
    batches = clip_batches(scene.model, clip, times) if scene.labels else ()
    clouds = (points for _, poses in batches for points in scene.model._surface.points(poses))
    frames = ([label.anchor(points) for label in scene.labels] for points in clouds)
    return [np.array(positions) for positions in zip(*frames, strict=True)]


def _path(times: F64, positions: F64) -> Packable:
    return {"times": times - times[0], "values": positions.astype(np.float32), "kind": "linear"}
