"""Guessing the k-th utility, from above.

A search that starts far too low can drown in the subsets of one large basket, while one that starts too high
ends quickly. So top-k runs in rounds. Each starts from a guess and raises its cutoff as it goes. If it finds too
few, their utilities tell how far to come down. If it is flooded, it stops, and the next guess is higher.

A guess is a *level*, which orders itemsets by utility and then by shortness. Levels within one utility only
matter where countless itemsets tie.
"""

from math import isqrt, log

import numpy as np

from huim.arrays import Array, Ints
from huim.search.best import Best
from huim.search.data import MAX_TOTAL, Baskets, Found
from huim.search.engine import Cutoff
from huim.search.goal import Goal
from huim.search.prepare import item_totals, longest
from huim.search.words import LARGEST

FLOOD_PER_K, FLOOD = 5, 5000
FEWEST_TO_FIT = 8


class Descent:
    def __init__(self, baskets: Baskets, goal: Goal, k: int) -> None:
        self._k = k
        floor = int(goal.thresholds.min(initial=MAX_TOTAL))
        self._lengths = max(1, longest(baskets))
        gains, counts = item_totals(baskets)
        self._low = floor * self._lengths  # the k-th itemset, if there is one, is at this level or above
        self._high = (int(gains.sum()) + 1) * self._lengths  # and below this one
        self._guess = max(self._low, _first_guess(gains, counts / max(1, baskets.size), k, goal.max_length) * self._lengths)
        self._misses = self._floods = 0

    @property
    def cutoff(self) -> Cutoff:
        """Where the next round starts."""
        utility, shortness = divmod(self._guess, self._lengths)
        return Cutoff(utility, np.full(self._lengths - shortness, LARGEST)) if shortness else Cutoff(utility)

    @property
    def flood(self) -> float:
        """How many itemsets the next round may find before it is stopped."""
        return (FLOOD_PER_K / 2 if self._floods else FLOOD_PER_K) * self._k + FLOOD if self._high - self._guess > 1 else float("inf")

    def is_answer(self, best: Found) -> bool:
        """Tell whether these, from a round that ran to its end, are the top k."""
        return best.size == self._k or self._guess == self._low

    def come_down(self, best: Found) -> None:
        """Lower the guess, after a round that found only these."""
        self._high = self._guess
        self._misses += 1
        utility = self._guess // self._lengths
        guess = min(utility - 1, int(utility * self._step(best, utility))) * self._lengths
        self._guess = max(guess, self._middle() if self._floods else self._low)

    def go_up(self, best: Best) -> None:
        """Raise the guess, after a flood."""
        utility, last = best.cutoff
        self._low = max(self._guess, (utility + 1) * self._lengths - (len(last) or self._lengths))
        self._floods += 1
        self._guess = self._middle()
        if len(last) and self._floods % 2:  # perhaps nothing but ties is left
            self._guess = min(self._guess, (utility + 1) * self._lengths)

    def _step(self, best: Found, utility: int) -> float:
        """Return the factor that should give a few more than k, if their number follows a power law."""
        steepest = 0.5 ** (self._misses + 1)
        if best.size < FEWEST_TO_FIT or utility == 0:
            return steepest
        spread = log(best.utilities[best.size // 4] / utility) / log(4)
        return float(max(steepest, (best.size / (self._k * (1 + self._misses / 3))) ** spread))

    def _middle(self) -> int:
        """Return a level between the low and the high one, or the low one if there is none."""
        middle = min(self._high - 1, max(self._low + 1, isqrt(self._low * self._high)))
        whole = middle - middle % self._lengths
        return whole if whole > self._low else middle


def _first_guess(gains: Ints, shares: Array, k: int, max_length: int) -> int:
    """In sparse data the best itemsets are single items. In dense data they are sets of the commonest ones."""
    if len(gains) == 0:
        return 0
    single = np.sort(gains)[-min(k, FEWEST_TO_FIT * 2, len(gains))]
    common = np.argsort(-shares)[: min(max_length, np.count_nonzero(shares))]
    if_independent = np.cumprod(shares[common]) * np.cumsum(gains[common] / shares[common])
    return int(max(single, 0.7 * if_independent.max(initial=0)))
