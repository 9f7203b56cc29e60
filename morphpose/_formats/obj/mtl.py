"""Wavefront material libraries."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from morphpose._base.errors import InputError, LimitError
from morphpose._formats.common.source import Source

# An option before a map's file name, with its arguments: up to three numbers, or one word.
OPTION = re.compile(
    r"-(?P<name>[ost]|mm|bm|boost|texres)(?P<numbers>(?:\s+[-+]?[\d.,]+(?:e[-+]?\d+)?(?=\s)){1,3})\s+"
    r"|-(?P<switch>blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(?P<word>\S+)\s+"
)


MAPS = {"map_kd": "diffuse_map", "map_d": "opacity_map", "map_ke": "emission_map"}
OTHER_MAPS = ("map_", "bump", "norm", "disp", "decal", "refl")


@dataclass
class Map:
    path: str = ""
    offset: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    clamp: bool = False
    channel: str = ""  # an opacity map's source: "r", "g", "b", "m" (alpha) or "l" (brightness)


@dataclass
class Definition:
    """The statements that follow one `newmtl`."""

    folder: Path
    color: tuple[float, ...] = (0.8, 0.8, 0.8)
    dissolve: float | None = None
    transparency: float | None = None
    filter: float | None = None  # the mean of `Tf`
    emission: tuple[float, ...] = (0.0, 0.0, 0.0)
    unlit: bool = False
    diffuse_map: Map = field(default_factory=Map)
    opacity_map: Map = field(default_factory=Map)
    emission_map: Map = field(default_factory=Map)
    other_maps: list[str] = field(default_factory=list)  # the keywords of the maps that we don't draw

    @property
    def opacity(self) -> float:
        """The opacity from `d`, or else from `Tr`, or else from `Tf`.

        Exporters disagree about `Tr`, so `d` wins. Maya writes only `Tf`, and means the opacity by it. A `Tr`
        or `Tf` that would make the surface invisible is taken to mean opaque.
        """
        if self.dissolve is not None:
            return self.dissolve
        if self.transparency is not None:
            return 1 - self.transparency if self.transparency < 1 else 1.0
        return self.filter or 1.0

    @property
    def uv_map(self) -> Map:
        """The map whose offset and scale are used. All of a material's maps are drawn with the same UVs."""
        return next((item for item in (self.diffuse_map, self.opacity_map) if item.path), self.emission_map)


def read_libraries(source: Source, statements: Iterable[str]) -> tuple[dict[str, Definition], bool]:
    """Read the files that `mtllib` statements name. Return their materials, and whether all were read."""
    found = [path for written in dict.fromkeys(statements) if written for path in _find(source, written)]
    complete = all(found)
    definitions: dict[str, Definition] = {}
    for path in dict.fromkeys(filter(None, found)):
        try:
            definitions = _read_library(source, path) | definitions
        except LimitError:
            raise
        except (OSError, InputError) as error:
            source.warn(f"material library '{path.name}' can't be read: {error}")
            complete = False
    return definitions, complete


def _find(source: Source, written: str) -> list[Path | None]:
    """The files that one `mtllib` names, with None for each that is missing.

    The format separates file names with spaces, but a space is more often part of one name, so try that
    first.
    """
    find = partial(source.finder.find, suffixes=[".mtl"])
    whole = find(written.strip('"'))
    found: list[Path | None] = [whole] if whole else [find(word) for word in written.split()]
    # A model and its library are often renamed together, which leaves the old name in the model.
    if not any(found) and (same_stem := find(f"{source.path.stem}.mtl")):
        source.warn(
            f"material library '{written}' was not found, so '{same_stem.name}' was read in its place"
        )
        return [same_stem]
    if not all(found):
        source.warn(f"material library '{written}' was not found beside the model or in texture_dirs")
    return found


def _read_library(source: Source, path: Path) -> dict[str, Definition]:
    definitions: dict[str, Definition] = {}
    current = Definition(path.parent)
    for number, line in enumerate(source.utf8(path).splitlines(), 1):
        keyword, *rest = line.split(maxsplit=1) or [bytearray()]
        if keyword.startswith(b"#"):
            continue
        argument = source.decode(b"".join(rest).strip())
        if keyword.lower() == b"newmtl":
            current = definitions[argument] = Definition(path.parent)
            continue
        try:
            _apply(current, keyword.lower().decode(errors="replace"), argument)
        except ValueError:
            source.warn(f"{path.name}, line {number}: '{source.decode(line.strip()[:80])}' can't be read")
    return definitions


def _apply(definition: Definition, keyword: str, argument: str) -> None:
    if keyword == "kd":
        definition.color = _color(argument)
    elif keyword == "ke":
        definition.emission = _color(argument)
    elif keyword == "tf":
        definition.filter = max(sum(_color(argument)) / 3, 0)
    elif keyword == "d":
        (definition.dissolve,) = _numbers(argument.removeprefix("-halo"))
    elif keyword == "tr":
        definition.transparency, *_ = _numbers(argument)
    elif keyword == "illum":
        definition.unlit = _numbers(argument) == [0]
    elif keyword in MAPS:
        setattr(definition, MAPS[keyword], _map(argument))
    elif keyword.startswith(OTHER_MAPS):
        definition.other_maps.append(keyword)


def _color(text: str) -> tuple[float, ...]:
    numbers = _numbers(text)
    red, green, blue = numbers * 3 if len(numbers) == 1 else numbers[:3]
    return red, green, blue


def _numbers(text: str) -> list[float]:
    numbers = [float(word) for word in text.partition("#")[0].replace(",", ".").split()]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(text)
    return numbers


def _map(argument: str) -> Map:
    result, position = Map(), 0
    while option := OPTION.match(argument, position):
        position = option.end()
        if option["name"] == "o":
            u, v, *_ = *_numbers(option["numbers"]), 0.0
            result.offset = u, v
        elif option["name"] == "s":
            u, v, *_ = *_numbers(option["numbers"]), 1.0
            result.scale = u, v
        elif option["switch"] == "clamp":
            result.clamp = option["word"] == "on"
        elif option["switch"] == "imfchan":
            result.channel = option["word"].lower()
    result.path = argument[position:].strip('"')
    return result
