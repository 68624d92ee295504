"""One search from start to end."""

import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing, suppress
from queue import Empty, Full, Queue
from threading import Event, Lock
from typing import Any

from huim.search.best import Best
from huim.search.buffer import Buffer, copy_out, new_buffer
from huim.search.data import Baskets, Found
from huim.search.engine import Cutoff, Engine
from huim.search.goal import Goal
from huim.search.maximal import maximal_of
from huim.search.order import in_order
from huim.search.prepare import longest, without
from huim.search.projection import Projection
from huim.search.scheduler import Scheduler

BATCH = 2**17
HEARTBEAT = 0.1


class Run:
    """Iterating over it runs the search, and closing the iterator stops it.

    It yields batches of results in no set order, and None at least every `HEARTBEAT` seconds, so that the
    caller can keep time. Top-k and maximal results come last. With `keep=False`, results are only counted.
    """

    def __init__(
        self, baskets: Baskets, goal: Goal, algorithm: str = "auto", threads: int = 1, keep: bool = True
    ) -> None:
        self._baskets, self._goal = without(baskets, goal.exclude), goal
        self._algorithm, self._threads = algorithm, threads
        self._best = Best(goal.top_k, baskets.n_items) if goal.top_k and goal.kind != "maximal" else None
        self.keeps = keep or goal.top_k is not None or goal.kind == "maximal"
        self._batches: Queue[Found | None] = Queue(2 * threads)
        self._closed = Event()
        self._lock = Lock()
        self._scheduler: Scheduler[Any] | None = None
        self.finished = False
        self.found = 0
        """How many results there are so far."""
        self.held = 0
        """The bytes of the itemsets that wait for the end of the search."""
        self.tallies = Counter[str]()
        self.phases: dict[str, float] = {}

    @property
    def progress(self) -> float:
        """Roughly the share that is done."""
        return self._scheduler.progress if self._scheduler else 0.0

    @property
    def cutoff(self) -> int:
        """The utility that an itemset needs by now to enter the top k."""
        return self._best.cutoff.utility if self._best else 0

    def best_so_far(self) -> list[Found]:
        """Return the top k so far, if there is one."""
        return [self._best.result()] if self._best else []

    def __iter__(self) -> Generator[Found | None, None, None]:
        if self._goal.kind == "maximal":
            last = [(yield from self._maximal())]
        else:
            yield from self._search()
            last = self.best_so_far()
        self.finished = True
        for found in last:
            self.found = found.size
            yield found

    def _maximal(self) -> Generator[None, None, Found]:
        candidates = []
        with closing(self._search()) as search:
            for batch in search:
                if batch is not None:
                    candidates.append(batch)
                    self.held += batch.nbytes
                yield None
        n_items = self._baskets.n_items
        found = yield from maximal_of(in_order(candidates, n_items, self._threads), n_items)
        return found.head(self._goal.top_k or found.size)

    def _search(self) -> Generator[Found | None, None, None]:
        engine, length = self._engine(), longest(self._baskets)
        limit = min(BATCH, self._goal.top_k // 4 + 64) if self._goal.top_k and self._best else BATCH
        scheduler = Scheduler(
            engine, self._threads, lambda: new_buffer(limit * self.keeps, length), self._drain
        )
        self._scheduler, started = scheduler, time.perf_counter()
        try:
            scheduler.start(on_end=lambda: self._send(None))
            while True:
                try:
                    if (batch := self._batches.get(timeout=HEARTBEAT)) is None:
                        break
                except Empty:
                    batch = None
                yield batch
        finally:
            self._closed.set()
            scheduler.stop()
            scheduler.wait(2 * HEARTBEAT)
            self.tallies = scheduler.tallies()
            self.phases = dict(getattr(engine, "phases", {"prepare": scheduler.seconds_preparing}))
            self.phases["search"] = time.perf_counter() - started - scheduler.seconds_preparing
        if scheduler.error:
            raise scheduler.error

    def _engine(self) -> Engine[Any]:
        if self._algorithm == "auto":
            return Projection(self._baskets, self._goal)
        from huim.search.lists import UtilityLists

        return UtilityLists(self._baskets, self._goal, self._algorithm)

    def _drain(self, buffer: Buffer) -> Cutoff:
        size = int(buffer.size[0])
        if size and self._best:
            self._best.add(copy_out(buffer, self._baskets.n_items))
        elif size:
            with self._lock:
                self.found += size * (self._goal.kind != "maximal")
            if self.keeps:
                self._send(copy_out(buffer, self._baskets.n_items))
        buffer.size[0] = 0
        return self._best.cutoff if self._best else Cutoff()

    def _send(self, batch: Found | None) -> None:
        """Wait until the caller takes the batch, or has gone."""
        while not self._closed.is_set():
            with suppress(Full):
                return self._batches.put(batch, timeout=HEARTBEAT)
        return None
