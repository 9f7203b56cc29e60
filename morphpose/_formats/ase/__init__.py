"""3ds Max's ASCII export. The text is parsed in C (csrc/core/parse/ase/ase.h); this makes an asset of it."""

import numpy as np

from morphpose import _core
from morphpose._animation.clip import clip_of_tracks
from morphpose._formats.ase.animation import node_tracks
from morphpose._formats.ase.keys import read_keys
from morphpose._formats.ase.materials import AseMaterials
from morphpose._formats.ase.meshes import read_parts
from morphpose._formats.ase.morphs import add_mesh_animation
from morphpose._formats.ase.nodes import AseNodes
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset

CLIP_NAME = "animation"


def read(source: Source) -> Asset:
    parsed = Parsed(source, _core.parse_ase)
    # A vertex may be at NaN or infinity. What must be finite is checked where it is made.
    with np.errstate(all="ignore"):
        keys = read_keys(parsed)
        nodes = AseNodes(parsed, keys)
        palette = AseMaterials(parsed)
        parts = read_parts(parsed, nodes, palette)
        tracks = node_tracks(keys, nodes, source)
        rest, parts, morph_tracks = add_mesh_animation(parsed, nodes, parts, tracks)
    moves = morph_tracks or any(len(track.times) > 1 for track in tracks)
    clips = {CLIP_NAME: clip_of_tracks(rest, tracks + morph_tracks)} if moves else {}
    return Asset(rest, tuple(parts), tuple(palette.materials), "z", clips=clips)
