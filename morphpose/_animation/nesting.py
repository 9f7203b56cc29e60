"""Edits of edits, to any depth.

An edited clip calls the clip that it was made from, so a loop that edits one clip some hundreds of times
would pass Python's limit on nested calls. That limit is counted for each thread, so a long chain of samplers
is cut into short ones, each of which runs in a thread of its own.
"""

from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from morphpose._animation.pose import Pose
from morphpose._animation.sampler import Performance, Sampler, Unaltered
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable

Result = TypeVar("Result")

MAX_DEPTH = 32  # samplers nested in one thread; copying or pickling each takes about ten Python frames
MOST_SAMPLERS = 2**14  # in one clip; without a limit, a small file could double a clip a hundred times


def safe_to_nest(sampler: Sampler) -> Sampler:
    """The sampler, in a form that further edits can call without reaching Python's limit."""
    check_limit(sampler.size, MOST_SAMPLERS, "clips and edits in one clip")
    return InNewThread(sampler) if sampler.depth >= MAX_DEPTH else sampler


def sources_first(sampler: Sampler) -> list[Sampler]:
    """The sampler and all that it is made of, each once and after its own sources."""
    ordered: dict[Sampler, None] = {}
    waiting = [(sampler, False)]
    while waiting:
        current, has_sources_in_order = waiting.pop()
        if has_sources_in_order:
            ordered[current] = None
        elif current not in ordered:
            waiting += [(current, True), *((source, False) for source in reversed(current.sources))]
    return list(ordered)


@immutable
class InNewThread(Unaltered):
    """Runs its source in a new thread, which starts with an empty stack, and waits for the result."""

    depth = 0

    def __call__(self, times: F64) -> Pose:
        return _in_new_thread(lambda: self.source(times))

    def key_times(self, start: float, end: float) -> F64:
        return _in_new_thread(lambda: self.source.key_times(start, end))

    def exact_tracks(self, start: float, end: float) -> tuple[Track, ...] | None:
        return _in_new_thread(lambda: self.source.exact_tracks(start, end))

    def root_rates(self, times: F64) -> F64 | None:
        return _in_new_thread(lambda: self.source.root_rates(times))

    @property
    def performance(self) -> Performance | None:
        return _in_new_thread(lambda: self.source.performance)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the deepest samplers first. Pickle then refers back to them, and never recurses deeply."""
        return _unpickle_last, (sources_first(self.source),)


def _unpickle_last(samplers: list[Sampler]) -> Sampler:
    return safe_to_nest(samplers[-1])


def _in_new_thread(work: Callable[[], Result]) -> Result:
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and seldom needed

    with ThreadPoolExecutor(1, "morphpose-clip") as thread:
        return thread.submit(copy_context().run, work).result()
