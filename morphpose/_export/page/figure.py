"""The runtime's tables for a page's model, which turn a pose into what the shaders need."""

from collections.abc import Callable

import numpy as np

from morphpose._base.arrays import F64, U8, starts_of
from morphpose._base.tables import Item, table
from morphpose._export.page.custom_morphs import bake_nonlinear_morphs
from morphpose._geometry.deformation import MorphTable, joined, weld
from morphpose._geometry.surface import Surface
from morphpose._model.model import Model
from morphpose._rendering.draw_list import DrawList


def figure_tables(model: Model, draw_list: DrawList, morphs: Callable[[], F64]) -> tuple[DrawList, list[U8]]:
    """The draw list that the page is to show, and its tables.

    A page can't run a user's morphing, so that is baked, for the morph weights (N, M) that `morphs` gives.
    """
    surface, asset, rig = draw_list.surface, model._asset, model.rig
    meshes = [bound.morpher.compiled for bound in model._morphers]
    fitted: list[Item] = [0]
    bending: list[U8] = []
    if surface.nonlinear_vertices.size and all(meshes):
        bending = [*(mesh.tables[0] for mesh in meshes if mesh), _surface_table(model, surface)]
    elif surface.nonlinear_vertices.size:
        draw_list, fitted = bake_nonlinear_morphs(draw_list, model.rest, morphs())
    skin = surface.points.skin
    skeleton = table("skeleton", rig.parents, skin.nodes, skin.offsets, asset.root_transform)
    return draw_list, [asset.driven_targets.table(rig, fitted), skeleton, *bending]


def _surface_table(model: Model, surface: Surface) -> U8:
    vertices, changes = surface.nonlinear_vertices, surface.normal_changes
    assert changes
    # Each morpher's vertices are a run of the model's, and the runtime has those runs end to end.
    runs = [
        model._asset.first_vertices[bound.first_part] + np.arange(bound.morpher.asset.first_vertices[-1])
        for bound in model._morphers
    ]
    morphs = [
        np.where(chosen := bound.morpher.is_nonlinear, bound.first_morph + np.arange(len(chosen)), -1)
        for bound in model._morphers
    ]
    return table(
        "surface",
        joined(morphs, np.int32),
        np.searchsorted(np.concatenate(runs), surface.sources[vertices]),
        surface.points.base[vertices],
        *_targets_on(surface.points.targets, vertices),
        *_targets_on(surface.normals.targets, vertices),
        np.searchsorted(vertices, changes.faces),
        weld(changes.clusters[vertices, None])[0],
        changes.before[vertices],
    )


def _targets_on(targets: MorphTable, vertices: np.ndarray) -> tuple[Item, Item, Item]:
    """The targets' starts, vertices and deltas, for the sorted `vertices` alone and numbered among them."""
    is_kept = np.isin(targets.vertices, vertices)
    return (
        starts_of(is_kept)[targets.starts],
        np.searchsorted(vertices, targets.vertices[is_kept]),
        targets.deltas[is_kept],
    )
