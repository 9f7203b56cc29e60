"""Packs JSON values and arrays into one buffer, whose arrays browser/unpack.js uses without copying.

The buffer starts with the length of a JSON text, as four bytes, and then that text. The arrays follow, each
at a multiple of eight bytes. In the text, an array is {"$": [dtype, byte offset from the first array, size]}.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._base.colors import Rgba
from morphpose._formats.common.images import file_of
from morphpose._geometry.materials import Texture
from morphpose._rendering import ground
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.gpu import GpuMesh, shader_sources
from morphpose._rendering.passes import Plan
from morphpose._rendering.view import View

Packable = dict[str, Any]

ALIGNMENT = 8
BACKGROUND = (238, 240, 244, 255)  # as in stage.css
DARK_BACKGROUND = (30, 34, 43, 255)  # as in page.css


def pack(value: Packable) -> bytes:
    offsets: dict[bytes, int] = {}  # equal arrays, such as the times of a clip's tracks, are stored once
    end = 0

    def reference(array: NDArray[Any]) -> Packable:
        nonlocal end
        content = _padded(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes(), b"\0")
        if content not in offsets:
            offsets[content] = end
            end += len(content)
        return {"$": [array.dtype.name, offsets[content], array.size]}

    text = json.dumps(value, default=reference, separators=(",", ":"), allow_nan=False).encode()
    header = _padded(bytes(4) + text, b" ")[4:]
    return b"".join([len(header).to_bytes(4, "little"), header, *offsets])


def _padded(content: bytes, filler: bytes) -> bytes:
    return content + filler * (-len(content) % ALIGNMENT)


def packable_mesh(draw_list: DrawList, *, has_ground: bool = False) -> Packable:
    """A `Mesh` of browser/painter.js: everything that is uploaded once."""
    mesh = GpuMesh.of(draw_list)
    plan = Plan.of(draw_list, mesh.triangle_materials, has_ground=has_ground)
    return {
        "shaders": shader_sources(has_ground=has_ground),
        "vertices": mesh.vertices,
        "spans": mesh.spans,
        "shapes": mesh.shapes,
        "triangles": mesh.triangles,
        "triangleMaterials": mesh.triangle_materials,
        "firstBlended": mesh.first_blended,
        "solids": plan.solids,
        "outlines": plan.outlines,
        "layers": [
            {"runs": runs, "probes": probes}
            for runs, probes in zip(plan.layers, draw_list.probes, strict=True)
        ],
        "materials": [
            {
                "words": words,
                "texture": int(record["texture"]),
                "emissionTexture": int(record["emission_texture"]),
            }
            for words, record in zip(draw_list.material_words, draw_list.materials, strict=True)
        ],
        "images": [_packable_image(texture) for texture in draw_list.textures],
        "samplers": mesh.samplers,
    }


def _packable_image(texture: Texture) -> Packable:
    height, width = texture.pixels.shape[:2]
    return {"content": np.frombuffer(file_of(texture), np.uint8), "width": width, "height": height}


def packable_ground(shadows: ground.ShadowMap, background: Rgba | None = None) -> Packable:
    """A `Ground` of browser/ground.js: the numbers that don't depend on the view.

    With no `background`, the floor suits the reader's light or dark mode.
    """
    return {
        "matrix": shadows.matrix.tolist(),
        "size": shadows.size,
        "texel": shadows.texel,
        "corner": shadows.corner,
        "squares": shadows.squares,
        "sun": (ground.SUN @ shadows.ground.world.matrix).tolist(),
        "normalOffset": ground.NORMAL_OFFSET * shadows.texel,
        "minRadius": ground.RADIUS_PER_SIZE * shadows.ground.size,
        "radiusPerView": ground.RADIUS_PER_VIEW,
        "paint": ground.floor_style(background or BACKGROUND),
        "darkPaint": ground.floor_style(background or DARK_BACKGROUND),
    }


def packable_view(view: View) -> Packable:
    """A `View` of browser/camera.js."""
    return {
        "azimuth": view.azimuth,
        "elevation": view.elevation,
        "distance": view.distance,
        "target": view.target,
        "slope": view.slope,
        "upright": view.world.matrix.tolist(),
    }
