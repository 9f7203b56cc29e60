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
from morphpose._export.page.bending import baked_bending, reachable_morphs
from morphpose._export.page.cycles import packable_tracks
from morphpose._export.page.keys import packable_keys
from morphpose._export.page.pad import PagePad
from morphpose._export.page.setting import MOST_FRAMED_POSES, packable_setting
from morphpose._rendering.packing import Packable, pack, packable_mesh
from morphpose._rendering.scene import Scene
from morphpose._rendering.scripts import script, source, stylesheet
from morphpose._spaces.cycles import Pace, poses_at
from morphpose._spaces.space import PoseSpace, blends_like

BROWSER = "_export/page/browser"
PACE_STEP = 8  # of the times at which a take's phase is known, one in this many goes to the page
FRAMED_PHASES = 8  # of a key that is a clip
MOST_BYTES = 2**28  # browsers' strings end not far beyond this much in base 64


def write_page(space: PoseSpace, scene: Scene, path: Path, clips: Mapping[str, Clip]) -> None:
    """`scene` shows the space's model."""
    content = zlib.compress(pack(packable_show(space, scene, clips)))
    check_limit(len(content), MOST_BYTES, "bytes in a web page")
    page = Template(source(f"{BROWSER}/page.html")).substitute(
        title=html.escape(one_line(path.stem)),
        copyright=html.escape(one_line(space.model._asset.copyright)),
        style=stylesheet(f"{BROWSER}/page.css"),
        content=base64.b64encode(content).decode(),  # so no name in it can be taken for markup
        script=script(f"{BROWSER}/page.js"),
    )
    write_bytes(path, page.encode())


def packable_show(space: PoseSpace, scene: Scene, clips: Mapping[str, Clip]) -> Packable:
    """The `Show` of browser/player.js."""
    model, skin = space.model, scene.draw_list.surface.points.skin
    takes = {name: take for name, clip in clips.items() if (take := _take_of(clip, space))}
    pad = PagePad(space.sites, takes.values()) if len(space) else None
    groups, motions = model.rig.morph_groups, []
    for name, clip in progress(clips.items(), len(clips), "clip"):
        motion = {"name": name, "duration": clip.duration, **packable_setting(scene, space.camera, clip)}
        if pad and name in takes and pad.can_follow(takes[name]):
            motions.append({**motion, "path": _path(takes[name], pad), "phases": _phases(takes[name], space)})
        else:
            motions.append({**motion, "tracks": packable_tracks(model, clip)})
    draw_list, bending, asset = scene.draw_list, None, model._asset
    if draw_list.surface.nonlinear_vertices.size:
        draw_list, bending = baked_bending(
            draw_list, model.rest, reachable_morphs(space, pad, clips.values())
        )
    return {
        "mesh": packable_mesh(draw_list, has_ground=bool(scene.ground)),
        "labels": [{"text": one_line(label.text), "color": label.color} for label in scene.labels],
        "skeleton": {
            "parents": model.rig.parents,
            "nodes": skin.nodes,
            "offsets": skin.offsets[:, :3],
            "conversion": model._conversion[:3],
            "inBetweens": [asdict(own) for own in asset.in_betweens],
            "correctives": [asdict(own) for own in asset.correctives],
            "bending": bending,
        },
        "morphs": [
            {"name": name, "label": label, "members": members}
            for (name, members), label in zip(groups.items(), without_shared_start(list(groups)), strict=True)
        ],
        "rest": flat_poses(model.rest[None]),
        **packable_setting(scene, space.camera, _still_poses(space)),
        "keys": packable_keys(space, pad) if pad else None,
        "motions": motions,
    }


def _take_of(clip: Clip, space: PoseSpace) -> Take | None:
    """The take that the page can play in the clip's place, by blending the keys of `space` itself."""
    played = clip._sampler.performance
    if played is None or played.altered or not blends_like(space, played.pad):
        return None
    first, *_, last = take_key_times(played.take)
    return played.take if (clip.start, clip.end) == (first, last) else None


def _path(take: Take, pad: PagePad) -> Packable:
    times, points = lap_of(take)
    return {"times": times - times[0], "values": pad.places(points).astype(np.float32), "step": False}


def _phases(take: Take, space: PoseSpace) -> Packable | None:
    """Single precision is too coarse for thousands of cycles, so these are doubles."""
    keys = space._state.keys
    if not keys.has_clips:
        return None
    pace = Pace.along(take, space.weights, keys.cycles)
    kept = np.append(np.arange(0, len(pace.times) - 1, PACE_STEP), -1)
    return {"times": pace.times[kept] - pace.times[0], "values": pace.phases[kept], "step": False}


def _still_poses(space: PoseSpace) -> Pose:
    """What may be seen while nothing plays: the keys, or else each morph by itself."""
    if len(space):
        keys = space._state.keys
        poses = Pose.concatenate(poses_at(keys.poses, keys.cycles, np.arange(FRAMED_PHASES) / FRAMED_PHASES))
        return poses[:: 1 + len(poses) // MOST_FRAMED_POSES]
    rest = space.model.rest
    names = list(rest.rig.morph_groups)[:MOST_FRAMED_POSES]
    return Pose.stack([rest, *(rest.morph({name: 1}) for name in names)])
