"""Changes to the nodes: their names, parents and rest places, and how they move the skin."""

from collections.abc import Iterator

import numpy as np

from morphpose._analysis.checks.findings import Severity
from morphpose._analysis.diff.changes import SHARE_TOLERANCES, Change, Heat, Near
from morphpose._analysis.diff.pairing import Pairing
from morphpose._analysis.diff.version import Version
from morphpose._base.arrays import unit
from morphpose._base.messages import counted

AXES_DEGREES = 1
TEST_BEND = 50  # degrees, by which pictures bend a joint whose weights changed


def node_changes(pairing: Pairing) -> Iterator[Change]:
    old, new = pairing.old, pairing.new
    asset, names, new_names = old.model._asset, old.model.rig.names, new.model.rig.names
    is_joint, mesh_nodes = asset.is_joint, {part.node for part in asset.parts}
    shifts = np.zeros((len(names) + 1, 3))
    for node, name in enumerate(names):
        kind = "joint" if is_joint[node] else "node"
        severity: Severity = "error" if is_joint[node] or node in mesh_nodes else "warning"
        found = []
        if (twin := pairing.nodes.get(node)) is None:
            found.append(("removed-node", "it is gone"))
        elif new_names[twin] != name:
            found.append(("renamed-node", f"it is now named {new_names[twin]!r}"))
        if twin is not None and node not in old.unplaced_nodes:
            parent, new_parent = old.model.rig.parents[node], new.model.rig.parents[twin]
            if (owner := pairing.owners[0][parent]) != pairing.owners[1][new_parent]:
                found.append(
                    (
                        "hierarchy",
                        f"it hung from {_named(old, parent)}, and now from {_named(new, new_parent)}",
                    )
                )
            shifts[node] = new.rest_frames[twin, :, 3] - old.rest_frames[node, :, 3]
            shift = float(np.linalg.norm(shifts[node]))
            if min(shift, float(np.linalg.norm(shifts[node] - shifts[owner]))) > pairing.limit:
                found.append(("moved-node", f"at rest it has moved by {pairing.length_text(shift)}"))
        for code, message in found:
            yield Change(code, message, {kind: name}, severity, heat=Near(node))
    for node in sorted(set(range(len(new_names))) - set(pairing.nodes.values())):
        yield Change(
            "added-node", "it is new", {"node": new_names[node]}, "info", heat=Near(node, is_on_new=True)
        )
    yield from _axes_changes(pairing)


def _named(version: Version, node: int) -> str:
    return repr(version.model.rig.names[node]) if node >= 0 else "the world"


def _axes_changes(pairing: Pairing) -> Iterator[Change]:
    """Joints may be given other axes with no change to the skin, but rotations from elsewhere won't fit."""
    joints = [node for node in pairing.nodes if node in pairing.old.model._asset.skinning_nodes]
    before = unit(pairing.old.rest_frames[joints, :, :3].swapaxes(1, 2))
    after = unit(pairing.new.rest_frames[[pairing.nodes[node] for node in joints], :, :3].swapaxes(1, 2))
    degrees = np.degrees(2 * np.arcsin(np.linalg.norm(after - before, axis=2).max(axis=1).clip(max=2) / 2))
    if count := int(np.count_nonzero(degrees > AXES_DEGREES)):
        worst = joints[int(np.nanargmax(degrees))]
        message = (
            f"the axes of {counted(count, 'joint')} have turned at rest, here by {np.nanmax(degrees):.3g}°"
        )
        yield Change(
            "node-axes", message, {"joint": pairing.old.model.rig.names[worst]}, "warning", heat=Near(worst)
        )


def skin_changes(pairing: Pairing) -> Iterator[Change]:
    """A finding for each joint that has lost weight, which names the joint that has gained most of it."""
    (old_vertices, new_vertices), old, new = pairing.vertices, pairing.old.model, pairing.new.model
    gains = pairing.weights[1][new_vertices] - pairing.weights[0][old_vertices]
    losses, names = (-gains).tocsc(), (*old.rig.names, "the world")
    least = max(SHARE_TOLERANCES * pairing.tolerance, 1e-5)
    for node in np.flatnonzero(np.diff(losses.indptr)).tolist():
        entries = slice(*losses.indptr[node : node + 2])
        if not (is_lost := losses.data[entries] > least).any():
            continue
        pairs, amounts = losses.indices[entries][is_lost], losses.data[entries][is_lost]
        gained = gains[pairs]
        gainer = int(np.bincount(gained.indices, gained.data.clip(0)).argmax())
        vertices = old_vertices[pairs]
        message = (
            f"{counted(len(np.unique(vertices)), 'vertex', 'vertices')} lost up to "
            f"{100 * amounts.max():.3g}% of their weight from it, mostly to {names[gainer]!r}"
        )
        where = {
            "joint": names[node],
            "part": old.parts[pairing.old.vertex_parts[vertices[amounts.argmax()]]],
        }
        bent = max(node, gainer) if max(node, gainer) in pairing.nodes else min(node, gainer)
        poses = (
            old.rest.rotate(bent, x=TEST_BEND, z=TEST_BEND),
            new.rest.rotate(pairing.nodes[bent], x=TEST_BEND, z=TEST_BEND),
        )
        yield Change("skin-weights", message, where, poses=poses, heat=Heat("weight lost", vertices, amounts))
