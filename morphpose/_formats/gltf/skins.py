"""Skins, with any number of influences on a vertex."""

import numpy as np

from morphpose._core import Field
from morphpose._formats.common.assembly import finite_influences
from morphpose._formats.common.source import Source
from morphpose._formats.gltf.accessors import Accessors
from morphpose._formats.gltf.meshes import PrimitiveGroup
from morphpose._formats.gltf.nodes import GltfNodes
from morphpose._geometry.parts import Skin


def read_skin(
    skin: Field, group: PrimitiveGroup, nodes: GltfNodes, accessors: Accessors, source: Source
) -> Skin:
    joints = nodes.joints[skin]
    offsets = np.tile(np.eye(4), (len(joints), 1, 1))
    if "inverseBindMatrices" in skin:
        matrices = accessors.floats(accessors.of(skin, "inverseBindMatrices"), "MAT4")
        if len(matrices) < len(joints):
            skin.fail(f"it has {len(joints)} joints, but {len(matrices)} inverse bind matrices")
        offsets[:, :3] = matrices[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]

    attributes, count, sets = group.attributes, group.vertex_count, range(group.influence_sets)
    bones = np.hstack(
        [accessors.unsigned(accessors.of(attributes, f"JOINTS_{n}"), "VEC4", count) for n in sets]
    )
    weights = np.hstack(
        [accessors.floats(accessors.of(attributes, f"WEIGHTS_{n}"), "VEC4", count=count) for n in sets]
    )
    weights, offsets = finite_influences(
        bones, weights, offsets, lambda message: source.warn(f"in {attributes.path}, {message}")
    )
    invalid = bones[(bones >= len(joints)) & (weights != 0)]
    if len(invalid):
        attributes.fail(f"a vertex uses joint {invalid[0]}, but {skin.path} has {len(joints)}")
    # glTF forbids a vertex with no weight. Viewers let it follow its first joint, so that entry is kept.
    kept = weights != 0
    unweighted = ~kept.any(axis=1) & bool(joints)
    kept[unweighted, 0] = True
    bones[unweighted & (bones[:, 0] >= len(joints)), 0] = 0
    return Skin.from_columns(np.array(joints, np.int32), offsets, bones, weights, kept)
