"""Small models to try things on, made for morphpose and shipped as ordinary files.

Examples
--------
>>> space = dance()
>>> space.names
('stand', 'cheer', 'crouch', 'left', 'right')
"""

from __future__ import annotations

from pathlib import Path as _Path
from typing import TYPE_CHECKING as _TYPE_CHECKING

import morphpose as _mp
from morphpose._base import names as _names
from morphpose.samples import _gaits, _motions

if _TYPE_CHECKING:
    from morphpose import Clip, Model, PoseSpace

__all__ = ["character", "dance", "fish", "path", "pyramid", "run", "swim", "walk"]


def path(name: str) -> _Path:
    """Where a sample's file is.

    The models are "character.ase"; "fish.dae", with its targets "fish_bend.dae", "fish_wave.dae" and
    "fish_curl.dae"; and "pyramid.dae", with its target "cube.dae". Each has a texture, such as "fish.tga".

    Examples
    --------
    >>> path("fish.dae").is_file()
    True
    """
    files = {file.name: file for file in sorted(_Path(__file__).with_name("data").iterdir())}
    if name not in files:
        raise KeyError(_names.unknown("sample file", str(name), files))
    return files[name]


def character() -> Model:
    """A jointed red panda, about 100 units tall. Z is up, it faces −Y, and its left is +X.

    At rest, every node's own axes are the world's.

    Examples
    --------
    >>> character().rig.names[:3]
    ('hips', 'chest', 'head')
    """
    return _mp.load(path("character.ase"))


def dance() -> PoseSpace:
    """A new space on `character`, with five keys and the take "dance".

    Examples
    --------
    >>> dance().takes["dance"].duration
    6.0
    """
    space = _mp.PoseSpace(character())
    for name, (point, pose) in _motions.dance_keys(space.model.rest).items():
        space.add(point, pose, name=name)
    space.takes["dance"] = _motions.dance_take()
    return space


def walk() -> Clip:
    """One cycle of a walk on the spot, for `character`. It starts as the left foot lands.

    Examples
    --------
    >>> walk().duration
    0.9
    """
    return _gaits.cycle(character(), _gaits.WALK)


def run() -> Clip:
    """One cycle of a run on the spot, for `character`, in step with `walk`.

    Examples
    --------
    >>> run().duration
    0.5
    """
    return _gaits.cycle(character(), _gaits.RUN)


def fish() -> Model:
    """A fish with two morphs: "bend" swings its tail to one side, and "wave" is a quarter of a stroke later.

    Examples
    --------
    >>> fish().rig.morph_names
    ('bend', 'wave')
    """
    return _mp.load(path("fish.dae"), targets={"bend": path("fish_bend.dae"), "wave": path("fish_wave.dae")})


def swim() -> Clip:
    """A clip for `fish` that loops.

    Examples
    --------
    >>> swim().duration
    4.0
    """
    return _motions.swimming(fish().rest)


def pyramid() -> Model:
    """A pyramid whose morph "cube" makes it a cube.

    Examples
    --------
    >>> pyramid().vertices().shape
    (9, 3)
    """
    return _mp.load(path("pyramid.dae"), targets={"cube": path("cube.dae")})
