"""OpenGL drawing, the window and picking. Shapes and meanings are in the headers under csrc/gl."""

from collections.abc import Sequence
from typing import TypeAlias

from numpy.typing import ArrayLike

from morphpose._base.arrays import F32, I32, U8

ATLAS_SIDE: int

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

# Picking, and the window
_Point: TypeAlias = tuple[float, float, float]
_Size: TypeAlias = tuple[int, int]

def pick(
    vertices: F32, faces: I32, origin: _Point, direction: _Point, /
) -> tuple[int, float, float, float] | None: ...
def open_window(library: bytes, title: str, size: _Size, scaled: bool, /) -> object: ...
def close_window(window: object, /) -> None: ...
def window_events(
    window: object, seconds: float, /
) -> list[tuple[str, float, float, int, str, bool, bool, float]]: ...
def window_metrics(window: object, /) -> tuple[_Size, _Size, float]: ...
def set_window_title(window: object, title: str, /) -> None: ...
def window_renderer(window: object, /) -> bytes: ...
def begin_frame(window: object, size: _Size, antialias: bool, background: ArrayLike, /) -> None: ...
def show_smooth_frame(window: object, /) -> None: ...
def present_frame(window: object, /) -> None: ...
def write_atlas(window: object, place: _Size, pixels: U8, /) -> None: ...
def draw_quads(window: object, quads: F32, size: _Size, /) -> None: ...
