"""Reading a packed scene, and checking every shape and index in it."""

import io
import zipfile
import zlib
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._arrays import I32
from morphpose._clip import Clip
from morphpose._errors import FormatError, check_limit
from morphpose._formats.fields import Field, parse_json
from morphpose._formats.project.packing import INDEX
from morphpose._materials import AlphaMode, Material, Texture, Wrap
from morphpose._parts import Attribute, Part, Shape, Skin, Smoothing
from morphpose._pose import CHANNELS, Pose
from morphpose._rig import Rig
from morphpose._scene import Axis, Scene
from morphpose._tracks import WIDTHS, Channel, Interpolation, Track, Tracks


def unpack(content: bytes) -> Scene:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_limit(sum(member.file_size for member in archive.infolist()), _core.MAX_FILE_BYTES, "bytes")
            members = {name: archive.read(name) for name in archive.namelist()}
    except FormatError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise FormatError(f"the packed model is damaged: {error}") from error
    if INDEX not in members:
        raise FormatError(f"the packed model has no {INDEX}")
    index = Field(parse_json(members[INDEX]))
    with index.blamed():
        return _Unpacker(members).scene(index)


class _Unpacker:
    def __init__(self, members: dict[str, bytes]) -> None:
        self._members = members

    def array(self, field: Field, dtype: str, *shape: int) -> NDArray[Any]:
        """A size of -1 is whatever the member's length makes it."""
        if str(field.of(int)) not in self._members:
            field.fail(f"there is no member {field.value}")
        with field.blamed():
            return np.frombuffer(self._members[str(field.value)], dtype).reshape(shape)

    def finite(self, field: Field, dtype: str, *shape: int) -> NDArray[Any]:
        array = self.array(field, dtype, *shape)
        if not np.isfinite(array).all():
            field.fail("holds NaN or infinity")
        return array

    def indices(self, field: Field, count: int, *shape: int, lowest: int = 0) -> I32:
        array = self.array(field, "<i4", *shape)
        if ((array < lowest) | (array >= count)).any():
            field.fail(f"holds an index that is not in range({lowest}, {count})")
        return array

    def scene(self, field: Field) -> Scene:
        rig = Rig(field["nodes"].of(list), self.array(field["parents"], "<i4", -1), field["morphs"].of(list))
        materials = tuple(self.material(material) for material in field["materials"])
        if field["meters_per_unit"].number() <= 0:
            field["meters_per_unit"].fail("must be positive")
        return Scene(
            self.pose(field["rest"], rig),
            tuple(self.part(part, rig, len(materials)) for part in field["parts"]),
            materials,
            field["up"].choice(get_args(Axis)),
            field["meters_per_unit"].number(),
            {name: self.clip(clip, rig) for name, clip in field["clips"].members()},
            tuple(warning.of(str) for warning in field["warnings"]),
        )

    def pose(self, field: Field, rig: Rig) -> Pose:
        nodes = len(rig.names)
        shapes = (nodes, 3), (nodes, 4), (nodes, 3), (len(rig.morph_names),)
        return Pose(
            rig, *(self.array(field[name], "<f8", *s) for name, s in zip(CHANNELS, shapes, strict=True))
        )

    def texture(self, field: Field) -> Texture:
        pixels = self.array(field["pixels"], "u1", -1, field["width"].of(int), 4)
        check_limit(max(pixels.shape[:2]), _core.MAX_TEXTURE_SIDE, "pixels a side for a texture")
        if not pixels.size:
            field.fail("has no pixels")
        wrap = field["wrap_u"].choice(get_args(Wrap)), field["wrap_v"].choice(get_args(Wrap))
        return Texture(field["name"].of(str), pixels, wrap, field["nearest"].of(bool))

    def material(self, field: Field) -> Material:
        red, green, blue, alpha = field["color"].numbers(4).tolist()
        return Material(
            field["name"].of(str),
            (red, green, blue, alpha),
            self.texture(field["texture"]) if field["texture"] else None,
            field["alpha_mode"].choice(get_args(AlphaMode)),
            field["alpha_cutoff"].number(),
            field["two_sided"].of(bool),
            field["unlit"].of(bool),
            field["missing_texture"].of(str) if field["missing_texture"] else None,
        )

    def attribute(self, field: Field, width: int, faces: int) -> Attribute | None:
        if not field:
            return None
        values = self.array(field["values"], "<f4", -1, width)
        return Attribute(values, self.indices(field["corners"], len(values), faces, 3))

    def skin(self, field: Field, rig: Rig, vertices: int) -> Skin:
        nodes = self.indices(field["nodes"], len(rig.names), -1, lowest=-1)
        bones = self.indices(field["bones"], len(nodes), -1)
        starts = self.indices(field["starts"], len(bones) + 1, vertices + 1)
        if starts[0] != 0 or starts[-1] != len(bones) or (np.diff(starts) < 0).any():
            field["starts"].fail(f"must rise from 0 to {len(bones)}")
        offsets = self.finite(field["offsets"], "<f8", len(nodes), 4, 4)
        return Skin(nodes, offsets, starts, bones, self.array(field["weights"], "<f4", len(bones)))

    def shape(self, field: Field, vertices: int) -> Shape:
        moved = self.indices(field["vertices"], vertices, -1)
        if (np.diff(moved) <= 0).any():
            field["vertices"].fail("must rise")
        return Shape(moved, self.array(field["deltas"], "<f4", len(moved), 3))

    def smoothing(self, field: Field, faces: int) -> Smoothing:
        return Smoothing(self.array(field["groups"], "<u4", faces), field["masks"].of(bool))

    def part(self, field: Field, rig: Rig, materials: int) -> Part:
        positions = self.array(field["positions"], "<f4", -1, 3)
        faces = self.indices(field["faces"], len(positions), -1, 3)
        morphs = len(rig.morph_names)
        return Part(
            field["name"].of(str),
            field["node"].index(len(rig.names)),
            positions,
            faces,
            self.indices(field["materials"], materials, len(faces)),
            self.attribute(field["normals"], 3, len(faces)),
            self.smoothing(field["smoothing"], len(faces)) if field["smoothing"] else None,
            self.attribute(field["uvs"], 2, len(faces)),
            self.attribute(field["colors"], 4, len(faces)),
            self.skin(field["skin"], rig, len(positions)) if field["skin"] else None,
            {shape["morph"].index(morphs): self.shape(shape, len(positions)) for shape in field["shapes"]},
        )

    def track(self, field: Field, rig: Rig) -> Track:
        channel = field["channel"].choice(get_args(Channel))
        interpolation = field["interpolation"].choice(get_args(Interpolation))
        times = self.finite(field["times"], "<f8", -1)
        if not times.size or (np.diff(times) < 0).any():
            field["times"].fail("must hold at least one time, and never fall")
        shape = (3, WIDTHS[channel]) if interpolation == "cubic" else (WIDTHS[channel],)
        index = field["index"].index(len(rig.morph_names if channel == "morphs" else rig.names))
        return Track(
            channel, index, times, self.finite(field["values"], "<f8", len(times), *shape), interpolation
        )

    def clip(self, field: Field, rig: Rig) -> Clip:
        tracks = Tracks(self.pose(field["base"], rig), (self.track(track, rig) for track in field["tracks"]))
        return Clip(tracks, field["start"].number(), field["end"].number())
