"""Guessing the k-th utility, from above.

A search that starts far too low can drown in the subsets of a few large baskets, while one that starts too
high ends quickly. So top-k runs in rounds. Each starts from a guess and raises its cutoff as it goes. If it
finds too few, their utilities tell how far to come down. If it is flooded, it stops, and the next guess is
higher. The guesses decide only how long this takes, never the answer.

A guess is a *level*, which orders itemsets by utility and then by shortness. Levels within one utility only
matter where countless itemsets tie.
"""

from math import isqrt, log

import numpy as np

from huim.search.best import Best
from huim.search.data import MAX_TOTAL, Found
from huim.search.engine import Cutoff
from huim.search.goal import Goal
from huim.search.prepare import Survey
from huim.search.words import LARGEST
from huim.support.arrays import Array, Ints

FLOOD, FLOOD_PER_K = 5000, 4
FEWEST_TO_FIT = 8
MOST_SUBSETS = 2**22


class Descent:
    def __init__(self, survey: Survey, n_baskets: int, goal: Goal, k: int) -> None:
        self._k = k
        self._lengths = max(1, survey.longest)
        # The k-th itemset, if there is one, is at the low level or above, and below the high one.
        self._low = int(goal.thresholds.min(initial=MAX_TOTAL)) * self._lengths
        self._high = (int(survey.twu.max(initial=0)) + 1) * self._lengths
        self._flooded: int | None = None  # the highest level at which there was a flood
        self._is_near = False  # whether a round has found a fair share of k. Until then, floods stop early.
        self._guess = self._misses = self._floods = 0
        one_will_do = goal.min_support <= 1 and goal.max_length >= self._lengths and goal.kind == "all"
        self._basket = survey.richest if one_will_do else np.zeros(0, np.int64)
        self._aim(
            _first_guess(survey.gains, survey.counts / max(1, n_baskets), k, goal.max_length) * self._lengths
        )

    @property
    def cutoff(self) -> Cutoff:
        """Where the next round starts."""
        utility, shortness = divmod(self._guess, self._lengths)
        return Cutoff(utility, np.full(self._lengths - shortness, LARGEST)) if shortness else Cutoff(utility)

    @property
    def flood(self) -> float:
        """How many itemsets the next round may find before it is stopped."""
        if self._high - self._guess <= 1:
            return float("inf")
        return FLOOD * min(4, 1 + self._k / 400) + self._k * (FLOOD_PER_K if self._is_near else 1 / 10)

    def is_answer(self, best: Found) -> bool:
        """Tell whether these, from a round that ran to its end, are the top k."""
        return best.size == self._k or self._guess == self._low

    def come_down(self, best: Found) -> None:
        """Lower the guess, after a round that found only these."""
        self._high = self._guess
        self._misses += 1
        if best.size >= self._k / 50 or self._high - (self._flooded or 0) <= self._lengths:
            self._is_near = True
            if self._flooded != self._low:  # a flood that stopped short of k proved nothing
                self._flooded = None
        utility = self._guess // self._lengths
        guess = min(utility - 1, int(utility * self._step(best, utility))) * self._lengths
        self._aim(guess if self._flooded is None else max(guess, self._middle(self._flooded)))

    def go_up(self, best: Best) -> None:
        """Raise the guess, after a flood."""
        utility, last = best.cutoff
        self._flooded = max(self._guess, (utility + 1) * self._lengths - (len(last) or self._lengths))
        if best.offered >= self._k:
            self._low = self._flooded
        self._floods += 1
        self._guess = self._middle(self._flooded)
        if len(last) and self._floods % 2:  # perhaps nothing but ties is left
            self._guess = min(self._guess, (utility + 1) * self._lengths)

    def _aim(self, guess: int) -> None:
        """Set the guess, but not at once so low that the richest basket alone would flood it."""
        if guess < int(self._basket.sum()) * self._lengths:
            cliff, self._basket = _kth_subset(self._basket, self._k) * self._lengths, self._basket[:0]
            if guess < cliff < self._high:
                guess, self._is_near = cliff, True
        self._guess = max(guess, self._low)

    def _step(self, best: Found, utility: int) -> float:
        """Return the factor that should give a few more than k, if their number follows a power law."""
        steepest = 0.5 ** (self._misses + 1)
        if best.size < FEWEST_TO_FIT or utility == 0:
            return steepest
        spread = log(best.utilities[best.size // 4] / utility) / log(4)
        return float(max(steepest, (best.size / (self._k * (1 + self._misses / 2))) ** spread))

    def _middle(self, low: int) -> int:
        """Return a level between this one and the high one, or this one if there is none."""
        middle = min(self._high - 1, max(low + 1, isqrt(low * self._high)))
        whole = middle - middle % self._lengths
        return whole if whole > low else middle


def _first_guess(gains: Ints, shares: Array, k: int, max_length: int) -> int:
    """In sparse data the best itemsets are single items, and in dense data sets of the commonest ones."""
    if len(gains) == 0:
        return 0
    single = np.sort(gains)[-min(k, 2 * FEWEST_TO_FIT, len(gains))]
    common = np.argsort(-shares)[: min(max_length, np.count_nonzero(shares))]
    if_independent = np.cumprod(shares[common]) * np.cumsum(gains[common] / shares[common])
    return int(max(single, 0.7 * if_independent.max(initial=0)))


def _kth_subset(gains: Ints, k: int) -> int:
    """Return the k-th highest sum of a subset, or 0 if there are not that many or too many to list."""
    if len(gains) < k.bit_length() or k > MOST_SUBSETS:
        return 0
    left_out = np.zeros(1, np.int64)  # the k lowest sums
    for gain in np.sort(gains):
        if len(left_out) == k and gain >= left_out[-1]:
            break
        left_out = np.concatenate([left_out, left_out + gain])
        left_out = np.partition(left_out, k - 1)[:k] if len(left_out) >= k else left_out
    return int(gains.sum() - left_out[-1])
