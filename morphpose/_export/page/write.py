"""One HTML file that holds a model, its motions and the code to play them."""

import base64
import html
import zlib
from dataclasses import replace
from importlib.resources import files
from string import Template

import numpy as np

from morphpose import _core
from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import lap_of
from morphpose._animation.tracks import channel_columns, first_column, flat_poses
from morphpose._base.arrays import F32, F64, U8
from morphpose._base.errors import check_limit
from morphpose._base.labels import without_shared_start
from morphpose._base.messages import one_line
from morphpose._base.progress import progress
from morphpose._export.page.contents import PageContents, played_take
from morphpose._export.page.custom_morphs import possible_morphs
from morphpose._export.page.figure import figure_tables
from morphpose._export.page.keys import PageKeys, page_keys
from morphpose._export.page.scene_layout import MAX_FRAMED_POSES, packable_layout
from morphpose._export.page.values import packable_bars, packable_uvs
from morphpose._model.model import Model
from morphpose._rendering.ground import Ground
from morphpose._rendering.packing import Packable, pack, packable_mesh
from morphpose._rendering.scripts import script, source, stylesheet
from morphpose._rendering.settings import checked_color
from morphpose._spaces.playback import PlayedTake
from morphpose._spaces.projection import PadProjection
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.travel import ground_vectors, is_gait

BROWSER = "_export/page/browser"
STEP = 2**-30  # to which a take's phase and root are rounded
CLIP_TOLERANCE = 1e-3  # of baked clips; see `bake`
FRAMED_PHASES = 8  # the number of phases at which a key that is a clip is framed
FRAMED_PAIRS_OF = 10  # the blend of each two among this many keys is framed
FRAMED_WEIGHTS = 16  # the most steps from 0 to 1 at which a morph is framed
MAX_BYTES = 2**28  # in base 64, this is close to the longest string that browsers allow


def page_html(contents: PageContents, title: str) -> str:
    content = zlib.compress(pack(packable_page(contents)))
    check_limit(len(content), MAX_BYTES, "bytes in a web page")
    return Template(source(f"{BROWSER}/page.html")).substitute(
        title=html.escape(one_line(title)),
        copyright=html.escape(one_line(contents.space.model._asset.copyright)),
        style=stylesheet(f"{BROWSER}/page.css"),
        content=base64.b64encode(content).decode(),  # so that no name in it is parsed as markup
        script=script(f"{BROWSER}/page.js"),
    )


def packable_page(contents: PageContents) -> Packable:
    """The `PageData` of browser/player.js."""
    scene, options, coloring = contents.scene, contents.options, contents.scene.coloring
    space, clips = contents.space, contents.clips
    takes = {name: played for name, clip in clips.items() if (played := played_take(clip, space))}
    model, groups = space.model, space.model.rig.morph_groups
    pad = PadProjection(space.sites, [played.take for played in takes.values()]) if len(space) else None
    keys, walks, still = pad and page_keys(space, pad), is_gait(space._state), _still_poses(space, pad)
    ground = contents.ground_for(still)
    motions = []
    for name, clip in progress(clips.items(), len(clips), "clip"):
        playable = _packable_take(takes[name], keys, pad) if keys and pad and name in takes else None
        motions.append(
            {"name": name, "duration": clip.duration}
            | packable_layout(replace(scene, ground=contents.ground_for(clip)), options, clip)
            | (playable or {"tracks": _packable_tracks(model, clip)})
            | ({"texels": packable_uvs(coloring, clip)} if coloring and coloring.vertices.size else {})
        )
    draw_list, tables = figure_tables(
        model, scene.draw_list, lambda: possible_morphs(space, pad, clips.values())
    )
    if coloring:
        uvs = coloring.uvs(next((clip.start for clip in clips.values()), 0.0))
        draw_list = replace(draw_list, surface=replace(draw_list.surface, uvs=uvs))
    if keys:
        tables += keys.tables
        if walks or any("roots" in motion for motion in motions):
            tables.append(space._pipeline.compiled(travels=True).tables[-1])
    return {
        "runtime": np.frombuffer(files("morphpose").joinpath(BROWSER, "runtime.wasm").read_bytes(), np.uint8),
        "tables": list(map(_packable_table, tables)),
        "mesh": packable_mesh(draw_list, has_ground=bool(ground)),
        "labels": [{"text": one_line(label.text), "color": label.color} for label in scene.labels],
        "morphs": [
            {"name": name, "label": label, "members": members}
            for (name, members), label in zip(groups.items(), without_shared_start(list(groups)), strict=True)
        ],
        "rest": flat_poses(model.rest[None]),
        **packable_layout(replace(scene, ground=ground), options, still),
        "keys": keys and keys.packable,
        "floorSteps": _floor_steps(space, ground) if walks and ground else None,
        "motions": motions,
        "opensPlaying": contents.opens_playing,
        "shading": options.shading,
        "background": None if options.background is None else checked_color(options.background),
        "keepsDistance": bool(options.camera and options.camera.distance),
        "varyingVertices": coloring and coloring.vertices,
        "colorBars": packable_bars(coloring) if coloring else [],
    }


def _packable_table(content: U8) -> Packable:
    """A `PackedTable`. The keys' doubles compress far better with like bytes of all of them together."""
    planes = 8 if _core.TABLE_KINDS[content[0]] == "keys" else 1
    return {"bytes": content.reshape(-1, planes).T, "planes": planes}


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


def _still_poses(space: PoseSpace, pad: PadProjection | None) -> Pose:
    """The poses to frame while no clip plays: the keys and their blends, or else each morph alone.

    Blends count because a limb or a bent morph swings through an arc, beyond both its ends.
    """
    if pad:
        keys, sites = space._state.keys, space.sites
        poses = Pose.concatenate(keys.poses_at(np.arange(FRAMED_PHASES) / FRAMED_PHASES))
        pairs = np.column_stack(np.triu_indices(min(len(sites), FRAMED_PAIRS_OF), 1))
        return Pose.concatenate(
            [poses[:: 1 + len(poses) // MAX_FRAMED_POSES], space(sites[pairs].mean(axis=1))]
        )
    rest = space.model.rest
    names = list(rest.rig.morph_groups)[:MAX_FRAMED_POSES]
    weights = np.linspace(0, 1, 1 + np.clip(MAX_FRAMED_POSES // max(len(names), 1), 1, FRAMED_WEIGHTS))
    return Pose.concatenate([rest[None], *(rest.morph({name: weights}) for name in names)])
