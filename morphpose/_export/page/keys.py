"""A page's data for a space's keys: the space's own tables, or else stand-ins that are sampled from it."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from morphpose._animation.pose import channels, unchecked_pose
from morphpose._base.arrays import U8
from morphpose._base.errors import warn
from morphpose._base.labels import distinct_labels
from morphpose._base.pad_style import PAD_STYLE
from morphpose._export.page.stand_ins import sampled_poses, sampled_scheme
from morphpose._rendering.packing import Packable
from morphpose._spaces.compiler import keys_table
from morphpose._spaces.easing import Easing
from morphpose._spaces.projection import PadProjection
from morphpose._spaces.space import PoseSpace

# A scheme's table is sampled if it is larger than both of these, as a height field's is past about 170 keys.
MOST_SCHEME_BYTES, MOST_BYTES_PER_KEY = 2**18, 256
MOST_WEIGHED_KEYS = 48  # with more, a sample has its pose instead of every key's weight
MOST_DOUBLES = 2**14  # of the keys' varying numbers; with more, they are rounded to single precision
MAX_LABEL_LENGTH = 18


class PageKeys(NamedTuple):
    packable: Packable  # the `Keys` of browser/player.js
    tables: list[U8]  # from a point to a pose
    is_exact: bool  # if not, the tables take positions in the square for their points
    plays_takes: bool  # whether the page's blend is near enough to the space's for that


def page_keys(space: PoseSpace, pad: PadProjection) -> PageKeys:
    pipeline, keys = space._pipeline, space._state.keys
    scheme, tables = list(pipeline.weigher.tables), list(pipeline.compiled().tables)
    posing, halos = tables[len(scheme) :], []
    is_own_rotation = not isinstance(space.rotation, str)
    is_exact = bool(scheme) and scheme[0].size <= max(MOST_SCHEME_BYTES, MOST_BYTES_PER_KEY * len(space))
    if keys.has_clips and is_own_rotation:
        warn('a page blends clips by rotation="matrix", since it can\'t run your method; its takes are baked')
        stand_in = space.__copy__()
        stand_in.rotation = "matrix"
        return page_keys(stand_in, pad)._replace(plays_takes=False)
    if is_own_rotation or not (is_exact or keys.has_clips or len(space) <= MOST_WEIGHED_KEYS):
        *tables, halo = sampled_poses(space, pad)
        tables, halos, is_exact = tables + posing[1:], [halo], False
    elif not is_exact:
        tables = [sampled_scheme(space, pad), *posing]
    elif not keys.has_clips and posing[0].size > 8 * MOST_DOUBLES:
        single = (array.astype(np.float32).astype(np.float64) for array in channels(keys.batch))
        tables[len(scheme)] = keys_table(unchecked_pose(space.model.rig, *single), space.rotation)
    packable = {
        "names": space.names,
        "labels": distinct_labels(space.names, MAX_LABEL_LENGTH),
        "style": asdict(PAD_STYLE),
        "positions": pad.to_square(space.sites),
        "hasClips": keys.has_clips,
        "halos": halos,
        "pad": _packable_pad(pad, is_exact=is_exact),
    }
    return PageKeys(packable, tables, is_exact, plays_takes=True)


def _packable_pad(pad: PadProjection, *, is_exact: bool) -> Packable:
    """The `PadData` of browser/pad.js."""
    positions, unchanged = pad.to_square(pad.sites), np.eye(3, 2)
    surface = pad.surface if is_exact else None
    return {
        "toSquare": (pad.to_square_matrix if is_exact else unchanged).tolist(),
        "fromSquare": (pad.from_square_matrix if is_exact else unchanged).tolist(),
        "surface": surface[0].compiled.tables if surface else [],
        "bends": surface[1].tolist() if surface else [],
        "easing": Easing(positions).compiled.tables if np.ptp(positions, axis=0).any() else [],
    }
