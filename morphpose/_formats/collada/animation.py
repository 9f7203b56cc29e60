"""Animations and animation clips, as tracks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from morphpose._animation.tracks import Channel, Interpolation, Track
from morphpose._base.arrays import F64
from morphpose._formats.collada import sampling, transforms
from morphpose._formats.collada.animated_stack import AnimatedStack, Driver, stable_rotations
from morphpose._formats.collada.curves import CurveReader
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.extrapolation import extrapolated
from morphpose._formats.collada.nodes import ColladaNodes
from morphpose._formats.collada.sources import Sources
from morphpose._formats.collada.targets import ChannelTargets, Target
from morphpose._formats.common.assembly import Assembly
from morphpose._geometry import shear

CHANNELS: tuple[Channel, ...] = ("translation", "rotation", "scale")


class ColladaAnimations:
    def __init__(
        self,
        document: ColladaDocument,
        sources: Sources,
        nodes: ColladaNodes,
        morph_spans: dict[Element, list[range]],
        assembly: Assembly,
    ) -> None:
        self._document = document
        self._sources = sources
        self._nodes = nodes
        self._morph_spans = morph_spans
        self._assembly = assembly
        self._budget = assembly.budget
        self._targets = ChannelTargets(document, morph_spans)
        self._drivers: dict[Element, list[Driver]] = {}  # by <animation>, not counting nested ones
        self._skip = document.skipped.add

    def add_clips(self) -> None:
        """Add a clip for each <animation_clip>. If there is none, add one clip with all the channels."""
        document = self._document
        animations = _with_nested(document.library("animations", "animation"))
        clips = document.library("animation_clips", "animation_clip")
        for clip in clips:
            instances = [item for item in clip.all("instance_animation") if not document.is_external(item)]
            chosen = _with_nested(document.follow(item, "url", "animation") for item in instances)
            self._add_clip(clip.name, self._drivers_of(chosen), clip)
        if not clips and (drivers := self._drivers_of(animations)):
            self._add_clip("animation", drivers, None)
        for animation in animations:
            if animation not in self._drivers and animation.find("channel"):
                self._skip("animations that belong to no clip", animation.name)

    def _drivers_of(self, animations: list[Element]) -> list[Driver]:
        for animation in animations:
            if animation not in self._drivers:
                found = (self._driver(channel, animation) for channel in animation.all("channel"))
                self._drivers[animation] = [driver for driver in found if driver]
        self._budget.spend(animation_tracks=sum(max(len(self._drivers[item]), 1) for item in animations))
        latest: dict[Target, Driver] = {}
        for driver in (driver for animation in animations for driver in self._drivers[animation]):
            earlier = latest.pop(driver.target, None)
            if earlier and not earlier.curve.has_keys_of(driver.curve):
                self._skip("all but the last of the channels with one target", driver.address)
            latest[driver.target] = driver
        return list(latest.values())

    def _driver(self, channel: Element, animation: Element) -> Driver | None:
        address = channel.get("target").strip()
        target = self._targets.resolve(address)
        if target is None or (target.transform and target.owner not in self._nodes.copies):
            self._skip("channels that drive no transform or morph weight of the scene", address)
            return None
        sampler = self._document.follow(channel, "source", "sampler", near=animation)
        curve = CurveReader(sampler, animation, self._sources, self._document).read()
        if curve is None:
            return None
        self._budget.spend(animation_values=curve.values.size)
        size = (
            transforms.WIDTHS[target.transform.tag]
            if target.transform
            else len(self._morph_spans[target.owner][0])
        )
        start, width = (0, size) if target.column is None else (target.column, 1)
        if start >= size:
            channel.fail(f"its target {address!r} is out of range: there are {size} values")
        if curve.values.shape[1] != width:
            channel.fail(f"its target {address!r} takes {width} values a key, not {curve.values.shape[1]}")
        return Driver(address, target, slice(start, start + width), curve)

    def _add_clip(self, name: str, drivers: list[Driver], clip: Element | None) -> None:
        start = min((driver.curve.times[0] for driver in drivers), default=0.0)
        end = max((driver.curve.times[-1] for driver in drivers), default=0.0)
        if clip:
            start = clip.number("start", 0.0)
            stated = clip.number("end", start)
            end = stated if stated > start else max(start, end)
        by_node: dict[Element, list[Driver]] = defaultdict(list)
        tracks = []
        for driver in (
            replace(each, curve=extrapolated(each.curve, start, end, self._budget)) for each in drivers
        ):
            if driver.target.transform:
                by_node[driver.target.owner].append(driver)
            else:
                tracks += self._morph_tracks(driver)
        for node, node_drivers in by_node.items():
            tracks += self._node_tracks(node, node_drivers)
        self._assembly.add_clip(name, tracks, start, end)

    def _morph_tracks(self, driver: Driver) -> list[Track]:
        curve = driver.curve
        times, before_jumps, interpolation = sampling.key_times([curve], self._budget)
        if curve.handles is not None:
            times = sampling.refined(
                lambda at: np.hsplit(curve(at), curve.values.shape[1]),
                times,
                times,
                before_jumps,
                self._budget,
            )
        spans = [span[driver.columns] for span in self._morph_spans[driver.target.owner]]
        tracks = []
        for column, values in enumerate(np.hsplit(curve(times), curve.values.shape[1])):
            tracks += self._tracks("morphs", [span[column] for span in spans], times, values, interpolation)
        return tracks

    def _node_tracks(self, node: Element, drivers: list[Driver]) -> list[Track]:
        copies = self._nodes.copies[node]
        rest = self._assembly.rest
        stack = AnimatedStack(node, drivers, np.where(rest.scale[copies[0]] < 0, -1.0, 1.0), self._budget)
        times, interpolation = stack.key_times()
        keys = stack(times)
        if shear.shear_of(keys.matrices, keys.composed).max() > shear.VISIBLE:
            self._skip("shears in the animation of nodes", node.name)
        tracks = []
        for channel, values, at_rest in zip(CHANNELS, keys.channels, rest.channels, strict=True):
            channel_times = times
            if channel == "rotation" and stack.drives_a_matrix and interpolation == "linear":
                channel_times, values = stable_rotations(times, keys)
            if (values != at_rest[copies[0]]).any():
                tracks += self._tracks(channel, copies, channel_times, values, interpolation)
        return tracks

    def _tracks(
        self, channel: Channel, indices: Sequence[int], times: F64, values: F64, interpolation: Interpolation
    ) -> list[Track]:
        self._budget.spend(
            animation_tracks=len(indices), animation_values=len(indices) * (times.size + values.size)
        )
        return [Track(channel, index, times, values, interpolation) for index in indices]


def _with_nested(animations: Iterable[Element]) -> list[Element]:
    return list(
        dict.fromkeys(item for top in dict.fromkeys(animations) for item in (top, *top.below("animation")))
    )
