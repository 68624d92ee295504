"""Itemsets that wait their turn, on rungs by a gain or a bound on one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from huim.support.arrays import Array, Codes

RUNGS_PER_DOUBLING = 6
FEWEST_IN_A_ROUND = 100


def records(items: Codes, **columns: Array | float) -> Array:
    """Return a record for each row of item codes."""
    kind = np.dtype([("items", np.int32, items.shape[1:]), *((name, float) for name in columns)])
    rows = np.empty(len(items), kind)
    for name, values in (columns | {"items": items}).items():
        rows[name] = values
    return rows


class Ladder:
    """Records of `items` and a `value`. Those whose value is not positive are dropped."""

    def __init__(self) -> None:
        self._rungs: defaultdict[tuple[int, int], list[Array]] = defaultdict(list)
        """By rung, and by the negative of the length."""
        self.nbytes = 0

    def sizes(self) -> Iterator[tuple[int, int]]:
        """Yield rungs, which may repeat, with numbers of records."""
        return ((rung, sum(map(len, runs))) for (rung, _), runs in self._rungs.items())

    def put(self, rows: Array) -> None:
        positive = np.flatnonzero(rows["value"] > 0)
        rungs = np.floor(np.log2(rows["value"][positive]) * RUNGS_PER_DOUBLING).astype(np.int16)
        order = np.argsort(rungs, kind="stable")
        rows, rungs = rows.take(positive[order]), rungs[order]
        firsts, length = (
            np.flatnonzero(np.diff(rungs, prepend=rungs[:1] - 1)).tolist(),
            rows["items"].shape[1],
        )
        for begin, end in pairwise([*firsts, len(rows)]):
            self._rungs[int(rungs[begin]), -length].append(rows[begin:end])
        self.nbytes += rows.nbytes

    def take_down_to(self, rung: int) -> Iterator[Array]:
        """Yield the records on this rung and above, a length at a time, with those that are put meanwhile."""
        while due := [key for key in self._rungs if key[0] >= rung]:
            shortest = max(key[1] for key in due)
            runs = [run for key in due if key[1] == shortest for run in self._rungs.pop(key)]
            rows = np.concatenate(runs, dtype=runs[0].dtype, casting="no")
            self.nbytes -= rows.nbytes
            yield rows


def next_rung(ladders: Iterable[Ladder]) -> int | None:
    """Return the highest rung that has enough on it and above to repay a round, or else the lowest."""
    rung, waiting = None, 0
    for rung, size in sorted((pair for ladder in ladders for pair in ladder.sizes()), reverse=True):
        if (waiting := waiting + size) >= FEWEST_IN_A_ROUND:
            return rung
    return rung


def without_repeats(rows: Array, *preferences: Array) -> Array:
    """Keep one record for each itemset: that with the least preferences, of which the last counts first."""
    order = np.lexsort((*preferences, *rows["items"].T[::-1]))
    items = rows["items"][order]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (items[1:] != items[:-1]).any(axis=1)
    return rows.take(order[is_new])
