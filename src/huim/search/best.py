"""The best k itemsets so far, and the cutoff that they set for every thread."""

from threading import Lock

import numpy as np

from huim.search.data import Found
from huim.search.engine import Cutoff
from huim.search.order import in_order

SLACK = 500  # itemsets that are held beyond a multiple of k, so that a small k does not sort at every step


class Best:
    def __init__(self, k: int, n_items: int) -> None:
        self._k, self._n_items = k, n_items
        self._lock = Lock()
        self._batches: list[Found] = []
        self._utilities = np.zeros(0, np.int64)  # the k highest
        self.cutoff = Cutoff()

    def add(self, found: Found) -> None:
        with self._lock:
            self._batches.append(found)
            utilities = np.concatenate([self._utilities, found.utilities])
            if len(utilities) >= self._k:
                utilities = np.partition(utilities, -self._k)[-self._k :]
                if utilities[0] > self.cutoff.utility:
                    self.cutoff = Cutoff(int(utilities[0]))
            self._utilities = utilities
            if sum(batch.size for batch in self._batches) > 2 * self._k + 2 * SLACK:
                self._thin_out()

    def result(self) -> Found:
        with self._lock:
            return self._first_k()

    def _thin_out(self) -> None:
        """Drop what is below the cutoff. If ties keep too many, sort them to learn which wins."""
        least = self.cutoff.utility
        self._batches = [batch.take(np.flatnonzero(batch.utilities >= least)) for batch in self._batches]
        self._batches = [batch for batch in self._batches if batch.size]
        if sum(batch.size for batch in self._batches) > 1.5 * self._k + SLACK:
            best = self._first_k()
            self._batches = [best]
            self.cutoff = Cutoff(least, best.items[best.starts[-2] :].astype(np.int64))

    def _first_k(self) -> Found:
        return in_order(list(self._batches), self._n_items).head(self._k)
