"""The C core. Shapes and meanings are in the headers under csrc/core."""

from numpy.typing import ArrayLike

from morphpose._arrays import F32, F64, I32, U32
from morphpose._core_interp import *  # noqa: F403
from morphpose._core_numbers import *  # noqa: F403
from morphpose._core_parse import *  # noqa: F403
from morphpose._core_raster import *  # noqa: F403
from morphpose._core_video import *  # noqa: F403

MAX_FILE_BYTES: int
MAX_VERTICES: int
MAX_TRIANGLES: int
MAX_NODES: int
MAX_NESTING: int
MAX_TEXTURE_SIDE: int
MAX_FRAME_SIDE: int
MAX_KEYS: int

def runtime() -> tuple[str, int]: ...

# Deformation
def world_matrices(parents: I32, translation: F64, rotation: F64, scale: F64, /) -> F64: ...
def bone_matrices(
    parents: I32, translation: F64, rotation: F64, scale: F64, nodes: I32, offsets: F64, for_normals: bool, /
) -> F32: ...
def new_deformer(
    base: F32,
    bone_count: int,
    starts: I32,
    bones: I32,
    weights: F32,
    target_starts: I32,
    vertices: I32,
    deltas: F32,
    /,
) -> object: ...
def deform(deformer: object, matrices: F32, morphs: ArrayLike, out: F32 | None, /) -> F32: ...

# Meshes
def normal_sums(positions: F32, faces: I32, clusters: I32, count: int, /) -> F64: ...
def join_smoothing_groups(faces: I32, masks: U32, vertex_count: int, /) -> U32: ...
def weld(rows: U32, /) -> tuple[I32, I32, int]: ...

# Animation
def sample_tracks(table: I32, times: F64, values: F64, defaults: F64, at: F64, /) -> F64: ...
