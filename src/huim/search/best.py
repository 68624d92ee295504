"""The best k itemsets so far, and the cutoff that they set for every thread."""

from threading import Lock

import numpy as np

from huim.search.data import Found
from huim.search.engine import Cutoff
from huim.search.order import averages, in_order
from huim.support.arrays import Ints

SLACK = 500  # itemsets that are held beyond a multiple of k, so that a small k does not sort at every step


class Best:
    def __init__(self, k: int, n_items: int, cutoff: Cutoff, average: bool = False) -> None:
        self._k, self._n_items, self._average = k, n_items, average
        self._lock = Lock()
        self._batches: list[Found] = []
        self._held = 0
        self._utilities: list[Ints] = []  # the k highest, and those that have come since
        self.cutoff = cutoff
        self.offered = 0

    @property
    def nbytes(self) -> int:
        return sum(batch.nbytes for batch in self._batches)

    def add(self, found: Found) -> None:
        with self._lock:
            found = self._passing(found)
            self._batches.append(found)
            self._held += found.size
            self.offered += found.size
            if self._average:
                if found.size and self._held >= self._k + self._k // 16:
                    self._keep_first_k()
                return
            self._utilities.append(found.utilities)
            if sum(map(len, self._utilities)) >= self._k + self._k // 16:
                self._raise_cutoff()
            if self._held > 2 * (self._k + SLACK):
                self._thin_out()

    def result(self) -> Found:
        """Return the first k, in result order."""
        with self._lock:
            return self._first_k()

    def _raise_cutoff(self) -> None:
        highest = np.partition(np.concatenate(self._utilities), -self._k)[-self._k :]
        self._utilities = [highest]
        if highest[0] > self.cutoff.utility:
            self.cutoff = Cutoff(int(highest[0]))

    def _passing(self, found: Found) -> Found:
        cutoff, lengths = self.cutoff, np.diff(found.starts)
        above, tied = found.utilities > cutoff.utility, found.utilities == cutoff.utility
        if self._average:
            (whole, fraction), least = averages(found.utilities, lengths), cutoff.remainder / cutoff.length
            above = (whole > cutoff.utility) | ((whole == cutoff.utility) & (fraction > least))
            tied = (whole == cutoff.utility) & (fraction == least)
        passes = above | (tied & (lengths <= len(cutoff.items)) if len(cutoff.items) else tied)
        return found if passes.all() else found.take(np.flatnonzero(passes))

    def _thin_out(self) -> None:
        """Drop what is below the cutoff. If ties keep too many, sort them to learn which wins."""
        self._raise_cutoff()
        self._batches = [batch for batch in map(self._passing, self._batches) if batch.size]
        self._held = sum(batch.size for batch in self._batches)
        if self._held > 1.5 * self._k + SLACK:
            self._keep_first_k()

    def _keep_first_k(self) -> None:
        """Sort the itemsets, of which there are at least k, and make the k-th the cutoff."""
        best = self._first_k()
        self._batches, self._held = [best], best.size
        last = best.items[best.starts[-2] :].astype(np.int64)
        length = len(last) if self._average else 1
        whole, remainder = divmod(int(best.utilities[-1]), length)
        self.cutoff = Cutoff(whole, last, remainder, length)

    def _first_k(self) -> Found:
        return in_order(list(map(self._passing, self._batches)), self._n_items, average=self._average).head(
            self._k
        )
