"""OpenGL drawing, the window and picking. Shapes and meanings are in the headers under csrc/gl."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from morphpose._arrays import F32, I32, U8
from morphpose._gl_window import *  # noqa: F403

# Drawing a model in the current context
def new_painter(
    vertex_shader: str,
    fragment_shader: str,
    vertices: F32,
    spans: I32,
    shapes: F32,
    triangles: I32,
    image_count: int,
    /,
) -> object: ...
def set_painter_image(painter: object, index: int, pixels: U8, sampler: Sequence[int], /) -> None: ...
def paint(
    painter: object,
    size: tuple[int, int],
    view: ArrayLike,
    slope: float,
    shading: int,
    highlight: int,
    outlined: bool,
    pose: F32,
    materials: F32,
    material_images: I32,
    solid: I32,
    blended: I32,
    sorted: I32,
    /,
) -> None: ...
def close_painter(painter: object, /) -> None: ...

# Contexts with no window
def claim_process() -> None: ...
def egl_devices() -> list[str]: ...
def open_headless(device: int, /) -> object: ...
def begin_offscreen(
    headless: object, width: int, height: int, antialias: bool, background: ArrayLike, /
) -> None: ...
def read_offscreen(headless: object, out: U8, /) -> U8: ...
