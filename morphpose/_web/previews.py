"""The picture and the summary that a notebook shows for a model, a space, a stage or a take."""

import base64
import html
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take
from morphpose._base.arrays import U8
from morphpose._base.messages import counted, one_line
from morphpose._export.page.contents import PageContents
from morphpose._model.model import Model
from morphpose._rendering.camera_path import CameraPath
from morphpose._rendering.render import render
from morphpose._rendering.settings import Settings
from morphpose._spaces.space import PoseSpace
from morphpose._stage.stage import Stage
from morphpose._web.pad_pictures import SCALE, space_picture, take_picture
from morphpose.schemes._catalog import label

Previewable = Model | PoseSpace | Stage | Take

MODEL_SIZE, STAGE_SIZE = (SCALE * 240, SCALE * 200), (SCALE * 360, SCALE * 200)
MAX_NAMES, MAX_NAME_LENGTH = 6, 40


def preview_png(thing: Previewable) -> bytes:
    return png_of(_picture(thing))


def preview_html(thing: Previewable) -> str:
    picture, (title, facts) = _picture(thing), _summary(thing)
    rows = "".join(
        f'<span style="opacity: 0.65">{name}</span><span>{_text(value)}</span>'
        for name, value in facts.items()
        if value
    )
    # The class stops MathJax from reading two dollar signs in the names as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="display: flex; flex-wrap: wrap; gap: 8px 16px">'
        f'<img alt="{_text(title)}" width="{picture.shape[1] // SCALE}" '
        'style="align-self: start; border-radius: 6px" '
        f'src="data:image/png;base64,{base64.b64encode(png_of(picture)).decode()}">'
        f'<div style="flex: 1 1 16em"><b>{_text(title)}</b>'
        f'<div style="display: grid; grid-template-columns: auto 1fr; gap: 2px 12px">{rows}</div></div></div>'
    )


def png_of(picture: U8) -> bytes:
    Image.fromarray(picture).save(file := BytesIO(), "PNG")
    return file.getvalue()


def page_still(contents: PageContents, size: tuple[int, int]) -> U8:
    """A picture of what a page opens with."""
    space, options = contents.space, contents.options
    clip = next(iter(contents.clips.values()), None) if contents.opens_playing else None
    clip = clip or Clip.from_keys(space.poses[:1] if len(space) else space.model.rest[None], [0])
    settings = Settings.of(
        size=size,
        shading=options.shading,
        background="white" if options.background is None else options.background,
    )
    scene = replace(contents.scene, ground=contents.ground_for(clip))
    bars = scene.color_bars(settings)
    inset = bars.width / settings.width if bars else 0
    view = CameraPath(scene, options.camera, settings.aspect, [clip], np.array([clip.start]), inset)(
        clip.start
    )
    return scene.pictures(clip(clip.start), lambda _: view, settings, clip.start, bars)


def _picture(thing: Previewable) -> U8:
    if isinstance(thing, Stage):
        return thing.render(size=STAGE_SIZE)
    if isinstance(thing, Take):
        return take_picture(thing)
    if isinstance(thing, PoseSpace):
        return space_picture(thing) if len(thing) else _picture(thing.model)
    return render(thing, thing.neutral if thing._asset.is_skeleton else None, size=MODEL_SIZE)


def _summary(thing: Previewable) -> tuple[str, dict[str, str]]:
    """A title, and facts by name. An empty one is left out."""
    if isinstance(thing, Stage):
        return "Stage", {
            "actors": _names([actor.label or "" for actor in thing.actors]),
            "marks": counted(len(thing.marks), "set") if thing.marks else "",
            "duration": f"{thing.duration:.3g} s",
        }
    if isinstance(thing, Take):
        return "Take", {
            "samples": f"{len(thing.points):,} on a {thing.points.shape[1]}D pad",
            "duration": f"{thing.duration:.3g} s, {'holding its ends' if thing.loop is None else 'looping'}",
            "second passes": _names([name for layer in thing.layers for name in layer.nodes]),
            "travels": "yes" if thing.travels else "",
        }
    if isinstance(thing, PoseSpace):
        return "PoseSpace", {
            "keys": _names(list(thing.names)) or "none",
            "pad": f"{thing.sites.shape[1]}D" if len(thing) else "",
            "scheme": label(thing.scheme),
            "rotation": label(thing.rotation),
            "pins": _names(list(thing.pins)),
            "takes": _names(list(thing.takes)),
        }
    asset = thing._asset
    mesh = (
        f"{counted(asset.first_vertices[-1], 'vertex', 'vertices')}, {counted(len(thing.faces), 'triangle')}"
    )
    return f"Model {asset.origin.file.path.name if asset.origin else ''}".strip(), {
        "mesh": "" if asset.is_skeleton else mesh,
        "nodes": _names(list(thing.rig.names)),
        "morphs": _names(list(thing.rig.morph_groups)),
        "clips": _names([f"{name} ({clip.duration:.3g} s)" for name, clip in thing.clips.items()]),
        "axes": f"{thing.up} up, facing {thing.front}, {thing.meters_per_unit:g} m to a unit",
        "warnings": f"{len(thing.warnings):,}, in model.warnings" if thing.warnings else "",
    }


def _names(names: list[str]) -> str:
    """How many there are, and the first few that aren't empty."""
    named = [
        name if len(name) <= MAX_NAME_LENGTH else f"…{name[-MAX_NAME_LENGTH:]}" for name in names if name
    ]
    first = ", ".join(named[:MAX_NAMES] + ["…"] * (len(named) > MAX_NAMES))
    return f"{len(names):,}: {first}".removesuffix(": ") if names else ""


def _text(text: str) -> str:
    return html.escape(one_line(text))
