"""The brute-force reference that every fast path is tested against."""

import functools
from collections import defaultdict
from fractions import Fraction
from itertools import combinations


def ancestors(parents, item):
    return [parents[item], *ancestors(parents, parents[item])] if item in parents else []


def with_categories(baskets, parents):
    """Add to each basket its items' categories. `parents` maps a child to its parent."""
    longer = [dict(basket) for basket in baskets]
    for basket, added in zip(baskets, longer, strict=True):
        for item, value in basket.items():
            for category in ancestors(parents, item):
                added[category] = added.get(category, 0) + value
    return longer


def occurring(baskets, longest=float("inf")):
    """Map each itemset that some basket holds to its utility and its number of baskets."""
    table = defaultdict(lambda: (0, 0))
    for basket in baskets:
        for length in range(1, min(len(basket), longest) + 1):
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
    average=False,
    parents=None,
    levels=None,
):
    """Return `(itemset, utility, count)` in result order. `min_support` is a number of baskets.

    With `parents`, itemsets may have categories, and with `levels` only members of one level.
    """
    above = functools.cache(lambda item: set(ancestors(parents or {}, item)))
    baskets = [
        {item: value for item, value in basket.items() if (above(item) | {item}).isdisjoint(exclude)}
        for basket in baskets
    ]
    baskets = with_categories(baskets, parents or {})

    def go_together(itemset):
        is_level = levels is None or len({levels[item] for item in itemset}) == 1
        return is_level and all(above(item).isdisjoint(itemset) for item in itemset)

    table = occurring(baskets, max_length)
    if parents or levels:
        table = {itemset: sums for itemset, sums in table.items() if go_together(itemset)}

    def score(itemset):
        return Fraction(table[itemset][0]) / len(itemset) if average else table[itemset][0]

    def passes(itemset):
        count = table[itemset][1]
        threshold = min((item_min_utility or {}).get(item, min_utility or 0) for item in itemset)
        with_any = sum(any(item in basket for item in itemset) for basket in baskets) if min_bond else count
        return (
            score(itemset) >= threshold
            and count >= min_support
            and min_length <= len(itemset) <= max_length
            and set(include) <= set(itemset)
            and Fraction(count, with_any) >= Fraction(str(min_bond))
        )

    def is_closed(itemset):
        common = set.intersection(*(set(b) for b in baskets if set(itemset) <= set(b))) - set(itemset)
        return not any(go_together((*itemset, item)) for item in common)

    chosen = list(filter(passes, table))
    if kind == "closed":
        chosen = list(filter(is_closed, chosen))
    if kind == "maximal":
        longest = []
        for itemset in sorted(chosen, key=len, reverse=True):
            if not any(set(itemset) <= set(other) for other in longest):
                longest.append(itemset)
        chosen = longest
    chosen.sort(key=lambda itemset: (-score(itemset), len(itemset), itemset))
    return [(itemset, *table[itemset]) for itemset in chosen[:top_k]]


def rows(result):
    """Return an `Itemsets`, or a frame of itemsets, in the form that `mine` gives."""
    frame = result.to_polars() if hasattr(result, "to_polars") else result
    return [(tuple(items), *rest) for items, *rest in frame.select("itemset", "utility", "count").rows()]
