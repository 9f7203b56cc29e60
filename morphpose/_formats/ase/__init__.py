"""3ds Max's ASCII export. C parses the text (csrc/core/parse/ase/ase.h), and this builds the asset."""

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
    # Vertices may be NaN or infinite. Values that must be finite are checked where they are computed.
    with np.errstate(all="ignore"):
        keys = read_keys(parsed)
        nodes = AseNodes(parsed, keys)
        materials = AseMaterials(parsed)
        parts = read_parts(parsed, nodes, materials)
        tracks = node_tracks(keys, nodes, source)
        rest, parts, morph_tracks = add_mesh_animation(parsed, nodes, parts, tracks)
    is_animated = morph_tracks or any(len(track.times) > 1 for track in tracks)
    clips = {CLIP_NAME: clip_of_tracks(rest, tracks + morph_tracks)} if is_animated else {}
    return Asset(rest, tuple(parts), tuple(materials.materials), "z", clips=clips)
