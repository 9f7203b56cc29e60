"""Small models to try things on, made for morphpose and shipped as ordinary files.

Examples
--------
>>> import morphpose as mp
>>> space = mp.samples.dance()
>>> space.names
('stand', 'cheer', 'crouch', 'left', 'right')
"""

from __future__ import annotations

from pathlib import Path as _Path
from typing import TYPE_CHECKING as _TYPE_CHECKING

import morphpose as _mp
from morphpose._base import messages as _messages
from morphpose._body import smpl as _smpl
from morphpose._geometry.asset import Asset as _Asset
from morphpose.samples import _gaits, _motions

if _TYPE_CHECKING:
    from morphpose import Clip, Model, PoseSpace

__all__ = ["character", "dance", "fish", "path", "pyramid", "run", "smpl", "swim", "walk"]


def path(name: str) -> _Path:
    """Find one of the samples' files.

    Parameters
    ----------
    name : str
        The models are "character.ase"; "fish.dae", with its targets "fish_bend.dae", "fish_wave.dae" and
        "fish_curl.dae"; and "pyramid.dae", with its target "cube.dae". Each has a texture, such as
        "fish.tga".

    Returns
    -------
    pathlib.Path
        The path of the installed file.

    Raises
    ------
    KeyError
        If there is no such file.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.path("fish.dae").is_file()
    True
    """
    files = {file.name: file for file in sorted(_Path(__file__).with_name("data").iterdir())}
    if name not in files:
        raise KeyError(_messages.unknown("sample file", str(name), files))
    return files[name]


def character() -> Model:
    """Load a jointed red panda.

    Its nodes are "hips", "chest", "head", "tail" and "tail_tip", and a left and a right ear, arm, forearm,
    leg, shin and foot, such as "left_ear". At rest, every node's local axes are the world's.

    Returns
    -------
    Model
        About 100 units tall, and a unit is a centimetre. Z is up, it faces −Y, and its left is +X.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.character().rig.names[:3]
    ('hips', 'chest', 'head')
    """
    return _mp.load(path("character.ase")).replace(meters_per_unit=0.01)  # ASE has no way to state a unit


def dance() -> PoseSpace:
    """Make a space in which the `character` dances.

    Returns
    -------
    PoseSpace
        A new space on a 2D pad, with the keys "stand", "cheer", "crouch", "left" and "right", and the take
        "dance".

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.dance().takes["dance"].duration
    6.0
    """
    space = _mp.PoseSpace(character())
    for name, (point, pose) in _motions.dance_keys(space.model.rest).items():
        space.add(point, pose, name=name)
    space.takes["dance"] = _motions.dance_take()
    return space


def walk() -> Clip:
    """Make one cycle of a walk on the spot.

    Returns
    -------
    Clip
        A clip for the `character`. It starts as the left foot lands.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.walk().duration
    0.9
    """
    return _gaits.cycle(character(), _gaits.WALK)


def run() -> Clip:
    """Make one cycle of a run on the spot.

    Returns
    -------
    Clip
        A clip for the `character`, in phase with `walk`.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.run().duration
    0.5
    """
    return _gaits.cycle(character(), _gaits.RUN)


def fish() -> Model:
    """Load a fish with two morphs.

    Returns
    -------
    Model
        Its morph "bend" swings the tail to one side, and "wave" is the shape a quarter of a stroke later.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.fish().rig.morph_names
    ('bend', 'wave')
    """
    return _mp.load(path("fish.dae"), targets={"bend": path("fish_bend.dae"), "wave": path("fish_wave.dae")})


def swim() -> Clip:
    """Make a clip in which the `fish` swims.

    Returns
    -------
    Clip
        A clip that loops seamlessly.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.swim().duration
    4.0
    """
    return _motions.swimming(fish().rest)


def pyramid() -> Model:
    """Load a pyramid that can become a cube.

    Returns
    -------
    Model
        It has one morph, "cube".

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.pyramid().vertices().shape
    (9, 3)
    """
    return _mp.load(path("pyramid.dae"), targets={"cube": path("cube.dae")})


def smpl(joints: int = 24) -> Model:
    """Make a skeleton with the names, order and axes of SMPL's, so that SMPL's rotations fit it.

    Its proportions are our own. It has none of the licensed body model's numbers, and no mesh.

    Parameters
    ----------
    joints : {22, 24, 52, 55}
        22 is the body, as in HumanML3D; 24 is SMPL, 52 SMPL-H and 55 SMPL-X.

    Returns
    -------
    Model
        It rests in a T on the floor, in metres, with Y up and facing +Z. Every joint's axes are the world's.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.samples.smpl(22).rig.names[:4]
    ('pelvis', 'left_hip', 'right_hip', 'spine1')
    """
    if joints not in _smpl.JOINT_COUNTS:
        raise ValueError(f"joints must be 22, 24, 52 or 55, not {joints!r}")
    return _mp.Model(_Asset(_smpl.smpl_rest(joints), (), ()))
