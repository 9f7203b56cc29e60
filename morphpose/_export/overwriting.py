"""Keeping an export from overwriting its model's source files, which may be the only copies."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.files import is_same_file, read_bytes
from morphpose._base.messages import listed
from morphpose._geometry.asset import Origin, ReplaceSettings
from morphpose._model.model import Model

# The OBJ and MTL statements whose meaning survives an export.
KEPT_STATEMENTS = {
    "v",
    "vt",
    "vn",
    "f",
    "o",
    "s",
    "mtllib",
    "usemtl",
    "newmtl",
    "Kd",
    "Ke",
    "d",
    "illum",
    "map_Kd",
    "map_Ke",
}
STATEMENT = re.compile(rb"^[ \t]*([A-Za-z]\w*)", re.MULTILINE)


def check_not_source(path: Path, models: Iterable[Model]) -> None:
    for model in models:
        origin = model._asset.origin
        if origin and origin.includes(path):
            raise ValueError(
                f"{path} is one of the model's own files, so it won't be replaced; give another name"
            )


def check_rewrite(path: Path, model: Model, clips: Collection[Clip], pose: Pose) -> bool:
    """Whether `path` is the file that the model was read from. Raises if rewriting it would lose data."""
    origin = model._asset.origin
    if origin is None or not is_same_file(path, origin.file.path):
        return False
    if losses := list(_losses(model, origin, clips, pose)):
        raise ValueError(
            f"{path} is the model's own file, and rewriting it would lose some of it "
            f"({'; '.join(losses[:4])}); give another name"
        )
    return True


def _losses(model: Model, origin: Origin, clips: Collection[Clip], pose: Pose) -> Iterator[str]:
    asset = model._asset
    yield from dict.fromkeys((*asset.lost, *asset.warnings))
    from_file = [name for name, source in origin.clip_sources.items() if source.file is None]
    if left_out := [name for name in from_file if model.clips[name] not in clips]:
        yield f"the clips {listed(left_out, 4)}"
    if pose != model.rest:
        yield "its rest pose"
    if not all(isinstance(edit, ReplaceSettings) for edit in asset.edits):
        yield "the model as it was before its edits, which projects make again"
    if origin.file.path.suffix.lower() == ".obj":
        yield from _obj_losses(model, origin)


def _obj_losses(model: Model, origin: Origin) -> Iterator[str]:
    """The OBJ reader silently skips what it can't draw, so scan the files for such statements."""
    files = [
        origin.file.path,
        *(stamp.path for stamp in origin.companions if stamp.path.suffix.lower() == ".mtl"),
    ]
    statements = [word.decode() for file in files for word in STATEMENT.findall(read_bytes(file))]
    if statements.count("f") != len(model.faces):
        yield "faces that are not triangles"
    if statements.count("newmtl") > len(model._asset.materials):
        yield "materials that it doesn't use"
    if others := sorted(set(statements) - KEPT_STATEMENTS):
        yield f"its lines that start with {listed(others, 6)}"
