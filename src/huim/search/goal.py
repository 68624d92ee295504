"""A query in the search's own terms: item codes and whole units."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np

from huim.search.categories import under
from huim.search.data import Found
from huim.support.arrays import Flags, Ints

NO_LIMIT = 2**31


class Part(NamedTuple):
    """A share of the search, so that machines can split it.

    It holds the itemsets whose first item by `rank`, leaving `include` aside, is marked in `first`. So no
    part holds `include` alone. The baskets must be all those with such a first item, and need only the items
    from there on. For `closed` they need all their items, and for `min_bond` every basket with one of the
    items counts.
    """

    rank: Ints
    first: Flags


@dataclass(frozen=True, eq=False)
class Goal:
    """Which itemsets to find. Each needs the least of its items' `thresholds`, which are at least 0.

    With `average`, thresholds, `top_k` and the order go by utility over length. With `parents`, the baskets
    also have their items' categories (see `categories`), and no itemset has a code with its ancestor. With
    `levels` as well, an itemset's codes all have one level; without, `kind` cannot be "closed".
    """

    thresholds: Ints
    min_support: int = 1
    min_length: int = 1
    max_length: int = NO_LIMIT
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()
    min_bond: Fraction = Fraction(0)
    kind: str = "all"
    top_k: int | None = None
    part: Part | None = None
    average: bool = False
    parents: Ints | None = None
    levels: Ints | None = None

    def compatible(self, items: Sequence[int]) -> Flags:
        """Mark the codes that can be in one itemset with each of these."""
        marked = np.ones(len(self.thresholds), bool)
        if self.parents is None:
            return marked
        for item in items:
            relatives = [code for code in under(self.parents, [item]) if code != item]
            above = self.parents[item]
            while above >= 0:
                relatives.append(above)
                above = self.parents[above]
            marked[relatives] = False
            if self.levels is not None:
                marked &= self.levels == self.levels[item]
        return marked

    def scores(self, found: Found) -> Ints:
        """Return what the itemsets' thresholds are compared with: utilities, or averages rounded down."""
        return found.utilities // np.diff(found.starts) if self.average else found.utilities

    def support_needed(self, covered: int) -> int:
        """Return the least count of an itemset of which `covered` baskets have at least one item."""
        return max(1, self.min_support, ceil(self.min_bond * int(covered)))

    def passes(self, items: Sequence[int], utility: int, count: int, covered: int) -> bool:
        """Tell whether an itemset passes. `kind`, `top_k` and `part` are not judged, as they need the others.

        `count` baskets have all of its items, and `covered` have at least one.
        """
        return bool(
            self.min_length <= len(items) <= self.max_length
            and set(self.include) <= set(items)
            and set(self.exclude).isdisjoint(items)
            and self.compatible(items)[list(items)].all()
            and utility // (len(items) if self.average else 1) >= self.thresholds[list(items)].min()
            and count >= self.support_needed(covered)
        )
