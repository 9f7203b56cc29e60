"""A take's timeline: its bands, the marks that retime it, and the span that the Timing menu changes."""

from bisect import bisect
from collections.abc import Callable
from functools import partial

from morphpose._animation.take import Take
from morphpose._base.messages import listed
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.session import Session
from morphpose._editor.shapes import Box, Shape, disc
from morphpose._editor.timeline import timing
from morphpose._editor.timeline.bands import Bands
from morphpose._editor.timeline.ruler import Ruler
from morphpose._editor.timeline.timing import Span
from morphpose._editor.ui.controls import Button, Control, number_field
from morphpose._spaces.state import State

HOLD_SECONDS, LONGEST_HOLD = 0.5, 3600
SPEED_STEP = 1.5
MARK_RADIUS, MARK_REACH = 4.5, 7  # pixels; marks are drawn at least two reaches apart


class TakeTimeline:
    """For the selected take. Its methods' seconds are counted from the take's start."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._bands: tuple[State, Bands] | None = None
        self._chosen: tuple[Take, Span] | None = None  # an undo or another edit leaves the span behind

    @property
    def _length(self) -> float:
        """The seconds to the last sample, without the way back of a loop."""
        times = self._session.selected_take.times
        return float(times[-1] - times[0])

    @property
    def span(self) -> Span | None:
        return self._chosen[1] if self._chosen and self._chosen[0] is self._session.take else None

    def choose(self, one: float = 0, other: float = 0) -> None:
        """Choose the span between two moments, or none if they are the same."""
        start, end = sorted((min(one, self._length), min(other, self._length)))
        self._chosen = (self._session.selected_take, (start, end)) if end - start > 1e-3 else None

    def _current_bands(self) -> Bands | None:
        session, take = self._session, self._session.selected_take
        if not (self._bands and self._bands[1].take is take and self._bands[0].blends_like(session.state)):
            bands = session.blender.attempt(lambda: Bands.of(session.space, take))
            self._bands = (session.state, bands) if bands else None
        return self._bands[1] if self._bands else None

    def _moments(self, ruler: Ruler) -> list[float]:
        """The take's start, its marks and its end."""
        bands, moments = self._current_bands(), [0.0]
        for peak in bands.peaks if bands else ():
            x = ruler.x_of(peak)
            if min(x - ruler.x_of(moments[-1]), ruler.x_of(self._length) - x) >= 2 * MARK_REACH:
                moments.append(peak)
        return [*moments, self._length]

    def shapes(self, ruler: Ruler) -> list[Shape]:
        bands, lanes = self._current_bands(), ruler.lanes
        drawn = bands.shapes(ruler) if bands else []
        if self.span:
            left, right = map(ruler.x_of, self.span)
            box = Box(left, lanes.y, right - left, lanes.height, shapes.BLUE + "30")
            drawn += [box, box._replace(color=shapes.BLUE, stroke=2)]
        for centre in ((ruler.x_of(mark), lanes.y + 1) for mark in self._moments(ruler)[1:-1]):
            drawn += [disc(centre, MARK_RADIUS + 1.5, shapes.PAPER), disc(centre, MARK_RADIUS, shapes.ORANGE)]
        return drawn

    def drag(self, ruler: Ruler, pixel: Pixel, seek: Callable[[float], None]) -> Drag | None:
        """A press on a mark drags it. On the bands, a drag chooses a span, and a click a beat."""
        moments, seconds = self._moments(ruler), ruler.seconds_at(pixel)
        for index, mark in enumerate(moments[1:-1]):
            if max(abs(pixel[0] - ruler.x_of(mark)), abs(pixel[1] - ruler.lanes.y - 1)) <= MARK_REACH:
                step = partial(
                    self._move_mark, self._session.selected_take, moments[index : index + 3], ruler, seek
                )
                return Drag(pixel, step, click=partial(seek, mark))
        if pixel[1] < ruler.lanes.y:
            return None

        def sweep(end: Pixel) -> None:
            self.choose(seconds, ruler.seconds_at(end))
            seek(ruler.seconds_at(end))

        def choose_beat() -> None:
            following = min(bisect(moments, seconds), len(moments) - 1)
            beat = moments[following - 1], moments[following]
            self.choose(*(() if beat == self.span else beat))
            seek(seconds)

        return Drag(pixel, sweep, click=choose_beat)

    def _move_mark(
        self, take: Take, moments: list[float], ruler: Ruler, seek: Callable[[float], None], pixel: Pixel
    ) -> None:
        """Move the second of three `moments` of `take` to `pixel`, and keep the other two where they are."""
        before, _, after = moments
        gap = min(1 / ruler.rate, (after - before) / 4)
        moved = min(max(ruler.seconds_at(pixel), before + gap), after - gap)
        old, new = ([take.times[0] + moment for moment in each] for each in (moments, (before, moved, after)))
        self._store(timing.eased_warp(take, old, new))
        seek(moved)

    def _store(self, take: Take) -> None:
        self._session.selected_take = take

    def menu(self, seconds: float, record: Callable[[tuple[str, ...], Span], None]) -> list[Control]:
        """`seconds` is the playhead. `record` records a span of the take, or of the pass for some names."""
        take, (start, end) = self._session.selected_take, self.span or (0, 0)
        first, clock = float(take.times[0]), self._session.clock
        span = first + start, min(first + end, float(take.times[-1]))

        def hold(length: float) -> None:
            if not 0.01 <= length <= LONGEST_HOLD:
                raise ValueError(f"A hold must last from 0.01 to {LONGEST_HOLD} seconds")
            moment = min(seconds, self._length)
            self._store(timing.held(take, min(first + moment, float(take.times[-1])), length))
            self.choose(moment, moment + length)
            clock.pause_at(moment + length / 2)

        def change_speed(speed: float) -> None:
            self._store(timing.with_speed(take, span, speed))
            self.choose(start, start + (end - start) / speed)
            clock.pause_at(start)

        def cut() -> None:
            self._store(timing.cut(take, span))
            clock.pause_at(start)

        advice = "" if self.span else "Click the bands, or drag across them, to choose one"
        for_span = [
            Button("Speed up the span", partial(change_speed, SPEED_STEP), detail=advice),
            Button("Slow down the span", partial(change_speed, 1 / SPEED_STEP)),
            Button("Cut the span", cut),
            Button("Record the span again", partial(record, (), span)),
            *(
                Button(f"Record it again for {listed(names, 2)}", partial(record, names, span))
                for _, names in take.layers
            ),
        ]
        return [
            Button(
                "Hold this pose",
                partial(hold, HOLD_SECONDS),
                detail=f"For {HOLD_SECONDS:g} s, at the playhead",
            ),
            number_field("Hold", "", hold, "Or for these seconds")._replace(needs_enter=True),
            *(button.only_if(self.span) for button in for_span),
        ]
