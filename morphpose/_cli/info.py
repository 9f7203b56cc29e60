"""morphpose info: print what a model or project holds."""

import argparse
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from morphpose._base.errors import MorphposeWarning
from morphpose._base.messages import counted, one_line
from morphpose._cli.inputs import add_load_options, open_file, scheme_of
from morphpose._cli.output import FINDINGS, OK, print_json
from morphpose._geometry.materials import Material
from morphpose._model.model import Model
from morphpose._spaces.morph_range import as_json
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label

Facts = dict[str, Any]

# Limits for the text output. --json lists everything.
MAX_LINES = 200
MAX_INDENT = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a model or a project")
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")
    parser.add_argument("--scheme", help="MODULE:NAME of the scheme, for a project that has one of your own")
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MorphposeWarning)
        opened = open_file(arguments.file, arguments, arguments.scheme and scheme_of(arguments.scheme))
    model = opened.model if isinstance(opened, PoseSpace) else opened
    facts = {"file": arguments.file, **model_facts(model)}
    if isinstance(opened, PoseSpace):
        project_warnings = [
            str(warning.message) for warning in caught if not str(warning.message).endswith(model.warnings)
        ]
        facts |= project_facts(opened) | {"warnings": [*project_warnings, *model.warnings]}
    if arguments.json:
        print_json(facts)
    else:
        print(*map(one_line, lines(facts)), sep="\n")
    return FINDINGS if arguments.strict and facts["warnings"] else OK


def model_facts(model: Model) -> Facts:
    asset, names, points = model._asset, model.rig.names, model.vertices()
    finite = points[np.isfinite(points).all(axis=1)]
    return {
        "vertices": len(points),
        "triangles": len(model.faces),
        "up": model.up,
        "front": model.front,
        "meters_per_unit": model.meters_per_unit,
        "inferred": list(asset.inferred),
        "bounds": [finite.min(axis=0).tolist(), finite.max(axis=0).tolist()] if len(finite) else None,
        "skinned": asset.has_skin,
        "skinning": model.skinning,
        "morphing": label(model.morphing),
        "nodes": [
            {"name": name, "parent": names[parent] if parent >= 0 else None}
            for name, parent in zip(names, model.rig.parents.tolist(), strict=True)
        ],
        "parts": [
            {
                "name": part.name,
                "node": names[part.node],
                "vertices": len(part.positions),
                "triangles": len(part.as_shown().faces),
            }
            for part in asset.parts
        ],
        "morphs": list(model.rig.morph_names),
        "morph_groups": {name: list(members) for name, members in model.rig.morph_groups.items()},
        "clips": [{"name": name, "start": clip.start, "end": clip.end} for name, clip in model.clips.items()],
        "materials": [material_facts(material) for material in asset.materials],
        "warnings": list(model.warnings),
    }


def material_facts(material: Material) -> Facts:
    texture = material.texture
    return {
        "name": material.name,
        "color": list(material.color),
        "texture": texture and texture.name,
        "texture_size": texture and list(texture.pixels.shape[1::-1]),
        "missing_texture": material.missing_texture,
    }


def project_facts(space: PoseSpace) -> Facts:
    origin = space.model._asset.origin
    return {
        "model": origin and str(origin.file.path),
        "scheme": label(space.scheme),
        "rotation": label(space.rotation),
        "keys": [
            {"name": name, "point": site}
            | ({"period": cycle.clip.duration, "phase": cycle.phase} if cycle else {})
            for name, site, cycle in zip(
                space.names, space.sites.tolist(), space._state.keys.cycles, strict=True
            )
        ],
        "pins": list(space.pins),
        "morph_range": list(bounds) if isinstance(bounds := as_json(space.morph_range), tuple) else bounds,
        "takes": [
            {"name": name, "samples": len(take.times), "duration": take.duration}
            for name, take in space.takes.items()
        ],
    }


def lines(facts: Facts) -> Iterator[str]:
    yield facts["file"]
    yield from (
        f"  {key}: {facts[key]}" for key in ("model", "scheme", "rotation", "morph_range") if facts.get(key)
    )
    yield from (f"  {key}: {facts[key]}" for key in ("morphing", "skinning") if facts[key] != "linear")
    size = f"{counted(facts['vertices'], 'vertex', 'vertices')} and {counted(facts['triangles'], 'triangle')}"
    yield f"  {size} in {counted(len(facts['parts']), 'part')}{', skinned' if facts['skinned'] else ''}"
    up, unit = (" (inferred)" if name in facts["inferred"] else "" for name in ("up", "meters_per_unit"))
    yield f"  {facts['up']} is up{up}, and a unit is {facts['meters_per_unit']:g} m{unit}"
    yield f"  it faces {facts['front']}"
    if facts["bounds"]:
        yield f"  from {point(facts['bounds'][0])} to {point(facts['bounds'][1])}"
    sections = {
        "key": [key_line(key) for key in facts.get("keys", ())],
        "pin": facts.get("pins", ()),
        "take": [f"{take['name']}: {take['duration']:g} s" for take in facts.get("takes", ())],
        "node": list(tree(facts["nodes"])),
        "morph": [
            f"{name} (on {len(members)} meshes)" if len(members) > 1 else name
            for name, members in facts["morph_groups"].items()
        ],
        "clip": [f"{clip['name']}: {clip['start']:g} s to {clip['end']:g} s" for clip in facts["clips"]],
        "material": [material_line(material) for material in facts["materials"]],
        "warning": facts["warnings"],
    }
    for noun, entries in sections.items():
        if entries:
            yield counted(len(entries), noun)
            yield from (f"  {entry}" for entry in entries[:MAX_LINES])
        if len(entries) > MAX_LINES:
            yield f"  and {len(entries) - MAX_LINES:,} more; --json lists them all"


def key_line(facts: Facts) -> str:
    clip = f": a clip of {facts['period']:g} s" if "period" in facts else ""
    return f"{facts['name']} at {point(facts['point'])}{clip}"


def point(coordinates: list[float]) -> str:
    return f"({', '.join(f'{value + 0.0:g}' for value in coordinates)})"


def tree(nodes: list[Facts]) -> Iterator[str]:
    """Each node's name, indented under its parent's."""
    children: dict[str | None, list[str]] = {}
    for node in reversed(nodes):
        children.setdefault(node["parent"], []).append(node["name"])
    stack = [(name, 0) for name in children.get(None, ())]
    while stack:
        name, depth = stack.pop()
        yield "  " * min(depth, MAX_INDENT) + name
        stack += [(child, depth + 1) for child in children.get(name, ())]


def material_line(facts: Facts) -> str:
    levels = bytes(round(255 * min(max(channel, 0), 1)) for channel in facts["color"])
    notes = ["#" + levels.hex().removesuffix("ff")]
    if facts["texture"] is not None:
        notes.append("{} ({}x{})".format(facts["texture"] or "embedded", *facts["texture_size"]))
    if facts["missing_texture"]:
        notes.append(f"{facts['missing_texture']} (missing)")
    return f"{facts['name'] or '(unnamed)'}: {', '.join(notes)}"
