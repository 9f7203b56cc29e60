"""One HTML file that holds a model, its motions and the code to play them."""

import base64
import html
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from string import Template

import numpy as np

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip, sampler_of
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take, take_key_times
from morphpose._animation.tracks import first_column, flat_poses
from morphpose._base.errors import check_limit
from morphpose._base.files import write_bytes
from morphpose._base.names import one_line
from morphpose._export.page.keys import packable_keys
from morphpose._export.page.pad import PagePad
from morphpose._export.page.setting import MOST_FRAMED_POSES, packable_setting
from morphpose._geometry.model import Model, asset_of, conversion_of
from morphpose._rendering.packing import Packable, pack, packable_mesh
from morphpose._rendering.scene import Scene
from morphpose._rendering.scripts import script, source, stylesheet
from morphpose._spaces.space import PoseSpace, blends_like

BROWSER = "_export/page/browser"
TOLERANCE = 1e-3  # of baked clips; see `bake`
MOST_BYTES = 2**28  # browsers' strings end not far beyond this much in base 64


def write_page(space: PoseSpace, scene: Scene, path: Path, clips: Mapping[str, Clip]) -> None:
    """`scene` shows the space's model."""
    content = zlib.compress(pack(packable_show(space, scene, clips)))
    check_limit(len(content), MOST_BYTES, "bytes in a web page")
    page = Template(source(f"{BROWSER}/page.html")).substitute(
        title=html.escape(one_line(path.stem)),
        copyright=html.escape(one_line(asset_of(space.model).copyright)),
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
    motions = []
    for name, clip in clips.items():
        motion = {"name": name, "duration": clip.duration, **packable_setting(scene, space.camera, clip)}
        if pad and name in takes and pad.can_follow(takes[name]):
            motions.append({**motion, "path": _path(takes[name], pad)})
        else:
            motions.append({**motion, "tracks": _tracks(model, clip)})
    return {
        "mesh": packable_mesh(scene.draw_list, has_ground=bool(scene.ground)),
        "labels": [{"text": one_line(label.text), "color": label.color} for label in scene.labels],
        "skeleton": {
            "parents": model.rig.parents,
            "nodes": skin.nodes,
            "offsets": skin.offsets[:, :3],
            "conversion": conversion_of(model)[:3],
            "inBetweens": [asdict(own) for own in asset_of(model).in_betweens],
        },
        "morphs": [{"name": name, "members": members} for name, members in model.rig.morph_groups.items()],
        "rest": flat_poses(model.rest[None]),
        **packable_setting(scene, space.camera, _still_poses(space)),
        "keys": packable_keys(space, pad) if pad else None,
        "motions": motions,
    }


def _take_of(clip: Clip, space: PoseSpace) -> Take | None:
    """The take that the page can play in the clip's place, by blending the keys of `space` itself."""
    played = sampler_of(clip).performance
    if played is None or played.altered or not blends_like(space, played.pad):
        return None
    first, *_, last = take_key_times(played.take)
    return played.take if (clip.start, clip.end) == (first, last) else None


def _path(take: Take, pad: PagePad) -> Packable:
    times, points = take.times - take.times[0], take.points
    if take.loop:
        times, points = np.append(times, take.duration), np.vstack([points, points[0]])
    return {"times": times, "values": pad.places(points).astype(np.float32), "step": False}


def _tracks(model: Model, clip: Clip) -> list[Packable]:
    return [
        {
            "column": first_column(track, len(model.rig.names)),
            "times": track.times - clip.start,
            "values": track.values.astype(np.float32),
            "step": track.interpolation == "step",
        }
        for track in bake(model, clip, TOLERANCE)
    ]


def _still_poses(space: PoseSpace) -> Pose:
    """What may be seen while nothing plays: the keys, or else each morph by itself."""
    if len(space):
        return space.poses[:: 1 + len(space) // MOST_FRAMED_POSES]
    rest = space.model.rest
    names = list(rest.rig.morph_groups)[:MOST_FRAMED_POSES]
    return Pose.stack([rest, *(rest.morph({name: 1}) for name in names)])
