"""Clips, as they are stored in an archive's index.

An edited clip is stored as the edits that made it. The samplers of all the clips are listed in one table, in
which each refers to earlier ones by number. So the JSON is shallow however many edits there are.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct

from morphpose._animation.changes import Changed
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.rig import Rig
from morphpose._animation.sampler import Sampler, Span
from morphpose._animation.sequence import ClipSequence
from morphpose._animation.time_warp import TimeWarp
from morphpose._animation.timing import Layered, Looped, Retimed, Trimmed, Warped
from morphpose._base.arrays import F64, I32, finite, finite_number, indices, positive_number, seconds_of
from morphpose._body.placement import Placement
from morphpose._project.records.poses import PoseRecord, TrackRecord
from morphpose.motion._in_place import Centring
from morphpose.motion._moved import Moved
from morphpose.motion._node_mapping import NodeMapping
from morphpose.motion._travel import Travelling


@dataclass
class RestoredSamplers:
    """The samplers restored so far from an index's table, and their rig. Later records refer to them."""

    rig: Rig
    samplers: list[Sampler] = field(default_factory=list)

    def __getitem__(self, number: int) -> Sampler:
        if not 0 <= number < len(self.samplers):
            raise ValueError(f"there is no sampler {number} before it")
        return self.samplers[number]


class SpanRecord(Struct):
    """A sampler, by its index in the table, and the range of its time to play."""

    sampler: int
    start: float
    end: float

    def restored(self, table: RestoredSamplers) -> Span:
        if finite_number(self.end, "end") < finite_number(self.start, "start"):
            raise ValueError("a clip can't end before it starts")
        return Span(table[self.sampler], self.start, self.end)


class KeyframesRecord(Struct, tag_field="kind", tag="keyframes"):
    base: PoseRecord
    tracks: list[TrackRecord]
    fps: float | None = None  # 0 if it has no frame rate; None if the tracks' times show that

    def restored(self, table: RestoredSamplers) -> Sampler:
        tracks = tuple(track.restored(table.rig) for track in self.tracks)
        if self.fps:
            positive_number(self.fps, "fps")
        return Keyframes(self.base.restored(table.rig), tracks, self.fps)


class ExcerptRecord(Struct, tag_field="kind", tag="excerpt"):
    """Version 2 wrote this around the sampler of `Clip(clip, start, end)`. It changes nothing."""

    source: int

    def restored(self, table: RestoredSamplers) -> Sampler:
        return table[self.source]


class TrimRecord(Struct, tag_field="kind", tag="trim"):
    span: SpanRecord

    def restored(self, table: RestoredSamplers) -> Sampler:
        return Trimmed(self.span.restored(table))


class RetimeRecord(Struct, tag_field="kind", tag="retime"):
    span: SpanRecord
    speed: float

    def restored(self, table: RestoredSamplers) -> Sampler:
        return Retimed(self.span.restored(table), positive_number(self.speed, "speed"))


class WarpRecord(Struct, tag_field="kind", tag="warp"):
    span: SpanRecord
    times: F64
    new_times: F64

    def restored(self, table: RestoredSamplers) -> Sampler:
        return Warped(self.span.restored(table), TimeWarp.of(self.times, self.new_times))


class LoopedRecord(Struct, tag_field="kind", tag="looped"):
    span: SpanRecord
    fade: float

    def restored(self, table: RestoredSamplers) -> Sampler:
        span = self.span.restored(table)
        positive_number(span.duration, "the length of a loop")
        return Looped(span, seconds_of(self.fade, "fade"))


class SequenceRecord(Struct, tag_field="kind", tag="sequence"):
    spans: list[SpanRecord]
    fades: list[float]  # between each span and the next

    def restored(self, table: RestoredSamplers) -> Sampler:
        if not self.fades or len(self.spans) != len(self.fades) + 1:
            raise ValueError("must have two spans or more, and a fade between each and the next")
        fades = (seconds_of(fade, "a fade") for fade in self.fades)
        return ClipSequence(tuple(span.restored(table) for span in self.spans), (0.0, *fades))


class LayerRecord(Struct, tag_field="kind", tag="layer"):
    base: SpanRecord
    over: SpanRecord
    nodes: I32
    morphs: I32

    def restored(self, table: RestoredSamplers) -> Sampler:
        nodes = indices(self.nodes, "nodes", len(table.rig.names), "N")
        morphs = indices(self.morphs, "morphs", len(table.rig.morph_names), "M")
        return Layered(self.base.restored(table), self.over.restored(table), nodes, morphs)


class TravelRecord(Struct, tag_field="kind", tag="travel"):
    source: int
    hips: int
    times: F64
    path: F64
    to_ground: F64
    from_ground: F64

    def restored(self, table: RestoredSamplers) -> Sampler:
        indices(self.hips, "hips", len(table.rig.names))
        times = finite(self.times, "times", "N")
        positive_number(len(times), "the number of times")
        return Travelling(
            table[self.source],
            self.hips,
            times,
            finite(self.path, "path", len(times), 2),
            finite(self.to_ground, "to_ground", 2, 3),
            finite(self.from_ground, "from_ground", 2, 3),
        )


class MirrorRecord(Struct, tag_field="kind", tag="mirror"):
    source: int
    nodes: I32
    morphs: I32
    rest: PoseRecord
    homes: F64
    moves: F64
    turns: F64
    growth: F64

    def restored(self, table: RestoredSamplers) -> Sampler:
        nodes, morphs = len(table.rig.names), len(table.rig.morph_names)
        change = NodeMapping(
            indices(self.nodes, "nodes", nodes, nodes),
            indices(self.morphs, "morphs", morphs, morphs),
            self.rest.restored(table.rig),
            finite(self.homes, "homes", nodes, 3),
            finite(self.moves, "moves", nodes, 3, 3),
            finite(self.turns, "turns", nodes, 4, 4),
            finite(self.growth, "growth", nodes, 3, 3),
        )
        return Changed(table[self.source], change)


class InPlaceRecord(Struct, tag_field="kind", tag="in_place"):
    source: int
    hips: int
    home: F64
    axes: F64
    carriers: I32
    frames: F64

    def restored(self, table: RestoredSamplers) -> Sampler:
        indices(self.hips, "hips", len(table.rig.names))
        home, axes = finite(self.home, "home", 4, 4), finite(self.axes, "axes", 3, 3)
        change = Centring(self.hips, home, axes, _placement(self.carriers, self.frames, table))
        return Changed(table[self.source], change)


class MovedRecord(Struct, tag_field="kind", tag="moved"):
    source: int
    carriers: I32
    frames: F64
    up: F64
    times: F64
    path: F64
    repeats: bool
    rates: tuple[float, float, float] | None = None

    def restored(self, table: RestoredSamplers) -> Sampler:
        times, placement = finite(self.times, "times", "N"), _placement(self.carriers, self.frames, table)
        if len(times) < 2 or (np.diff(times) < 0).any() or (self.repeats and times[0] == times[-1]):
            raise ValueError("must have two times or more, in order")
        path = finite(self.path, "path", len(times), 7)
        return Moved(
            table[self.source], placement, finite(self.up, "up", 3), times, path, self.repeats, self.rates
        )


def _placement(carriers: I32, frames: F64, table: RestoredSamplers) -> Placement:
    nodes = indices(carriers, "carriers", len(table.rig.names), "C")
    return Placement(nodes, finite(frames, "frames", len(nodes), 4, 4))


SamplerRecord = (
    KeyframesRecord
    | ExcerptRecord
    | TrimRecord
    | RetimeRecord
    | WarpRecord
    | LoopedRecord
    | SequenceRecord
    | LayerRecord
    | TravelRecord
    | MirrorRecord
    | InPlaceRecord
    | MovedRecord
)


def sampler_record(sampler: Sampler, number_of: Callable[[Sampler], int]) -> SamplerRecord | None:  # noqa: C901 (a case for each kind)
    """The record for a sampler, or None if it can't be stored, as a user's function can't.

    `number_of` gives the table index of each of the sampler's sources.
    """

    def stored(span: Span) -> SpanRecord:
        return SpanRecord(number_of(span.sampler), span.start, span.end)

    record: SamplerRecord | None = None
    match sampler:
        case Keyframes(base=base, tracks=tracks, stated_rate=rate):
            record = KeyframesRecord(PoseRecord.of(base), list(map(TrackRecord.of, tracks)), rate)
        case Trimmed(span=span):
            record = TrimRecord(stored(span))
        case Retimed(span=span, speed=speed):
            record = RetimeRecord(stored(span), speed)
        case Warped(span=span, warp=warp):
            record = WarpRecord(stored(span), *warp)
        case Looped(span=span, fade=fade):
            record = LoopedRecord(stored(span), fade)
        case ClipSequence():
            record = SequenceRecord(list(map(stored, sampler.spans)), list(sampler.fades[1:]))
        case Layered():
            record = LayerRecord(stored(sampler.base), stored(sampler.over), sampler.nodes, sampler.morphs)
        case Travelling() as travel:
            record = TravelRecord(
                number_of(travel.source),
                travel.hips,
                travel.times,
                travel.path,
                travel.to_ground,
                travel.from_ground,
            )
        case Changed(source=source, change=NodeMapping() as mirror):
            matrices = mirror.homes, mirror.translations, mirror.rotations, mirror.scales
            record = MirrorRecord(
                number_of(source), mirror.nodes, mirror.morphs, PoseRecord.of(mirror.base), *matrices
            )
        case Changed(source=source, change=Centring(hips=hips, home=home, axes=axes, placement=placement)):
            record = InPlaceRecord(number_of(source), hips, home, axes, placement.carriers, placement.frames)
        case Moved(source=source, placement=placement):
            path = sampler.up, sampler.times, sampler.path, sampler.repeats, sampler.rates
            record = MovedRecord(number_of(source), placement.carriers, placement.frames, *path)
    return record
