"""One HTML file that holds a model, its motions and the code to play them."""

import base64
import html
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from string import Template

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take, lap_of, take_key_times
from morphpose._animation.tracks import flat_poses
from morphpose._base.errors import check_limit
from morphpose._base.files import write_bytes
from morphpose._base.labels import without_shared_start
from morphpose._base.messages import one_line
from morphpose._base.progress import progress
from morphpose._export.page.cycles import packable_tracks
from morphpose._export.page.keys import packable_keys
from morphpose._export.page.nonlinear_morphs import bake_nonlinear_morphs, possible_morphs
from morphpose._export.page.pad import PagePad
from morphpose._export.page.scene_layout import MAX_FRAMED_POSES, packable_layout
from morphpose._rendering.packing import Packable, pack, packable_mesh
from morphpose._rendering.scene import Scene
from morphpose._rendering.scripts import script, source, stylesheet
from morphpose._spaces.cycle_blending import Pace
from morphpose._spaces.cycles import poses_at
from morphpose._spaces.space import PoseSpace, blends_like

BROWSER = "_export/page/browser"
PACE_STEP = 8  # the page gets one in this many of the samples of a take's phase
FRAMED_PHASES = 8  # the number of phases at which a key that is a clip is framed
MAX_BYTES = 2**28  # in base 64, this is close to the longest string that browsers allow


def write_page(space: PoseSpace, scene: Scene, path: Path, clips: Mapping[str, Clip]) -> None:
    """Write a page. `scene` must be a scene of the space's model."""
    content = zlib.compress(pack(packable_page(space, scene, clips)))
    check_limit(len(content), MAX_BYTES, "bytes in a web page")
    page = Template(source(f"{BROWSER}/page.html")).substitute(
        title=html.escape(one_line(path.stem)),
        copyright=html.escape(one_line(space.model._asset.copyright)),
        style=stylesheet(f"{BROWSER}/page.css"),
        content=base64.b64encode(content).decode(),  # so that no name in it is parsed as markup
        script=script(f"{BROWSER}/page.js"),
    )
    write_bytes(path, page.encode())


def packable_page(space: PoseSpace, scene: Scene, clips: Mapping[str, Clip]) -> Packable:
    """The `PageData` of browser/player.js."""
    model, skin = space.model, scene.draw_list.surface.points.skin
    takes = {name: take for name, clip in clips.items() if (take := _take_of(clip, space))}
    pad = PagePad(space.sites, takes.values()) if len(space) else None
    groups, motions = model.rig.morph_groups, []
    for name, clip in progress(clips.items(), len(clips), "clip"):
        motion = {"name": name, "duration": clip.duration, **packable_layout(scene, space.camera, clip)}
        if pad and name in takes and pad.can_follow(takes[name]):
            motions.append({**motion, "path": _path(takes[name], pad), "phases": _phases(takes[name], space)})
        else:
            motions.append({**motion, "tracks": packable_tracks(model, clip)})
    draw_list, kernel_fit, asset = scene.draw_list, None, model._asset
    if draw_list.surface.nonlinear_vertices.size:
        draw_list, kernel_fit = bake_nonlinear_morphs(
            draw_list, model.rest, possible_morphs(space, pad, clips.values())
        )
    return {
        "mesh": packable_mesh(draw_list, has_ground=bool(scene.ground)),
        "labels": [{"text": one_line(label.text), "color": label.color} for label in scene.labels],
        "skeleton": {
            "parents": model.rig.parents,
            "nodes": skin.nodes,
            "offsets": skin.offsets[:, :3],
            "conversion": model._asset.root_transform[:3],
            "inBetweens": [asdict(target) for target in asset.in_betweens],
            "correctives": [asdict(target) for target in asset.correctives],
            "kernelFit": kernel_fit,
        },
        "morphs": [
            {"name": name, "label": label, "members": members}
            for (name, members), label in zip(groups.items(), without_shared_start(list(groups)), strict=True)
        ],
        "rest": flat_poses(model.rest[None]),
        **packable_layout(scene, space.camera, _still_poses(space)),
        "keys": packable_keys(space, pad) if pad else None,
        "motions": motions,
    }


def _take_of(clip: Clip, space: PoseSpace) -> Take | None:
    """The take behind a clip, if the page can reproduce the clip by blending the space's keys along it."""
    played = clip._sampler.performance
    if played is None or played.altered or not blends_like(space, played.pad):
        return None
    first, *_, last = take_key_times(played.take)
    return played.take if (clip.start, clip.end) == (first, last) else None


def _path(take: Take, pad: PagePad) -> Packable:
    times, points = lap_of(take)
    return {"times": times - times[0], "values": pad.to_square(points).astype(np.float32), "step": False}


def _phases(take: Take, space: PoseSpace) -> Packable | None:
    """The phase along a take, as a track. It is float64, as float32 is too coarse for thousands of cycles."""
    keys = space._state.keys
    if not keys.has_clips:
        return None
    pace = Pace.along(take, space.weights, keys.cycles)
    kept = np.append(np.arange(0, len(pace.times) - 1, PACE_STEP), -1)
    return {"times": pace.times[kept] - pace.times[0], "values": pace.phases[kept], "step": False}


def _still_poses(space: PoseSpace) -> Pose:
    """The poses to frame while no clip plays: the keys, or else the rest pose and each morph alone."""
    if len(space):
        keys = space._state.keys
        poses = Pose.concatenate(poses_at(keys.poses, keys.cycles, np.arange(FRAMED_PHASES) / FRAMED_PHASES))
        return poses[:: 1 + len(poses) // MAX_FRAMED_POSES]
    rest = space.model.rest
    names = list(rest.rig.morph_groups)[:MAX_FRAMED_POSES]
    return Pose.stack([rest, *(rest.morph({name: 1}) for name in names)])
