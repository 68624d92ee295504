"""A query in the search's own terms: item codes and whole units."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import NamedTuple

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
    """Which itemsets to find. Each needs the least of its items' `thresholds`, which are at least 0."""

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
            and utility >= self.thresholds[list(items)].min()
            and count >= self.support_needed(covered)
        )
