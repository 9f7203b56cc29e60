"""What is fuzzed: seed files of our own, how to change them, and how to read and use them."""

import io
import struct
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

import morphpose as mp
from fuzz.python.mutations import mutate_bytes, mutate_json, mutate_words, mutate_xml
from tests.formats.collada import builder as collada
from tests.formats.facts import DATA
from tests.formats.fbx import builder as fbx
from tests.formats.gltf import builder as gltf

CASES = DATA.with_name("cases")

Files = dict[str, bytes]  # by name; the first is the one that is opened


@dataclass(frozen=True)
class Target:
    seeds: list[Files]
    read: Callable[[Path], None]

    def mutate(self, files: Files, rng: Random) -> Files:
        name = rng.choice(list(files))
        mutator = MUTATORS[Path(name).suffix] if rng.random() < 0.9 else mutate_bytes
        return files | {name: mutator(files[name], rng)}


def _mutate_glb(content: bytes, rng: Random) -> bytes:
    if len(content) < 20:
        return mutate_bytes(content, rng)
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    text, binary = content[20:end], content[end + 8 :]
    parts = (mutate_json(text, rng), binary) if rng.random() < 0.5 else (text, mutate_bytes(binary, rng))
    return bytes(gltf.glb_of(*parts))


def _mutate_zip(content: bytes, rng: Random) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # an earlier mutation broke the archive, in any of many ways
        return mutate_bytes(content, rng)
    any_member = rng.choice([*members, "model.json"])
    chosen = rng.choice([any_member, *(name for name in members if name.endswith(".json"))])
    members[chosen] = MUTATORS.get(Path(chosen).suffix, mutate_bytes)(members.get(chosen, b""), rng)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return stream.getvalue()


def _mutate_npy(content: bytes, rng: Random) -> bytes:
    """Change a word of the header, which is one line of text after ten bytes, or else the numbers."""
    end = content.find(b"\n") + 1
    if rng.random() < 0.3:
        return content[:10] + mutate_words(content[10:end], rng) + content[end:]
    return content[:end] + mutate_bytes(content[end:], rng)


MUTATORS: dict[str, Callable[[bytes, Random], bytes]] = {
    ".npy": _mutate_npy,
    ".npz": _mutate_zip,
    ".gltf": mutate_json,
    ".json": mutate_json,
    ".glb": _mutate_glb,
    ".dae": mutate_xml,
    ".zip": _mutate_zip,
    ".vrm": _mutate_glb,
    ".vrma": _mutate_glb,
    ".fbx": mutate_words,
    ".csv": mutate_words,
    ".bvh": mutate_words,
    ".ply": mutate_words,
}


def _use(model: mp.Model) -> None:
    """Exercise a model: if it loads, then printing, posing and rendering it must not fail."""
    repr(model).encode()
    "".join(model.warnings).encode()
    clips = model.clips.values()
    with np.errstate(all="ignore"):  # a valid file may hold values that overflow when they are multiplied
        for pose in [model.rest, *(clip((clip.start + clip.end) / 2) for clip in clips)]:
            assert model.vertices(pose)[model.faces].shape == model.normals(pose)[model.faces].shape
        mp.render(model, size=(8, 8))


def _read_model(path: Path) -> None:
    _use(mp.load(CASES / "shared_target_name.glb", clips=[path]) if path.suffix == ".csv" else mp.load(path))


@np.errstate(all="ignore")  # as in `_use`, since a key that is a clip poses the model as it loads
def _read_project(path: Path) -> None:
    space = mp.load_project(path)
    _use(space.model)
    if len(space):
        space(space.sites.mean(axis=0))
        for take in space.takes.values():
            take(0.5)


def _gltf(_folder: Path) -> Target:
    file = gltf.everything()
    seeds = [{"model.gltf": file.text().encode()}, {"model.glb": file.glb()}]
    seeds += [{"model.glb": gltf.with_meshopt().glb()}, {"model.glb": (CASES / "draco.glb").read_bytes()}]
    seeds += [{"model.vrma": gltf.vrm_animation().glb()}, {"model.vrm": gltf.early_avatar().glb()}]
    return Target(
        [*seeds, *({"model.vrm": gltf.avatar(version).glb()} for version in ("VRM", "VRMC_vrm"))], _read_model
    )


def _fbx(_folder: Path) -> Target:
    files = fbx.everything(), fbx.rarities()
    contents = [content for file in files for content in (file.as_text(), file.as_binary(deflate=False))]
    return Target([{"model.fbx": content} for content in contents], _read_model)


def _tables(_folder: Path) -> Target:
    """CSV, BVH and PLY. C parses the last two, but Python builds their assets."""
    table = b"Timecode,BlendShapeCount,JawOpen,HeadYaw\n10:00:00:00.5,1,0.25,0\n10:00:01:30,1,1,0.5\n"
    return Target(
        [{"take.csv": table}, *({name: (DATA / name).read_bytes()} for name in ("arm.bvh", "tile.ply"))],
        _read_model,
    )


def _arrays(folder: Path) -> Target:
    body = mp.samples.smpl(22)
    np.save(folder / "joints.npy", body.positions(body.rest.rotate("left_knee", x=[0, 10, 20])))
    np.savez(folder / "amass.npz", poses=np.full((2, 72), 0.1), trans=np.ones((2, 3)), mocap_framerate=30.0)
    mp.export(gltf.everything().load(folder), folder / "ours.npz")
    names = "joints.npy", "amass.npz", "ours.npz"
    return Target([{name: (folder / name).read_bytes()} for name in names], _read_model)


def _collada(_folder: Path) -> Target:
    texts = collada.everything(), collada.quirks(), collada.cycles()
    return Target([{"model.dae": text.encode()} for text in texts], _read_model)


def _project(folder: Path) -> Target:
    """One project refers to its model's file, and the other has its model packed beside it."""
    loaded = gltf.everything().load(folder)
    seeds = []
    edited = mp.edit.add_targets(loaded.replace(up="z"), {"wide": 2 * loaded.vertices()})
    edited = mp.edit.remove_parts(mp.edit.set_material(edited, 0, color="red"), [])
    for name, scheme in (("linked", "heightfield"), ("packed", "inverse-square")):
        model = edited if name == "linked" else mp.Model(replace(loaded._asset, origin=None))
        space = mp.PoseSpace(model, scheme)
        space.add((0, 0), model.rest, name="idle")
        space.add((1, 0), model.rest.rotate("hip", z=70).translate("knee", x=1).morph(lift=1))
        bow = mp.Clip.from_keys([model.rest, space.poses[1]], [0, 1])
        space.add((0, 1), bow.retime(2).then(bow.looped(), fade=0.1).layer(bow.trim(0, 0.5), "knee"))
        space.takes["sweep"] = mp.Take([(0, 0), (1, 0)])
        space.camera = mp.Camera()
        mp.save_project(space, folder / f"{name}.json")
        paths = [folder / f"{name}.json", *folder.glob(f"{name}*.zip")]
        seeds.append({path.name: path.read_bytes() for path in paths})
    return Target(seeds, _read_project)


TARGETS: dict[str, Callable[[Path], Target]] = {
    "gltf": _gltf,
    "collada": _collada,
    "fbx": _fbx,
    "tables": _tables,
    "arrays": _arrays,
    "project": _project,
}
