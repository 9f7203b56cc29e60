"""What surrounds a motion on a page: its views, its shadow map, and where its labels go."""

import math

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._geometry.camera import Camera
from morphpose._rendering.following import Trail, followed_node
from morphpose._rendering.framing import clip_batches, frame
from morphpose._rendering.packing import Packable, packable_ground, packable_view
from morphpose._rendering.scene import Scene

ASPECTS = (0.5, 0.7, 1.0, 1.4, 2.0)  # of the pictures that a view is chosen for
MOST_FRAMED_POSES = 48
PATH_KEYS_PER_SECOND, MOST_PATH_KEYS = 20, 4096
SLACK = 0.25  # of the figure's size, around the shadows of the poses that were looked at


def packable_setting(scene: Scene, camera: Camera | None, motion: Clip | Pose) -> Packable:
    """A `Setting` of browser/player.js. A batch of poses is what may be seen while nothing plays."""
    if isinstance(motion, Clip):
        clip, poses = motion, motion(np.linspace(motion.start, motion.end, MOST_FRAMED_POSES))
    else:
        clip, poses = Clip.from_keys(motion[:1], [0]), motion
    model, keys = scene.model, min(math.ceil(clip.duration * PATH_KEYS_PER_SECOND), MOST_PATH_KEYS)
    times = np.linspace(clip.start, clip.end, keys + 1)
    # The page takes the widest view that fits. If none does, it takes the narrowest and moves the eye back.
    aspects = (1.0,) if camera and camera.distance else ASPECTS
    setting: Packable = {
        "views": [
            {"aspect": aspect, **packable_view(frame(model, camera, aspect, poses, scene.labels))}
            for aspect in aspects
        ],
        "anchors": [_path(times, anchors) for anchors in _anchors(scene, clip, times)],
    }
    if camera and camera.follow is not None:
        setting["trail"] = _path(times, Trail(model, followed_node(model, camera.follow), clip)(times))
    if scene.ground:
        clouds = (model._surface.points(pose)[0] for pose in poses)
        setting["ground"] = packable_ground(scene.ground.shadow_map(clouds, SLACK * scene.ground.size))
    return setting


def _anchors(scene: Scene, clip: Clip, times: F64) -> list[F64]:
    """For each label, its place at each time."""
    batches = clip_batches(scene.model, clip, times) if scene.labels else ()
    clouds = (points for _, poses in batches for points in scene.model._surface.points(poses))
    moments = ([label.anchor(points) for label in scene.labels] for points in clouds)
    return [np.array(places) for places in zip(*moments, strict=True)]


def _path(times: F64, places: F64) -> Packable:
    return {"times": times - times[0], "values": places.astype(np.float32), "step": False}
