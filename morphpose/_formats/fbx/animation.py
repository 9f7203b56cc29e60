"""Animation stacks as clips. The curves are sampled in C (csrc/core/parse/fbx/motion.h)."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from morphpose import _core
from morphpose._animation.frame_rate import rate_of_keys
from morphpose._animation.tracks import WIDTHS, Channel, Track
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import check_limit
from morphpose._formats.common.assembly import Assembly, fits_float32
from morphpose._formats.fbx.curves import Keys, read_keys, ticks_in_a_second
from morphpose._formats.fbx.deformers import Percentage
from morphpose._formats.fbx.document import Records, first_for_each, key_of
from morphpose._formats.fbx.nodes import SCALE, WIDTH, FbxNodes
from morphpose._formats.fbx.scene import PROPERTY_VALUE, FbxScene

FIRST_CHANNELS = {"Lcl Translation": 0, "Lcl Rotation": 3, "Lcl Scaling": 6}
AXES = {"d|X": 0, "d|Y": 1, "d|Z": 2, "d|DeformPercent": 0}


class FbxAnimations:
    def __init__(
        self, scene: FbxScene, nodes: FbxNodes, morphs: Mapping[Percentage, Sequence[int]], assembly: Assembly
    ) -> None:
        """`morphs` has the rig's morphs for each blend shape's percentage.

        The C sampler knows only nodes, so a percentage is sampled as the x translation of an extra node.
        """
        self._scene, self._document, self._assembly = scene, scene.document, assembly
        self._ticks = ticks_in_a_second(scene.document)
        self._morphs, self._node_count = list(morphs.values()), len(nodes.items)
        percentages = np.zeros((len(morphs), WIDTH))
        percentages[:, 0], percentages[:, SCALE] = [100 * each.weight for each in morphs], 1
        self._chains = np.vstack([nodes.chains, percentages])

        # An AnimationCurveNode connects up to three curves to one property of an object, on one layer.
        curve_nodes, destinations, slots = scene.connections("AnimationCurveNode")
        models = first_for_each(destinations, np.arange(self._node_count), np.array(nodes.items))
        first_channels = _looked_up(slots, FIRST_CHANNELS)
        extra = {(each.owner, key_of(each.name)): row for row, each in enumerate(morphs, self._node_count)}
        targets = np.where(first_channels >= 0, models, -1)
        for row in np.flatnonzero(first_channels < 0).tolist() if extra else ():
            targets[row] = extra.get((destinations.item(row), slots.item(row)), -1)
        is_weight = slots == key_of("Weight")
        useful = (targets >= 0) | is_weight
        self._curve_nodes, self._targets = curve_nodes[useful], targets[useful].astype(np.intp)
        self._first_channels = first_channels[useful].clip(0)
        on_layer = self._document.keys[destinations] == key_of("AnimationLayer")
        self._layers = first_for_each(self._curve_nodes, destinations[on_layer], curve_nodes[on_layer])
        self._filled_layers = set(destinations[on_layer].tolist())
        self._constants = self._read_constants()
        self._curves, self._keys = self._read_curves()
        self._weight_curves = dict(
            zip(destinations[is_weight].tolist(), self._curves[is_weight[useful], 0].tolist(), strict=True)
        )
        self._warn_of_visibility(curve_nodes[(slots == key_of("Visibility")) & (models >= 0)])

    def add_all(self) -> None:
        """Add a clip for each stack that has curve nodes. Programs write a stack even if nothing moves."""
        for stack in self._scene.objects("AnimationStack").tolist():
            layers = [
                layer
                for layer in self._scene.connected(stack, "AnimationLayer")
                if not self._scene.number(layer, "Mute", 0)
            ]
            check_limit(len(layers), _core.MAX_FBX_LAYERS, "layers in a clip")
            if self._filled_layers.intersection(layers):
                layer_indices = first_for_each(
                    self._layers, np.arange(len(layers)), np.array(layers, np.intp)
                )
                chosen = np.flatnonzero(layer_indices >= 0)
                span, rate = self._span(stack, chosen), self._frame_rate(chosen)
                moving = chosen[self._targets[chosen] >= 0]
                tracks = self._tracks(moving, layer_indices[moving], layers, span)
                self._assembly.add_clip(self._scene.name(stack), tracks, *span, rate)

    def _frame_rate(self, chosen: Records) -> float:
        """The rate of the curve with the most keys. Tracks don't show it, as sampling adds keys to them."""
        times, starts, curves = self._keys.times, self._keys.starts, self._curves[chosen]
        if not len(used := curves[curves >= 0]):
            return 0.0
        longest = used[(starts[used + 1] - starts[used]).argmax()]
        return rate_of_keys(times[starts[longest] : starts[longest + 1]])

    def _span(self, stack: int, chosen: Records) -> tuple[float, float]:
        """The start and end that the stack declares, or else the times of its first and last keys."""
        for kind in ("Local", "Reference"):
            start, stop = (
                self._scene.number(stack, kind + end, 0) / self._ticks for end in ("Start", "Stop")
            )
            if start < stop:
                return start, stop
        times, starts, curves = self._keys.times, self._keys.starts, self._curves[chosen]
        ends = times[np.append(starts[curves[curves >= 0]], starts[curves[curves >= 0] + 1] - 1)].tolist()
        return min(ends, default=0), max(ends, default=0)

    def _tracks(
        self, chosen: Records, layer_indices: Records, layers: list[int], span: tuple[float, float]
    ) -> list[Track]:
        targets, rows = np.unique(self._targets[chosen], return_inverse=True)
        shape, budget = (len(targets), len(layers), 9), self._assembly.budget
        used = self._curves[chosen][self._curves[chosen] >= 0]
        budget.spend(
            source_values=int(np.prod(shape)), animation_values=int(np.diff(self._keys.starts)[used].sum())
        )
        curves, constants = np.full(shape, -1, np.int32), np.full(shape, np.nan)
        cells = rows[:, None], layer_indices[:, None], self._first_channels[chosen, None] + np.arange(3)
        curves[cells], constants[cells] = self._curves[chosen], self._constants[chosen]
        weight_curves = np.array([self._weight_curves.get(layer, -1) for layer in layers], np.int32)
        motion = _core.sample_fbx(
            self._keys,
            span,
            self._chains[targets],
            self._layer_table(layers),
            weight_curves,
            curves,
            constants,
        )
        budget.spend(animation_tracks=len(motion["tracks"]), animation_values=len(motion["values"]))
        if not fits_float32(motion["values"]):
            self._document.fail(layers[0], "the animation overflows")
        tracks, numbers, channels = [], targets.tolist(), get_args(Channel)
        for row, kind, count, first_time, first_value in motion["tracks"].tolist():
            channel, target = channels[kind], numbers[row]
            times = motion["times"][first_time : first_time + count]
            values = motion["values"][first_value : first_value + count * WIDTHS[channel]].reshape(count, -1)
            if target < self._node_count:
                tracks.append(Track(channel, target, times, values))
            elif channel == "translation":
                weights, morphs = values[:, :1] / 100, self._morphs[target - self._node_count]
                budget.spend(animation_tracks=len(morphs), animation_values=2 * count * len(morphs))
                tracks += [Track("morphs", morph, times, weights) for morph in morphs]
        return tracks

    def _layer_table(self, layers: list[int]) -> F64:
        """One row for each layer, with the fields of mp_fbx_layer."""
        names = (
            ("Weight", 100),
            ("BlendMode", 0),
            ("RotationAccumulationMode", 0),
            ("ScaleAccumulationMode", 0),
        )
        return np.array([[self._scene.number(layer, *named) for named in names] for layer in layers])

    def _read_constants(self) -> F64:
        """Each curve node's default values (N, 3), for axes with no curve; NaN where it has none."""
        constants = np.full((len(self._curve_nodes), 3), np.nan)
        for name, axis in AXES.items():
            records = self._document.own_property_of_each(self._curve_nodes, name)
            values = self._document.numbers(records, PROPERTY_VALUE, [np.nan])[:, 0]
            constants[:, axis] = np.where(abs(values) < 1e38, values, constants[:, axis])
        return constants

    def _read_curves(self) -> tuple[I32, Keys]:
        """Return the indices (N, 3) of each curve node's curves, with -1 for none, and all the keys."""
        document = self._document
        items, destinations, slots = self._scene.connections("AnimationCurve")
        counts = document.lengths(document.child_of_each(items, "KeyTime"))
        axes = _looked_up(slots, AXES).clip(0)  # the curve of a single number has its property's name
        used = (counts > 0) & np.isin(destinations, self._curve_nodes)
        items, destinations, axes = items[used], destinations[used], axes[used]
        curves = [
            first_for_each(self._curve_nodes, np.flatnonzero(axes == axis), destinations[axes == axis])
            for axis in range(3)
        ]
        return np.column_stack(curves).clip(-1).astype(np.int32), read_keys(
            document, items, self._assembly.budget
        )

    def _warn_of_visibility(self, visibilities: Records) -> None:
        document, source = self._document, self._document.source
        curves = (
            item
            for curve_node in visibilities.tolist()
            for item in self._scene.connected(curve_node, "AnimationCurve")
        )
        if any(
            len(set(document.array(document.child(item, "KeyValueFloat"), np.float32).tolist())) > 1
            for item in curves
        ):
            source.warn("animated visibility was left out")
            source.note_unexportable("animated visibility")


def _looked_up(keys: Records, table: Mapping[str, int]) -> Records:
    """For each hashed name in `keys`, its entry in `table`, or -1."""
    entries = np.full(len(keys), -1)
    for name, entry in table.items():
        entries[keys == key_of(name)] = entry
    return entries
