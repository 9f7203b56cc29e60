"""Everything that a model is made of, before it is compiled for posing and drawing."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit
from morphpose._geometry.carried import Carried
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part

Axis = Literal["x", "y", "z"]

# Entries of skins and of morph targets, instances counted. Their offsets are 32-bit.
MAX_ENTRIES = 500_000_000


@dataclass(frozen=True)
class FileStamp:
    """A file as it was when it was read."""

    path: Path  # absolute
    size: int
    changed_ns: int  # unlike the time of modification, this can't be set back

    @staticmethod
    def of(path: Path) -> FileStamp:
        status = path.stat()
        return FileStamp(path.absolute(), status.st_size, status.st_ctime_ns)

    @property
    def is_current(self) -> bool:
        """Whether the file is still there, and untouched."""
        try:
            return FileStamp.of(self.path) == self
        except OSError:
            return False


@dataclass(frozen=True)
class Origin:
    """The call to `load` that would give the model again."""

    file: FileStamp
    targets: dict[str, FileStamp] = field(default_factory=dict)  # by morph name
    encoding: str | None = None
    texture_dirs: tuple[Path, ...] = ()  # absolute
    companions: tuple[FileStamp, ...] = ()  # the buffers, material libraries and images that were read

    @property
    def stamps(self) -> list[FileStamp]:
        return [self.file, *self.targets.values(), *self.companions]


@dataclass(frozen=True, eq=False)
class Asset:
    rest: Pose
    parts: tuple[Part, ...]  # a model's vertices and faces are theirs, end to end
    materials: tuple[Material, ...]
    up: Axis = "y"
    meters_per_unit: float = 1.0
    clips: dict[str, Clip] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    origin: Origin | None = None
    # A turn and an even scale (4, 4) above the rig's roots. A GLB of ours has one if the model was not Y-up
    # and in metres. It is no node, so that poses and clips suit both the model and its export.
    conversion: F64 | None = None
    copyright: str = ""
    carried: Carried | None = None  # of the file, its scene, its nodes and its animations
    lost: tuple[str, ...] = ()  # what the file has that no export can carry

    @property
    def shown_parts(self) -> list[Part]:
        return [part.as_shown() for part in self.parts]

    def __post_init__(self) -> None:
        check_limit(sum(len(part.positions) for part in self.parts), _core.MAX_VERTICES, "vertices")
        check_limit(sum(len(part.faces) for part in self.parts), _core.MAX_TRIANGLES, "triangles")
        check_limit(
            sum(len(part.skin.bones) for part in self.parts if part.skin), MAX_ENTRIES, "skin weights"
        )
        moves = sum(len(shape.vertices) for part in self.parts for shape in part.shapes.values())
        check_limit(moves, MAX_ENTRIES, "moved vertices in morph targets")
