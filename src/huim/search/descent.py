"""Choosing where each round of a top-k search starts.

A search that starts far below the k-th utility can drown in the subsets of a few large baskets, while one
that starts too high ends quickly. So top-k runs in rounds, each from a *guess*, and raises its cutoff as it
goes. A round ends in one of three ways:

- It finds k itemsets, which are the answer.
- It finds fewer. How their utilities thin out tells how far to come down.
- It is *flooded* with far more than k, and is stopped. The next guess is higher.

The guesses decide only how long this takes, never the answer.

Where countless itemsets tie, no utility lies between too few and a flood, so a guess also says how short an
itemset must be to win a tie. Both go into one number, a *grade*: `utility * longest + (longest - length)`,
where `longest` is the length of the longest basket. A higher grade comes earlier in the result. With
`average`, a utility here is an average rounded down, and any that was rounded has the highest of its grades.
"""

from math import comb, isqrt, log

import numpy as np

from huim.search.best import Best
from huim.search.categories import depths_of
from huim.search.data import MAX_TOTAL, Baskets, Found
from huim.search.engine import Cutoff
from huim.search.goal import Goal
from huim.search.totals import ItemTotals
from huim.search.vectors import LARGEST
from huim.support.arrays import Array, Flags, Ints

FLOOD, FLOOD_PER_K = 5000, 4  # a flood is about this many itemsets, and this many more for each of the k
FEWEST_TO_FIT = 8  # fewer results tell nothing about how their number grows
LONG_BASKET = 63  # items
MOST_SCOUTED = 2**24  # how many itemsets the scouted items may have
MOST_SUBSETS = 2**22  # the largest k for which the subsets of one basket are worth listing


class Descent:
    """The guesses for one search. The caller runs a round from `cutoff`, and says how it ended."""

    def __init__(self, totals: ItemTotals, n_baskets: int, goal: Goal, k: int) -> None:
        self._k, self._goal = k, goal
        self._longest = max(1, totals.longest)
        # The k-th itemset, if there is one, is at the low grade or above, and below the high one.
        self._low = int(goal.thresholds.min(initial=MAX_TOTAL)) * self._longest
        self._high = (int(totals.twu.max(initial=0)) + 1) * self._longest
        self._flooded: int | None = None  # the highest grade at which there was a flood
        self._is_near = (
            False  # whether a round has found a fair share of k. Until then, floods are cut short.
        )
        self._guess = self._misses = self._floods = 0
        # If one basket is enough for a result, the subsets of the richest are results too.
        one_will_do = goal.min_support <= 1 and goal.max_length >= self._longest and goal.kind == "all"
        self._richest = (
            totals.richest
            if one_will_do and goal.parents is None and not goal.average
            else np.zeros(0, np.int64)
        )
        longest = 1 if goal.average else goal.max_length
        self._aim(_first_guess(totals.gains, totals.counts / max(1, n_baskets), k, longest) * self._longest)

    def start_from(self, utility: int) -> None:
        """Take the k-th utility among some of the items. If it is high, the real one is seldom far above."""
        grade = min(utility * self._longest, self._high - 1)
        if self._goal.kind == "all":  # those itemsets are results
            self._low = max(self._low, grade)
        if grade >= (self._guess if self._is_near else self._guess // 2):
            self._guess, self._is_near = max(grade, self._low), True

    @property
    def cutoff(self) -> Cutoff:
        """Where the next round starts."""
        utility, shortness = divmod(self._guess, self._longest)
        return Cutoff(utility, np.full(self._longest - shortness, LARGEST)) if shortness else Cutoff(utility)

    @property
    def flood(self) -> float:
        """How many itemsets the next round may find before it is stopped."""
        if self._high - self._guess <= 1:  # there is no higher guess to go to
            return float("inf")
        return FLOOD * min(4, 1 + self._k / 400) + self._k * (FLOOD_PER_K if self._is_near else 1 / 10)

    def is_answer(self, best: Found) -> bool:
        """Tell whether these, from a round that ran to its end, are the top k."""
        return best.size == self._k or self._guess == self._low

    def come_down(self, best: Found) -> None:
        """Lower the guess, after a round that found only these."""
        self._high = self._guess
        self._misses += 1
        if best.size >= self._k / 50 or self._high - (self._flooded or 0) <= self._longest:
            self._is_near = True
            if self._flooded != self._low:  # it was cut short before k, so the answer may lie below it
                self._flooded = None
        utility = self._guess // self._longest
        guess = min(utility - 1, int(utility * self._step(best, utility))) * self._longest
        self._aim(guess if self._flooded is None else max(guess, self._middle(self._flooded)))

    def go_up(self, best: Best) -> None:
        """Raise the guess, after a flood."""
        utility, last, remainder, _ = best.cutoff
        length = 1 if remainder else len(last) or self._longest
        self._flooded = max(self._guess, (utility + 1) * self._longest - length)
        if best.offered >= self._k:
            self._low = self._flooded
        self._floods += 1
        self._guess = self._middle(self._flooded)
        if len(last) and self._floods % 2:  # ties flooded it: every other time, try just above their utility
            self._guess = min(self._guess, (utility + 1) * self._longest)

    def _aim(self, guess: int) -> None:
        """Set the guess. Below its k-th best subset the richest basket floods a round, so try there first."""
        if guess < int(self._richest.sum()) * self._longest:
            cliff, self._richest = _kth_subset(self._richest, self._k) * self._longest, self._richest[:0]
            if guess < cliff < self._high:
                guess, self._is_near = cliff, True
        self._guess = max(guess, self._low)

    def _step(self, best: Found, utility: int) -> float:
        """Return what to multiply the guess by, so that the next round finds a few more than k.

        The number of itemsets above a utility is taken to follow a power law. Its exponent comes from two
        points: the whole round's results, and their best quarter. Each miss allows a longer step.
        """
        steepest = 0.5 ** (self._misses + 1)
        if best.size < FEWEST_TO_FIT or utility == 0:
            return steepest
        spread = log(self._goal.scores(best)[best.size // 4] / utility) / log(4)
        return float(max(steepest, (best.size / (self._k * (1 + self._misses / 2))) ** spread))

    def _middle(self, low: int) -> int:
        """Return a grade about halfway, by ratio, from this one to the high one, or this one if none is."""
        middle = min(self._high - 1, max(low + 1, isqrt(low * self._high)))
        whole = middle - middle % self._longest
        return whole if whole > low else middle


def scouted_items(baskets: Baskets, totals: ItemTotals, goal: Goal) -> Flags | None:
    """Mark a few items whose own top k is quickly found and makes a good first guess, or return None.

    That pays where baskets are long: there a slightly low guess is very costly, and the best itemsets are
    mostly of the items that earn the most.
    """
    long = LONG_BASKET * (1 if goal.parents is None else 1 + depths_of(goal.parents).max(initial=0))
    if totals.longest <= long + len(goal.include):
        return None
    lengths = np.diff(baskets.starts).astype(float)
    if (lengths * lengths).sum() <= long * lengths.sum():  # the mean over entries
        return None
    room, size = goal.max_length - len(goal.include), LONG_BASKET
    while sum(comb(size, length) for length in range(min(size, room) + 1)) > MOST_SCOUTED:
        size -= 1
    marked = np.zeros(baskets.n_items, bool)
    marked[np.argpartition(totals.gains * (totals.counts >= goal.min_support), -size)[-size:]] = True
    marked[list(goal.include)] = True
    return marked


def _first_guess(gains: Ints, shares: Array, k: int, max_length: int) -> int:
    """Estimate a utility that few itemsets reach.

    In sparse data the best itemsets are single items. In dense data they are sets of the commonest items,
    whose utility is estimated as if these sold independently of each other.
    """
    if len(gains) == 0:
        return 0
    single = np.sort(gains)[-min(k, 2 * FEWEST_TO_FIT, len(gains))]
    common = np.argsort(-shares)[: min(max_length, np.count_nonzero(shares))]
    if_independent = np.cumprod(shares[common]) * np.cumsum(gains[common] / shares[common])
    return int(max(single, 0.7 * if_independent.max(initial=0)))


def _kth_subset(gains: Ints, k: int) -> int:
    """Return the k-th highest sum of a subset of these gains, or 0 if there are fewer or k is too large."""
    if len(gains) < k.bit_length() or k > MOST_SUBSETS:
        return 0
    left_out = np.zeros(1, np.int64)  # the k lowest sums of gains that a subset can leave out
    for gain in np.sort(gains):
        if len(left_out) == k and gain >= left_out[-1]:
            break
        left_out = np.concatenate([left_out, left_out + gain])
        left_out = np.partition(left_out, k - 1)[:k] if len(left_out) >= k else left_out
    return int(gains.sum() - left_out[-1])
