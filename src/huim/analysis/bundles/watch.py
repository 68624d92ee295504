"""Watching over the searches of one call to `bundles`: their limits and their progress."""

import logging
from typing import TYPE_CHECKING

from huim.analysis.bundles.search import BundleSearch
from huim.compiled import clock
from huim.query import Settings
from huim.query.watch import BAR_AFTER, BAR_EVERY, HINT_EVERY
from huim.support.machine import has_memory

if TYPE_CHECKING:
    from huim.support.progress import Bar

log = logging.getLogger("huim.progress")


class BundleWatch:
    def __init__(self, settings: Settings, is_quiet: bool) -> None:
        self._settings, self._started = settings, clock()
        self._hint_level = logging.INFO if is_quiet else logging.WARNING
        self._bar: Bar | None = None
        self._next_bar, self._next_hint = BAR_AFTER, HINT_EVERY

    @property
    def seconds(self) -> float:
        return clock() - self._started

    def check_time(self) -> None:
        self._settings.limits.check_time(self.seconds)

    def check(self, search: BundleSearch, found_before: int, done: float) -> None:
        """Raise `LimitError` at a limit. `done` is roughly the share of the work that is done."""
        limits, seconds, found = self._settings.limits, self.seconds, found_before + len(search.taken)
        limits.check_size(found)
        limits.check_time(seconds)
        if not has_memory(search.nbytes):  # Sorting the candidates can take as much again.
            raise limits.error("The search would exhaust memory.")
        if seconds > self._next_hint:
            self._next_hint = 3 * seconds
            hint = f"Still searching after {seconds:.0f} s: {found:,} found. {limits.ways_out}"
            log.log(self._hint_level, hint)
        if seconds > self._next_bar and self._settings.progress:
            from huim.support.progress import Bar

            self._next_bar, self._bar = seconds + BAR_EVERY, self._bar or Bar()
            self._bar.show(done, f"{found:,} found")

    def close(self) -> None:
        if self._bar:
            self._bar.close()
