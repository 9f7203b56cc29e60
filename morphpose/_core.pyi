"""The C core. Shapes and meanings are in the headers under csrc/core."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NoReturn, Self, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose._base.arrays import F32, F64, I32, U8, U32

_Kind = TypeVar("_Kind")
_Channels: TypeAlias = tuple[F64, F64, F64, F64]  # translations, rotations, scales and morphs

MAX_FILE_BYTES: int
MAX_VERTICES: int
MAX_TRIANGLES: int
MAX_NODES: int
MAX_NESTING: int
MAX_TEXTURE_SIDE: int
MAX_FRAME_SIDE: int
MAX_SHADOW_SIDE: int
SHADOW_STEP: int
MAX_KEYS: int
MAX_HELPERS: int
MAX_ANIMATION_VALUES: int
MAX_FBX_LAYERS: int
JOINT_PADDING: int
KEY_PADDING: int
GRADIENT_LANES: int
TABLE_ALIGNMENT: int
STEP_RATE: int
MOST_STEP_PARTS: int

# By name: the index in C, a summary, max_degrees and aligns_signs. The table is in csrc/core/blend/blend.c.
ROTATION_METHODS: dict[str, tuple[int, str, float, bool]]

# Enumerations: a name's index is its value in C.
KERNELS: tuple[str, ...]
TABLE_KINDS: tuple[str, ...]
ARRAY_TYPES: tuple[str, ...]
SCHEME_KINDS: tuple[str, ...]
INTERPOLATIONS: tuple[str, ...]
SHADINGS: tuple[Literal["flat", "smooth", "cel", "unlit", "clay"], ...]
WRAPS: tuple[str, ...]
ALPHA_MODES: tuple[str, ...]
OBJ_SETTINGS: tuple[str, ...]
MESHOPT_MODES: tuple[str, ...]
MESHOPT_FILTERS: tuple[str, ...]
ASE_LISTS: tuple[str, ...]
ASE_CHANNELS: tuple[Literal["translation", "rotation", "scale"], ...]
ASE_CURVES: tuple[Literal["linear", "tcb", "bezier"], ...]

def runtime() -> tuple[str, int]: ...

# Deformation
def world_matrices(poses: tuple[I32, F64, F64, F64], root: F64 | None, /) -> F64: ...
def world_positions(poses: tuple[I32, F64, F64, F64], root: F64 | None, /) -> F64: ...
def bone_matrices(
    poses: tuple[I32, F64, F64, F64], root: F64 | None, nodes: I32, offsets: F64, for_normals: bool, /
) -> F32: ...
def attached_points(poses: tuple[I32, F64, F64, F64], nodes: I32, points: F64, /) -> F64: ...
def new_deformer(
    base: F32,
    bone_count: int,
    starts: I32,
    bones: I32,
    weights: F32,
    duals: F32 | None,
    target_starts: I32,
    vertices: I32,
    deltas: F32,
    /,
) -> object: ...
def deform(
    deformer: object, matrices: F32 | None, morphs: ArrayLike, offsets: F32 | None, out: F32 | None, /
) -> F32: ...
def unwrap_rotations(rotations: F64, parents: I32, /) -> F64: ...

# Meshes
def normal_sums(positions: F32, faces: I32, clusters: I32, count: int, /) -> F64: ...
def normal_changes(points: F32, faces: I32, clusters: I32, before: F32, /) -> F32: ...
def make_unit(vectors: F32, up: int, /) -> F32: ...
def mesh_sizes(points: F32, faces: I32, edges: I32, /) -> F64: ...
def join_smoothing_groups(faces: I32, masks: U32, vertex_count: int, /) -> U32: ...
def weld(rows: U32, /) -> tuple[I32, I32, int]: ...

# Animation
def sample_tracks(table: I32, times: F64, values: F64, defaults: F64, at: F64, /) -> F64: ...
def spline_slopes(gaps: F64, rates: F64, is_monotone: bool, /) -> tuple[F64, F64]: ...
def retarget(
    source: tuple[I32, F64, F64, F64],
    target: tuple[I32, F64, F64, F64],
    links: tuple[I32, F64],
    feet: tuple[I32, F64, I32, F64],
    frame: tuple[I32, F64],
    /,
) -> tuple[F64, F64]: ...
def reach_goals(
    poses: tuple[I32, F64, F64, F64],
    limbs: tuple[I32, I32, I32, F64],
    helpers: tuple[I32, F64],
    goals: F64,
    tolerance: float,
    softness: float,
    /,
) -> F64: ...
def fit_motion(
    parents: I32, joints: F64, goals: F64, follows: I32, is_determined: U8, noise: float, /
) -> tuple[F64, F64]: ...
def solve_bounded(gram: F64, rhs: F64, low: F64, high: F64, /) -> F64: ...
def cheapest_path(costs: F64, transitions: F32, follows: I32, beam: float, /) -> I32: ...
def blend_layers(
    pool: _Channels, rotating: I32, method: int, poses: I32 | None, weights: F64, mask: tuple[F64, I32], /
) -> tuple[F64, F64, F64 | None, F64]:
    """The four channels. The scales are None if they are the first pose's in every frame."""

# Compiled spaces; see csrc/runtime/space.h. Progress is the phase, and then the members of an mp_root.
def open_space(tables: tuple[U8, ...], /) -> object: ...
def weigh(space: object, points: F64, differentiates: bool = False, /) -> F64: ...
def blended_periods(space: object, weights: F64, /) -> F64: ...
def blend_keys(
    space: object, weights: F64, phases: F64 | None, rotations: F64 | None, batched: bool, /
) -> _Channels: ...
def place_poses(space: object, translation: F64, rotation: F64, roots: F64, /) -> tuple[F64, F64]: ...
def weigh_targets(space: object, poses: _Channels, /) -> F64: ...
def gradient_offsets(space: object, morphs: ArrayLike, /) -> F32: ...
def new_player(space: object, progress: tuple[float, float, float, float], /) -> object: ...
def player_progress(player: object, /) -> tuple[float, float, float, float]: ...
def ease_cursor(player: object, point: F64, /) -> F64: ...
def step_player(
    player: object, cursor: ArrayLike, is_weights: bool, seconds: float, turn: float, /
) -> _Channels: ...
def advance_phases(player: object, weights: F64, seconds: F64, /) -> F64: ...
def advance_roots(
    player: object, poses: _Channels, weights: F64, phases: F64, seconds: F64, turn: float, /
) -> F64: ...

# Numbers in text, and polygons
def scan_doubles(text: U8 | memoryview, /) -> F64: ...
def scan_integers(text: U8 | memoryview, /) -> I32: ...
def triangulate(positions: F32, vertices: I32, starts: I32, holes: NDArray[np.bool_], /) -> I32: ...

# Files
def parse_ase(text: bytes | memoryview, /) -> dict[str, Any]: ...
def parse_obj(text: bytes | memoryview, /) -> dict[str, Any]: ...
def parse_bvh(text: bytes | memoryview, /) -> dict[str, Any]: ...
def parse_ply(content: bytes | memoryview, /) -> dict[str, Any]: ...
def parse_fbx(content: bytes | memoryview, /) -> dict[str, Any]: ...
def fbx_key(name: str, /) -> int: ...
def fbx_find(index: object, owner: int, name: str, is_property: bool, /) -> int: ...
def fbx_find_each(index: object, owners: ArrayLike, name: str, is_property: bool, /) -> NDArray[np.int64]: ...
def fbx_children(index: object, parent: int, name: str, /) -> list[int]: ...
def fbx_value(index: object, record: int, position: int, /) -> tuple[str, int, float, int, int, bool]: ...
def fbx_column(index: object, records: ArrayLike, position: int, /) -> tuple[U8, NDArray[np.int64]]: ...
def fbx_numbers(index: object, records: ArrayLike, first: int, defaults: ArrayLike, /) -> F64: ...
def fbx_join(
    index: object, content: memoryview, records: ArrayLike, inflate: Callable[[int], NDArray[Any]], out: U8, /
) -> U8: ...
def scan_fbx_array(text: bytes | memoryview, count: int, /) -> F64: ...
def fbx_rest(nodes: F64, /) -> F64: ...
def sample_fbx(
    keys: tuple[F64, F32, I32, U32, U32, I32, I32],
    span: tuple[float, float],
    nodes: F64,
    layers: F64,
    weight_curves: I32,
    curves: I32,
    constants: F64,
    /,
) -> dict[str, Any]: ...
def decode_meshopt(content: bytes | memoryview, count: int, stride: int, mode: int, filter: int, /) -> U8: ...
def transform_rows(rows: F32, matrix: ArrayLike, /) -> F32: ...
def decode_tga(content: bytes, /) -> U8: ...
def all_finite(rows: F32 | F64, /) -> bool: ...
def coarse_float_spacing(positions: F32, faces: I32, matrix: F64, stored_single: bool, /) -> float: ...
def json_depth(text: bytes, /) -> int: ...

# COLLADA. An element is identified by its index, and 0 is the root.
def open_collada(text: memoryview, /) -> object: ...
def collada_element(document: object, element: int, /) -> tuple[str, dict[str, str], list[int]]:
    """The element's tag, its attributes, and the indices of its children."""

def collada_text(document: object, element: int, /) -> bytes: ...
def collada_line(document: object, element: int, /) -> int: ...
def collada_lookup(document: object, near: int, url: str, /, *tags: str) -> int | None: ...
def collada_array(document: object, source: int, of_names: bool, /) -> int: ...
def collada_access(document: object, source: int, of_names: bool, count: int, /) -> tuple[int, int, int]:
    """The index of the first value that `source` reads, its stride, and its number of entries."""

def collada_mesh(
    document: object, geometry: int, with_faces: bool, /
) -> tuple[F32, list[tuple[str, str, F32, I32]], list[tuple[int, str]], bool]:
    """The positions, attributes, notes and has_more of an mp_collada_mesh."""

@final
class Field:
    """A value in a glTF document, and the path to it. A member that is missing reads as null, which is false.

    Types are checked only as values are read, because real files have errors in members that we never read.
    """

    def __new__(cls, value: Any, path: str, /) -> Self: ...
    @property
    def value(self) -> Any: ...
    @property
    def path(self) -> str: ...
    def fail(self, cause: str, /) -> NoReturn:
        """Raise FormatError, with the path in its message."""
    def of(self, kind: type[_Kind], /) -> _Kind:
        """The value, which must be of exactly the type `kind`."""
    def pick(self, options: dict[Any, _Kind], /) -> _Kind:
        """Return `options[value]`, or raise FormatError listing the valid keys."""
    def whole(self) -> int:
        """The value as a non-negative integer. Some programs write 3 as 3.0, which is accepted."""
    def index(self, count: int, /) -> int: ...
    def link(self, collection: Sequence[_Kind], /) -> _Kind:
        """Return `collection[value]`, or raise FormatError if the value isn't an index in range."""
    def each(self, name: str, /) -> list[Field]:
        """The entries of the list member `name`, or an empty list if that member is missing."""
    def get(self, name: str, default: Any, /) -> Field:
        """A member, which reads as `default` if it is missing."""
    def __contains__(self, name: str, /) -> bool: ...
    def __iter__(self) -> Iterator[Field]: ...
    def __getitem__(self, name: str, /) -> Field: ...
    def __bool__(self) -> bool: ...

def gltf_view(storage: tuple[object, ...], view: Field, /) -> memoryview:
    """The bytes of a bufferView. `storage` is that of a `GltfDocument`."""

def gltf_rows(
    storage: tuple[object, ...],
    owner: Field,
    shape: tuple[int, int],
    components: tuple[int, bool, bool],
    /,
) -> NDArray[Any]:
    """Read an accessor's elements (count, width) from its bufferView, as float32 or else uint32.

    `owner` is the accessor, or its sparse indices or values.
    """

# Pictures
def new_mipmap(pixels: U8, wrap_u: int, wrap_v: int, nearest: bool, /) -> object: ...
def material_fields() -> list[tuple[str, str, int]]: ...  # each field's name, C type and length
def new_drawable(
    faces: I32,
    face_materials: I32,
    uvs: F32,
    colors: F32 | None,
    materials: I32,
    mipmaps: tuple[object, ...],
    /,
) -> object: ...
def draw(
    drawable: object,
    points: F32,
    normals: F32 | None,
    mirrored: NDArray[np.bool_] | None,
    highlight: F32 | None,
    uvs: F32 | None,
    layers: I32,
    axes: F64,
    # target, distance, slope, near
    lens: tuple[tuple[float, float, float], float, float, float],
    ground: tuple[F32, tuple[int, int]] | None,
    # width, height, shading, antialias, outline, background
    picture: tuple[int, int, int, bool, int, tuple[int, int, int, int]],
    out: U8 | None,
    /,
) -> U8: ...
def max_along(points: F32, directions: F64, /) -> F64: ...
def rgba_to_yuv(picture: U8, /) -> tuple[U8, U8, U8]: ...
