"""One HTML file that holds a model, its motions and the code to play them."""

import base64
import html
import zlib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np

from morphpose import _core
from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import lap_of, take_key_times
from morphpose._animation.tracks import channel_columns, first_column, flat_poses
from morphpose._base.arrays import F32, F64, U8
from morphpose._base.errors import check_limit
from morphpose._base.files import write_bytes
from morphpose._base.labels import without_shared_start
from morphpose._base.messages import one_line
from morphpose._base.progress import progress
from morphpose._export.page.custom_morphs import possible_morphs
from morphpose._export.page.figure import figure_tables
from morphpose._export.page.keys import PageKeys, page_keys
from morphpose._export.page.scene_layout import MAX_FRAMED_POSES, packable_layout
from morphpose._model.model import Model
from morphpose._rendering.ground import Ground
from morphpose._rendering.packing import Packable, pack, packable_mesh
from morphpose._rendering.scene import Scene
from morphpose._rendering.scripts import script, source, stylesheet
from morphpose._spaces.cycles import poses_at
from morphpose._spaces.playback import PlayedTake
from morphpose._spaces.projection import PadProjection
from morphpose._spaces.space import PoseSpace, blends_like
from morphpose._spaces.travel import ground_vectors, is_gait

BROWSER = "_export/page/browser"
STEP = 2**-30  # to which a take's phase and root are rounded
CLIP_TOLERANCE = 1e-3  # of baked clips; see `bake`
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
    model, groups = space.model, space.model.rig.morph_groups
    takes = {name: played for name, clip in clips.items() if (played := _played_take(clip, space))}
    pad = PadProjection(space.sites, [played.take for played in takes.values()]) if len(space) else None
    keys, walks = pad and page_keys(space, pad), is_gait(space._state)
    if walks and not scene.ground:
        scene = Scene.of(model, _still_poses(space), ground=True)
    motions = []
    for name, clip in progress(clips.items(), len(clips), "clip"):
        playable = _packable_take(takes[name], keys, pad) if keys and pad and name in takes else None
        motions.append(
            {"name": name, "duration": clip.duration}
            | packable_layout(scene, space.camera, clip)
            | (playable or {"tracks": _packable_tracks(model, clip)})
        )
    draw_list, tables = figure_tables(
        model, scene.draw_list, lambda: possible_morphs(space, pad, clips.values())
    )
    if keys:
        tables += keys.tables
        if walks or any("roots" in motion for motion in motions):
            tables.append(space._pipeline.compiled(travels=True).tables[-1])
    return {
        "runtime": np.frombuffer(files("morphpose").joinpath(BROWSER, "runtime.wasm").read_bytes(), np.uint8),
        "tables": list(map(_packable_table, tables)),
        "mesh": packable_mesh(draw_list, has_ground=bool(scene.ground)),
        "labels": [{"text": one_line(label.text), "color": label.color} for label in scene.labels],
        "morphs": [
            {"name": name, "label": label, "members": members}
            for (name, members), label in zip(groups.items(), without_shared_start(list(groups)), strict=True)
        ],
        "rest": flat_poses(model.rest[None]),
        **packable_layout(scene, space.camera, _still_poses(space)),
        "keys": keys and keys.packable,
        "floorSteps": _floor_steps(space, scene.ground) if walks and scene.ground else None,
        "motions": motions,
    }


def _packable_table(content: U8) -> Packable:
    """A `PackedTable`. The keys' doubles compress far better with like bytes of all of them together."""
    planes = 8 if _core.TABLE_KINDS[content[0]] == "keys" else 1
    return {"bytes": content.reshape(-1, planes).T, "planes": planes}


def _played_take(clip: Clip, space: PoseSpace) -> PlayedTake | None:
    """The take behind a clip, if blending the space's keys along it gives that clip."""
    played = clip._sampler
    if not isinstance(played, PlayedTake) or not blends_like(space, played.pad):
        return None
    first, *_, last = take_key_times(played.take)
    return played if (clip.start, clip.end) == (first, last) else None


def _packable_take(played: PlayedTake, keys: PageKeys, pad: PadProjection) -> Packable | None:
    """The `passes` and `roots` of a `Playable`; or None if the page's tables don't cover the take."""
    is_covered = keys.is_exact or (
        pad.sites.shape[1] <= 2 and all(pad.shows(each.path) for each in played.passes)
    )
    if not (keys.plays_takes and is_covered):
        return None
    start, passes = played.take.times[0], []
    *nodes, morphs = channel_columns(played.pad._pipeline.state.model.rig)
    for each in played.passes:
        times, points = lap_of(each.path)
        columns = [*(channel[each.nodes] for channel in nodes), morphs[each.morphs]]
        passes.append(
            {
                "path": _track(times - start, points if keys.is_exact else pad.to_square(points)),
                "phases": each.pace and _steps(each.pace.times - start, each.pace.phases),
                "columns": np.concatenate([array.ravel() for array in columns]),
            }
        )
    return {"passes": passes} | (
        {"roots": _steps(played.roots[0] - start, played.roots[1])} if played.roots else {}
    )


def _track(times: F64, values: F64 | F32, kind: str = "linear") -> Packable:
    """A `Track` of browser/tracks.js."""
    return {"times": times, "values": values, "kind": kind}


def _steps(times: F64, values: F64) -> Packable:
    """A track as its rounded differences, which compress far better. See `accumulate` in tracks.js."""
    times, values = (np.diff(np.rint(array / STEP) * STEP, axis=0, prepend=0) for array in (times, values))
    return _track(times, values)


def _packable_tracks(model: Model, clip: Clip) -> list[Packable]:
    """A clip's baked tracks, with times that start at 0."""
    return [
        _track(
            track.times - clip.start,
            track.values.astype(np.float32),
            "slerp"
            if (track.channel, track.interpolation) == ("rotation", "linear")
            else track.interpolation,
        )
        | {"column": first_column(track, len(model.rig.names))}
        for track in bake(model, clip, CLIP_TOLERANCE)
    ]


def _floor_steps(space: PoseSpace, ground: Ground) -> list[list[float]]:
    """By how many pairs of squares the floor passes, along u and v, as the root goes 1 ahead and 1 aside."""
    return [list(ground.scrolled(vector).scroll) for vector in ground_vectors(space._state)]


def _still_poses(space: PoseSpace) -> Pose:
    """The poses to frame while no clip plays: the keys, or else the rest pose and each morph alone."""
    if len(space):
        keys = space._state.keys
        poses = Pose.concatenate(poses_at(keys.poses, keys.cycles, np.arange(FRAMED_PHASES) / FRAMED_PHASES))
        return poses[:: 1 + len(poses) // MAX_FRAMED_POSES]
    rest = space.model.rest
    names = list(rest.rig.morph_groups)[:MAX_FRAMED_POSES]
    return Pose.stack([rest, *(rest.morph({name: 1}) for name in names)])
