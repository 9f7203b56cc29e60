"""The clock that times playback and recording."""


class PlayClock:
    """A stopwatch that is driven by the front end's timestamps. `seconds` is the playback position."""

    def __init__(self) -> None:
        self.now = 0.0  # the latest timestamp from the front end
        self._started = 0.0
        self._paused_at: float | None = None

    @property
    def seconds(self) -> float:
        return self.now - self._started if self._paused_at is None else self._paused_at

    @property
    def is_running(self) -> bool:
        return self._paused_at is None

    def advance(self, time: float) -> None:
        self.now = max(time, self.now)

    def run_from(self, seconds: float) -> None:
        self._started, self._paused_at = self.now - seconds, None

    def pause_at(self, seconds: float) -> None:
        self._paused_at = seconds

    def within(self, duration: float) -> float:
        """The position in a loop of `duration` seconds. While paused it is clamped, so it can be the end."""
        return self.seconds % duration if self.is_running and duration else min(self.seconds, duration)
