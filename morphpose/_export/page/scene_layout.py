"""The parts of a page's scene that depend on the motion: camera views, shadow map and label anchors."""

import math

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._export.page.options import PageOptions
from morphpose._geometry.camera import Camera
from morphpose._rendering.following import NodePath, followed_node
from morphpose._rendering.framing import clip_batches, frame_points
from morphpose._rendering.packing import Packable, packable_ground, packable_view
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import checked_color

ASPECTS = (0.5, 0.7, 1.0, 1.4, 2.0)  # the aspect ratios for which a view is framed
MAX_FRAMED_POSES = 48
BAR_WIDTH = 0.14  # about that of a colour bar, as a fraction of the picture's height
PATH_KEYS_PER_SECOND, MAX_PATH_KEYS = 20, 4096
SHADOW_MARGIN = 0.25  # around the sampled poses' shadows, as a fraction of the figure's size


def packable_layout(scene: Scene, options: PageOptions, motion: Clip | Pose) -> Packable:
    """A `SceneLayout` of browser/player.js, for a clip or for the poses seen while no clip plays."""
    if isinstance(motion, Clip):
        clip, poses = motion, motion(np.linspace(motion.start, motion.end, MAX_FRAMED_POSES))
    else:
        clip, poses = Clip.from_keys(motion[:1], [0]), motion
    model, keys = scene.model, min(math.ceil(clip.duration * PATH_KEYS_PER_SECOND), MAX_PATH_KEYS)
    times = np.linspace(clip.start, clip.end, keys + 1)
    camera = options.camera or Camera()
    node = None if camera.follow is None else followed_node(model, camera.follow, scene.aliases)
    clouds = [
        scene.framed_points(pose, None if node is None else model.positions(pose)[node]) for pose in poses
    ]
    # The page takes the widest view that fits. If none does, it takes the narrowest and moves the eye back.
    aspects = (1.0,) if camera.distance else ASPECTS
    bars = len(scene.coloring.bars) if scene.coloring else 0
    views = (
        frame_points(model, camera, aspect, clouds, min(bars * BAR_WIDTH / aspect, 0.4)) for aspect in aspects
    )
    layout: Packable = {
        "views": [
            {"aspect": aspect, **packable_view(view)} for aspect, view in zip(aspects, views, strict=True)
        ],
        "anchors": [_path(times, anchors) for anchors in _anchors(scene, clip, times)],
    }
    if node is not None:
        layout["trail"] = _path(times, NodePath(model, node, clip)(times))
    if scene.ground:
        points = (model._surface.points(pose)[0] for pose in poses)
        layout["ground"] = packable_ground(
            scene.ground.shadow_map(points, SHADOW_MARGIN * scene.ground.size),
            None if options.background is None else checked_color(options.background),
        )
    return layout


def _anchors(scene: Scene, clip: Clip, times: F64) -> list[F64]:
    """For each label, its anchor at each time; shape (T, 3)."""
    batches = clip_batches(scene.model, clip, times) if scene.labels else ()
    clouds = (points for _, poses in batches for points in scene.model._surface.points(poses))
    frames = ([label.anchor(points) for label in scene.labels] for points in clouds)
    return [np.array(positions) for positions in zip(*frames, strict=True)]


def _path(times: F64, positions: F64) -> Packable:
    return {"times": times - times[0], "values": positions.astype(np.float32), "kind": "linear"}
