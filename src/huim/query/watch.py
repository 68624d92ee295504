"""Watching over a search: its limits, its progress, and what to tell the user when it runs long."""

import logging
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

from huim.compiled import clock
from huim.data.transactions import Transactions
from huim.errors import LimitError
from huim.query import ResolvedQuery, Settings
from huim.search.data import Found
from huim.search.order import narrowed
from huim.search.run import Run
from huim.support.machine import free_memory

if TYPE_CHECKING:
    from huim.support.progress import Bar

BAR_AFTER, BAR_EVERY, HINT_EVERY = 1.0, 0.1, 10.0  # seconds
SPARE_MEMORY = 256 * 2**20
UNHELD = "`huim count` and `stream` hold no results, and have no limit unless you set one."

log = logging.getLogger("huim.progress")


class Watch:
    """A search that raises `LimitError` when it meets a limit."""

    def __init__(self, data: Transactions, question: ResolvedQuery, settings: Settings, keep: bool) -> None:
        self.data, self.question, self.settings = data, question, settings
        self._started = clock()
        self.searched = 0.0
        """How long the search took, once it has ended."""
        self.run = Run(data.baskets, question.goal, settings.algorithm, settings.threads, keep)
        self._advice = ways_out(question, settings)
        self._bar: Bar | None = None
        self._next_bar, self._next_hint, self._next_memory_check = BAR_AFTER, HINT_EVERY, SPARE_MEMORY // 8

    @property
    def seconds(self) -> float:
        """How long the search has run. Compiling does not count, so a limit means the same on a first run."""
        return clock() - self._started

    def batches(self, held: list[Found] | None = None) -> Generator[Found, None, None]:
        """Yield the results as they come. They are also added to `held`, while memory lasts."""
        passed = held_bytes = 0
        most, one_by_one = self.settings.max_results, self.run.keeps and not self.question.goal.top_k
        try:
            with closing(iter(self.run)) as run:
                for batch in run:
                    if batch is not None and batch.size:
                        allowed = batch if most is None else batch.head(most - passed)
                        passed += batch.size
                        if held is not None:
                            held.append(allowed if self.run.is_ordered else narrowed(allowed))
                            held_bytes += allowed.nbytes
                        yield allowed
                    self._check(passed if one_by_one else self.run.found, held_bytes + self.run.held)
            self._check_size(self.run.found)
        except MemoryError:
            raise LimitError(f"The search ran out of memory. {self._advice}") from None
        finally:
            self.searched = self.seconds
            if self._bar:
                self._bar.close()

    def _check(self, found: int, held_bytes: int) -> None:
        self._check_size(found)
        seconds, limit = self.seconds, self.settings.time_limit
        if limit is not None and seconds > limit and not self.run.finished:
            raise LimitError(f"The search ran past `time_limit={limit:g}`. {self._advice}")
        if held_bytes > self._next_memory_check:
            self._next_memory_check = held_bytes + SPARE_MEMORY // 8
            if free_memory() < 1.25 * held_bytes + SPARE_MEMORY:  # sorting them needs that much
                raise LimitError(f"The results would exhaust memory. {self._advice} {UNHELD}")
        if seconds > self._next_hint:
            self._next_hint = 3 * seconds
            level = logging.WARNING if self.settings.progress else logging.INFO
            log.log(level, "Still searching after %.0f s: %s. %s", seconds, self._status(), self._advice)
        if seconds > self._next_bar and self.settings.progress:
            from huim.support.progress import Bar

            self._next_bar, self._bar = seconds + BAR_EVERY, self._bar or Bar()
            self._bar.show(self.run.progress, self._status())

    def _check_size(self, found: int) -> None:
        if (most := self.settings.max_results) is not None and found > most:
            raise LimitError(
                f"There are more than {most:,} itemsets, the limit that `max_results` sets. "
                f"{self._advice} {UNHELD}"
            )

    def _status(self) -> str:
        if self.question.goal.top_k and self.question.goal.kind != "maximal":
            return f"the threshold has risen to {self.data.amount(self.run.cutoff):,}"
        return f"{self.run.found:,} found" if self.run.found else "searching"


def ways_out(question: ResolvedQuery, settings: Settings) -> str:
    """Name the options that would make the search smaller."""
    given = question.options
    ways = [
        "a lower `top_k`" if "top_k" in given else "`top_k=100`",
        "a higher `min_utility`",
        "a lower `max_length`" if "max_length" in given else "`max_length=3`",
        "a higher `min_support`" if "min_support" in given else "`min_support=20`",
        *(['`kind="closed"`'] if question.goal.kind == "all" else []),
    ]
    engine = "" if settings.algorithm == "auto" else ', with `algorithm="auto"`'
    return f"Try {', '.join(ways[:-1])} or {ways[-1]}{engine}."
