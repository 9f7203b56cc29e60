"""Converting animations to tracks."""

import re
from collections.abc import Sequence

import numpy as np

from morphpose._animation.tracks import WIDTHS, Channel, Interpolation, Track
from morphpose._base.arrays import F64
from morphpose._core import Field
from morphpose._formats.common.assembly import Assembly
from morphpose._formats.common.source import Source
from morphpose._formats.gltf.accessors import Accessors
from morphpose._formats.gltf.nodes import GltfNodes, unit_quaternions
from morphpose._formats.gltf.properties import extension_of, label_of, name_of, text_of

INTERPOLATIONS: dict[str, Interpolation] = {"LINEAR": "linear", "STEP": "step", "CUBICSPLINE": "cubic"}
PATHS: dict[str, Channel] = {
    "translation": "translation",
    "rotation": "rotation",
    "scale": "scale",
    "weights": "morphs",
}
POINTER = re.compile(
    r"/(?P<kind>nodes|meshes)/(?P<index>\d{1,9})/(?P<path>\w+)(?:(?<=/weights)/(?P<one>\d{1,9}))?", re.ASCII
)


class GltfAnimations:
    def __init__(
        self,
        assembly: Assembly,
        nodes: GltfNodes,
        morphs: dict[int, Sequence[int]],
        accessors: Accessors,
        source: Source,
    ) -> None:
        self._assembly = assembly
        self._nodes = nodes
        self._morphs = morphs  # the rig's morphs for each node with a mesh, by its index in the file
        self._accessors = accessors
        self._source = source
        self._times: dict[Field, F64] = {}

    def add(self, animation: Field) -> None:
        samplers = animation.each("samplers")
        tracks: list[Track] = []
        ends: list[float] = []
        for channel in animation.each("channels"):
            sampler = channel["sampler"].link(samplers)
            times = self._key_times(sampler)
            ends += [times[0], times[-1]]
            for target in self._targets(channel.get("target", {}), animation):
                tracks += self._tracks(sampler, times, *target)
        self._assembly.add_clip(name_of(animation), tracks, min(ends, default=0), max(ends, default=0))

    def _key_times(self, sampler: Field) -> F64:
        accessor = self._accessors.of(sampler, "input")
        if accessor not in self._times:
            self._assembly.budget.spend(animation_values=accessor["count"].whole())
            times = self._accessors.finite(accessor, "SCALAR")[:, 0]
            if not len(times) or (np.diff(times) < 0).any():
                sampler.fail(f"its times, in {accessor.path}, are missing or out of order")
            self._times[accessor] = times
        return self._times[accessor]

    def _targets(self, target: Field, animation: Field) -> list[tuple[Channel, Sequence[int]]]:
        """What a glTF channel animates: for each node, a pose's channel and the node's or morphs' indices."""
        path = what = text_of(target["path"])
        nodes = [target["node"].index(len(self._nodes.items))] if "node" in target else None
        chosen = slice(None)
        if pointer := extension_of(target, "KHR_animation_pointer"):
            what = text_of(pointer["pointer"])
            nodes, path, chosen = self._pointer_target(what)
        if nodes is None or path not in PATHS:
            self._source.warn(
                f"{label_of(animation)} animates {what!r}, which is not supported and was left out"
            )
            self._source.note_unexportable(f"the animation of {what!r}")
            return []
        found: list[tuple[Channel, Sequence[int]]] = []
        for node in nodes:
            if self._nodes.rig_indices.get(node, -1) < 0:
                self._source.warn(
                    f"{label_of(animation)} moves nodes outside the default scene, which were left out"
                )
            elif path != "weights":
                found.append((PATHS[path], [self._nodes.rig_indices[node]]))
            elif morphs := self._morphs.get(node, ())[chosen]:
                found.append(("morphs", morphs))
            else:
                self._source.warn(
                    f"{label_of(animation)} animates the weights of nodes[{node}], which has no morph targets"
                )
        return found

    def _pointer_target(self, pointer: str) -> tuple[list[int] | None, str, slice]:
        """Parse a KHR_animation_pointer into the nodes, their property, and the slice of weights.

        A pointer to a mesh's weights applies to each node that uses the mesh and has no weights itself.
        """
        match = POINTER.fullmatch(pointer)
        if match is None or (match["kind"] == "meshes" and match["path"] != "weights"):
            return None, "", slice(None)
        index, items = int(match["index"]), self._nodes.items
        chosen = slice(int(match["one"]), int(match["one"]) + 1) if match["one"] else slice(None)
        if match["kind"] == "nodes":
            return [index], match["path"], chosen
        self._assembly.budget.spend(animation_tracks=len(self._morphs))
        users = [
            node
            for node in self._morphs
            if items[node]["mesh"].value == index and "weights" not in items[node]
        ]
        return users, "weights", chosen

    def _tracks(self, sampler: Field, times: F64, channel: Channel, indices: Sequence[int]) -> list[Track]:
        interpolation = sampler.get("interpolation", "LINEAR").pick(INTERPOLATIONS)
        per_key, width = 3 if interpolation == "cubic" else 1, WIDTHS[channel]
        count = len(times) * per_key * len(indices)
        self._assembly.budget.spend(
            animation_tracks=len(indices), animation_values=count * width + len(times) * len(indices)
        )
        output = self._accessors.of(sampler, "output")
        values = self._accessors.finite(output, "SCALAR" if width == 1 else f"VEC{width}", count=count)
        keys = values.reshape(len(times), per_key, len(indices), width)
        if channel == "rotation":
            keys[:, per_key // 2, 0] = unit_quaternions(keys[:, per_key // 2, 0], [output] * len(times))
        shaped = keys if interpolation == "cubic" else keys[:, 0]
        return [
            Track(channel, index, times, shaped[..., column, :], interpolation)
            for column, index in enumerate(indices)
        ]
