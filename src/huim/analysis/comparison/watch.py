"""Watching over a comparison, from any of its threads: its time limit and its progress."""

from concurrent.futures import CancelledError
from threading import Lock
from typing import TYPE_CHECKING

from huim.compiled import clock
from huim.query import Settings
from huim.query.watch import BAR_AFTER, BAR_EVERY

if TYPE_CHECKING:
    from huim.support.progress import Bar

WAYS_OUT = "Try fewer `candidates`, a lower `max_length` or a higher `min_support`."


class ComparisonWatch:
    def __init__(self, settings: Settings) -> None:
        self.done, self.status = 0.0, "finding bundles"
        self._limits, self._shows_bar = settings.limits._replace(ways_out=WAYS_OUT), settings.progress
        self._started, self._next_bar = clock(), BAR_AFTER
        self._bar: Bar | None = None
        self._lock, self._has_ended = Lock(), False

    def check(self) -> None:
        """Raise `LimitError` at the time limit, and stop the threads that outlive an error or Ctrl-C."""
        with self._lock:
            if self._has_ended:
                raise CancelledError
            self._limits.check_time(seconds := clock() - self._started)
            if self._shows_bar and seconds > self._next_bar:
                from huim.support.progress import Bar

                self._next_bar, self._bar = seconds + BAR_EVERY, self._bar or Bar()
                self._bar.show(self.done, self.status)

    def close(self) -> None:
        with self._lock:
            self._has_ended = True
            if self._bar:
                self._bar.close()
