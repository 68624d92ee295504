"""Preparation that all the search's threads share, in steps short enough to be stopped."""

from collections.abc import Callable, Generator
from itertools import pairwise
from threading import Condition
from typing import Any, Generic, TypeVar

import numpy as np

from huim.support.arrays import Ints

R = TypeVar("R")

Stages = Generator[list[Callable[[], Any]], list[Any], R]
"""Yields each stage's jobs, at least one, and is sent their results in order."""

PIECE = 1 << 17
WAIT_SECONDS = 0.05


def pieces(starts: Ints, n_items: int) -> list[tuple[int, int]]:
    """Cut runs of work into ranges, each large enough to be worth a few arrays with a word per item."""
    size = max(PIECE, 16 * n_items)
    cuts = np.unique(np.searchsorted(starts[:-1], np.arange(size, starts[-1], size)))
    return list(pairwise([0, *cuts.tolist(), len(starts) - 1]))


class Crew(Generic[R]):
    """Runs stages on whichever threads call `step`. The last to finish a stage begins the next."""

    def __init__(self, stages: Stages[R]) -> None:
        self._stages, self._changed = stages, Condition()
        self._results: list[Any] = []
        self._unfinished = 0
        self.result: R | None = None
        self._begin(next(stages))

    def step(self) -> None:
        """Do one job, or wait a moment for the threads that have the last ones."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._jobs or self.result, WAIT_SECONDS) or self.result:
                return
            number, job = self._jobs.pop()
        result = job()
        with self._changed:
            self._results[number] = result
            self._unfinished -= 1
            if self._unfinished == 0:
                try:
                    self._begin(self._stages.send(self._results))
                except StopIteration as end:
                    self.result, self._results = end.value, []
                self._changed.notify_all()

    def _begin(self, jobs: list[Callable[[], Any]]) -> None:
        self._jobs = list(enumerate(jobs))
        self._results = [None] * len(jobs)
        self._unfinished = len(jobs)
