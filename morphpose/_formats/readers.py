"""Choosing the reader for a file by its suffix, and advice for the formats that have no reader."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from morphpose._base.errors import FormatError, located
from morphpose._base.files import readable_size
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset

# The reader module for each suffix. Each has `read(source: Source) -> Asset`.
MODEL_READERS = {
    ".ase": "ase",
    ".bvh": "bvh",
    ".dae": "collada",
    ".fbx": "fbx",
    ".glb": "gltf",
    ".gltf": "gltf",
    ".npy": "arrays",
    ".npz": "arrays",
    ".obj": "obj",
    ".ply": "ply",
    ".vrm": "gltf",
    ".vrma": "gltf",
}
CLIP_READERS = MODEL_READERS | {".csv": "morph_table"}

# What to tell the user about an unsupported file. Each key lists suffixes.
ADVICE = {
    ".json": "load_project reads a project",
    ".csv": "a table of morphs is a clip for a model: give it as clips= or --clips",
    ".xlsx .xls .ods .numbers .tsv": "save the sheet as CSV, and give it as clips= or --clips",
    ".blend": "export it from Blender as glTF 2.0",
    ".max .ma .mb .c4d .hip .hipnc .lxo .lwo .lws .skp .3dm .duf .daz .bip": (
        "export it as FBX from the program that saved it"
    ),
    ".ztl .zpr": "export it from ZBrush as OBJ or FBX",
    ".usd .usda .usdc .usdz .abc": "import it into Blender, and export that as glTF 2.0",
    ".stl .3ds .off .x .x3d .wrl .dxf .3mf .md2 .md3 .md5mesh .md5anim .mdl .smd .ms3d .b3d .iqm .ac .ifc": (
        "convert it with `assimp export FILE out.glb`"
    ),
    ".pmx .pmd .vmd": "import it into Blender with the MMD Tools add-on, and export that as glTF 2.0",
    ".amc .asf .htr .trc .c3d": "convert the capture to BVH or FBX, as MotionBuilder does",
    ".vroid": "export it from VRoid Studio as VRM",
    ".drc": "convert it with `draco_decoder -i FILE -o out.ply`",
    ".step .stp .iges .igs .f3d .sldprt": "export it as a mesh, in OBJ or glTF, from a CAD program",
    ".pkl .pickle .pt .pth": "pickles are never loaded; save the motion as HumanML3D or AMASS does",
    ".zip .7z .rar .gz .tar .unitypackage .zae": "unpack the archive, and name the model inside it",
    ".mtl": "name the OBJ that uses this material library",
    ".bin": "name the .gltf file that uses this buffer",
}

GIT_LFS_POINTER = b"version https://git-lfs"


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause garbage collection. Readers allocate many long-lived objects, so it only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_asset(source: Source, readers: dict[str, str] = MODEL_READERS) -> Asset:
    with located(source.path), _gc_paused():
        size = readable_size(source.path)
        suffix = source.path.suffix.lower()
        if suffix not in readers:
            advice = "".join(f"; {text}" for suffixes, text in ADVICE.items() if suffix in suffixes.split())
            kind = "model" if readers is MODEL_READERS else "clip"
            raise FormatError(f"a {kind}'s name must end in one of {', '.join(readers)}{advice}")
        if not size:
            raise FormatError("the file is empty")
        if size < 200 and source.content().startswith(GIT_LFS_POINTER):
            raise FormatError("the file is a Git LFS pointer; `git lfs pull` fetches its content")
        asset: Asset = import_module(f"morphpose._formats.{readers[suffix]}").read(source)
    return asset
