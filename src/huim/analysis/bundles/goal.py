"""Which bundles to find, in item codes, and how sure each must be."""

import math
from dataclasses import dataclass

import numpy as np

from huim.data.catalogue import NO_CATEGORY
from huim.support.arrays import Codes, Flags, Ints

FALSE_ALARMS = 0.05
"""How likely it may be that any bundle passes, in data that has none."""
FEWEST_BASKETS = 5
SMALLEST_LEVEL = 1e-300


@dataclass(frozen=True, eq=False)
class BundleGoal:
    top_k: int | None = 20
    """None is all that pass."""
    distinct: bool = True
    min_support: int = FEWEST_BASKETS
    min_length: int = 2
    max_length: int = 4
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()
    categories: Codes | None = None
    """Each item's category, if a bundle must span two."""

    def spans_categories(self, itemsets: Codes) -> Flags:
        """Mark the rows that pass `categories`."""
        if self.categories is None:
            return np.ones(len(itemsets), bool)
        own = self.categories[itemsets]
        spans: Flags = ((own != NO_CATEGORY) & (own != own.max(axis=1, keepdims=True))).any(axis=1)
        return spans


class Levels:
    """The p-values that bundles and links need, given each item's number of baskets."""

    def __init__(self, goal: BundleGoal, frequencies: Ints) -> None:
        self._n_items = int(np.sum(frequencies >= min(goal.min_support, FEWEST_BASKETS)))
        self._n_lengths = goal.max_length - goal.min_length + 1

    def of_bundle(self, length: int) -> float:
        tests = self._n_lengths * max(math.comb(self._n_items, length), 1)
        return max(FALSE_ALARMS * (1 / tests), SMALLEST_LEVEL)

    def of_link(self, length: int) -> float:
        """Two common items hardly show the bundle that they are in, so the first link needs less."""
        return math.sqrt(self.of_bundle(2)) if length <= 2 else self.of_bundle(2)


def surprise_at(level: float) -> float:
    """Return the least surprise that has this p-value."""
    from statistics import NormalDist

    return NormalDist().inv_cdf(level) ** 2 / 2
