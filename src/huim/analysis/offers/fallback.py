"""Ready lists of offers for carts with too little history: one for each category, and the best sellers."""

from typing import NamedTuple

import numpy as np

from huim.analysis.offers.heap import keep_best, sort_best_first
from huim.analysis.offers.history import holders_of
from huim.analysis.offers.sales import Floats, Sales
from huim.compiled import compiled, kernel
from huim.data.catalogue import NO_CATEGORY, Catalogue
from huim.support.arrays import Codes, Ints, starts_of

FEWEST_TOGETHER = 2
"""What shared one basket with an item or a category may be chance, and is no reason for an offer."""
ALWAYS_ENOUGH = 10
PER_CATEGORY = 50


class Fallback(NamedTuple):
    """The categories of all levels are numbered together."""

    categories: Codes  # for each level, finest first: every item's category, or `NO_CATEGORY`
    baskets: Codes  # how many baskets have an item of each category
    starts: Ints  # where each category's list begins
    offers: Codes
    counts: Codes  # how many of the category's baskets have the offer
    best_sellers: Codes  # all that may be offered, best first


@compiled
def enough_of(n_baskets: int) -> int:
    """Return how many of these baskets an offer must be in. What is common meets anything twice."""
    return max(FEWEST_TOGETHER, min(n_baskets // 100, ALWAYS_ENOUGH))


def fallback_of(
    sales: Sales, values: Floats, groups: Codes, catalogue: Catalogue
) -> tuple[Fallback, list[str]]:
    """Return the lists, and the name of each category."""
    counts = np.bincount(sales.items, minlength=sales.n_items)
    totals = np.bincount(sales.items, sales.amounts, sales.n_items)
    best_sellers = np.argsort(-totals, kind="stable").astype(np.int32)
    categories, names = _numbered(catalogue)
    room = PER_CATEGORY * len(names)
    lists = Fallback(
        categories,
        np.zeros(len(names), np.int32),
        np.zeros(len(names) + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        best_sellers[values[best_sellers] > 0],
    )
    if names:
        shares = (counts / max(1, sales.size)).astype(np.float32)
        tally = _Tally(
            np.full(sales.size, NO_CATEGORY, np.int32),
            np.zeros(sales.n_items, np.int32),
            np.empty(sales.n_items, np.int32),
            np.empty(sales.n_items, np.int32),
            np.empty(sales.n_items, np.float32),
        )
        shop = _Shop(sales.starts, sales.items, *holders_of(sales), shares, values, groups)
        sizes = np.bincount(categories - NO_CATEGORY)  # The items without a category sort first.
        members = (np.argsort(categories, kind="stable") % sales.n_items).astype(np.int32)
        _fill_lists(shop, starts_of(sizes)[1:], members, tally, lists)
    end = lists.starts[-1]
    return lists._replace(offers=lists.offers[:end].copy(), counts=lists.counts[:end].copy()), names


def _numbered(catalogue: Catalogue) -> tuple[Codes, list[str]]:
    levels, names = [np.zeros(0, np.int32)], list[str]()
    for column in [] if catalogue.categories is None else catalogue.categories.get_columns():
        codes = catalogue.category_codes(column.name)
        has_one = np.flatnonzero(codes != NO_CATEGORY)
        _, firsts, numbers = np.unique(codes[has_one], return_index=True, return_inverse=True)
        levels.append(np.full(len(codes), NO_CATEGORY, np.int32))
        levels[-1][has_one] = len(names) + numbers
        names += column.gather(has_one[firsts]).to_list()
    return np.concatenate(levels), names


class _Shop(NamedTuple):
    starts: Ints
    items: Codes
    holder_starts: Ints
    holders: Codes
    shares: Floats  # of all baskets, by item
    values: Floats
    groups: Codes


class _Tally(NamedTuple):
    last_category: Codes  # that each basket was counted for
    counts: Codes
    met: Codes
    best: Codes
    scores: Floats


@kernel
def _fill_lists(shop: _Shop, member_starts: Ints, members: Codes, tally: _Tally, lists: Fallback) -> None:
    """List what each category's baskets hold beyond the usual. That includes its own best sellers."""
    for category in range(len(lists.baskets)):
        own = members[member_starts[category] : member_starts[category + 1]]
        n_baskets, n_met = _count_items(shop, category, own, tally)
        size, begin, barred = 0, lists.starts[category], _common_group(shop.groups, own)
        for item in tally.met[:n_met]:
            score = (tally.counts[item] - n_baskets * shop.shares[item]) * shop.values[item]
            fewest = (
                FEWEST_TOGETHER if _is_in(lists, len(shop.values), item, category) else enough_of(n_baskets)
            )
            if tally.counts[item] >= fewest and score > 0 and shop.groups[item] != barred:
                tally.best[size], tally.scores[size], size = item, score, size + 1
        best = tally.best[: keep_best(tally.best[:size], tally.scores, PER_CATEGORY)]
        sort_best_first(best, tally.scores)
        for at, item in enumerate(best):
            lists.offers[begin + at], lists.counts[begin + at] = item, tally.counts[item]
        lists.baskets[category], lists.starts[category + 1] = n_baskets, begin + len(best)
        for item in tally.met[:n_met]:
            tally.counts[item] = 0


@compiled
def _common_group(groups: Codes, members: Codes) -> int:
    """Return the group that is barred whichever member is in the cart, or -1. It would crowd the list."""
    for member in members:
        if groups[member] != groups[members[0]]:
            return -1
    return int(groups[members[0]])


@compiled
def _is_in(lists: Fallback, n_items: int, item: int, category: int) -> bool:
    is_in = False
    for at in range(item, len(lists.categories), n_items):
        is_in |= lists.categories[at] == category
    return is_in


@compiled
def _count_items(shop: _Shop, category: int, members: Codes, tally: _Tally) -> tuple[int, int]:
    """Count the items in the category's baskets. Return how many baskets and distinct items there are."""
    n_baskets = n_met = 0
    for member in members:
        for basket in shop.holders[shop.holder_starts[member] : shop.holder_starts[member + 1]]:
            if tally.last_category[basket] != category:
                tally.last_category[basket], n_baskets = category, n_baskets + 1
                for item in shop.items[shop.starts[basket] : shop.starts[basket + 1]]:
                    if tally.counts[item] == 0:
                        tally.met[n_met], n_met = item, n_met + 1
                    tally.counts[item] += 1
    return n_baskets, n_met
