"""The brute-force reference that every fast path is tested against."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations


def occurring(baskets):
    """Map each itemset that some basket holds to its utility and its number of baskets."""
    table = defaultdict(lambda: (0, 0))
    for basket in baskets:
        for length in range(1, len(basket) + 1):
            for itemset in combinations(sorted(basket), length):
                utility, count = table[itemset]
                table[itemset] = (utility + sum(basket[item] for item in itemset), count + 1)
    return dict(table)


def mine(
    baskets,
    *,
    min_utility=None,
    item_min_utility=None,
    min_support=1,
    top_k=None,
    min_length=1,
    max_length=float("inf"),
    include=(),
    exclude=(),
    min_bond=0,
    kind="all",
):
    """Return `(itemset, utility, count)` in result order. `min_support` is a number of baskets."""
    baskets = [{item: value for item, value in basket.items() if item not in exclude} for basket in baskets]
    table = occurring(baskets)

    def passes(itemset):
        utility, count = table[itemset]
        threshold = min((item_min_utility or {}).get(item, min_utility or 0) for item in itemset)
        with_any = sum(any(item in basket for item in itemset) for basket in baskets) if min_bond else count
        return (
            utility >= threshold
            and count >= min_support
            and min_length <= len(itemset) <= max_length
            and set(include) <= set(itemset)
            and Fraction(count, with_any) >= Fraction(str(min_bond))
        )

    def is_closed(itemset):
        return set.intersection(*(set(b) for b in baskets if set(itemset) <= set(b))) == set(itemset)

    chosen = list(filter(passes, table))
    if kind == "closed":
        chosen = list(filter(is_closed, chosen))
    if kind == "maximal":
        longest = []
        for itemset in sorted(chosen, key=len, reverse=True):
            if not any(set(itemset) <= set(other) for other in longest):
                longest.append(itemset)
        chosen = longest
    chosen.sort(key=lambda itemset: (-table[itemset][0], len(itemset), itemset))
    return [(itemset, *table[itemset]) for itemset in chosen[:top_k]]


def rows(result):
    """Return an `Itemsets`, or a frame of itemsets, in the form that `mine` gives."""
    frame = result.to_polars() if hasattr(result, "to_polars") else result
    return [(tuple(items), *rest) for items, *rest in frame.select("itemset", "utility", "count").rows()]
