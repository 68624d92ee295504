"""What is kept of the sales to serve carts."""

from typing import NamedTuple

import numpy as np

from huim.analysis.offers.pairs import NOT_CORE, Pairs, pair_at, pairs_of
from huim.analysis.offers.sales import Floats, Sales
from huim.compiled import compiled, kernel
from huim.support.arrays import Array, Codes, Flags, Ints, starts_of

HALF_LIVES = np.inf, 0.1, 0.02
"""Of an item's popularity: over all time, lately, and just now. They are shares of all baskets."""
TRAITS = len(HALF_LIVES) + 2


class History(NamedTuple):
    """The baskets of two or more items, newest first, and what they tell of each item."""

    starts: Ints
    items: Codes
    amounts: Floats
    weights: Floats  # how much each basket counts as a neighbour
    holder_starts: Ints
    holders: Codes  # for each item in turn, the baskets that hold it, ascending
    pairs: Pairs
    rarities: Floats  # how much it tells that a basket shares this item with the cart
    values: Floats  # what the item earns when it is bought, or 0 if it is not to be offered
    traits: Floats  # `TRAITS` clues for each item, which are the same for every cart


def history_of(sales: Sales, may_offer: Flags) -> History:
    values = np.where(may_offer, _values(sales), 0).astype(np.float32)
    sales = sales.take(np.flatnonzero(sales.lengths > 1))
    holder_starts, holders = holders_of(sales)
    return History(
        sales.starts,
        sales.items,
        np.maximum(sales.amounts, 0).astype(np.float32),
        (sales.lengths**-1.25 * sales.recency(0.25, least=0.2)).astype(np.float32),
        holder_starts,
        holders,
        pairs_of(sales),
        np.log1p(sales.size / (np.diff(holder_starts) + 1)).astype(np.float32),
        values,
        _traits(sales, values),
    )


def holders_of(sales: Sales) -> tuple[Ints, Codes]:
    """Return where each item's baskets begin, and those baskets."""
    starts = starts_of(np.bincount(sales.items, minlength=sales.n_items))
    holders = np.empty(len(sales.items), np.int32)
    _list_holders(sales.starts, sales.items, starts.copy(), holders)
    return starts, holders


@kernel
def _list_holders(starts: Ints, items: Codes, places: Ints, holders: Codes) -> None:
    for basket in range(len(starts) - 1):
        for item in items[starts[basket] : starts[basket + 1]]:
            holders[places[item]] = basket
            places[item] += 1


def _values(sales: Sales) -> Array:
    """Return each item's mean amount, with the weights that its lines have as the next item of a cart."""
    weights = sales.recency(0.25, least=0.1) / sales.lengths
    means = sales.sum_by_item(weights, sales.amounts) / np.maximum(sales.sum_by_item(weights), 1e-30)
    return np.asarray(np.maximum(means, 0))


def _traits(sales: Sales, values: Floats) -> Floats:
    weights = 1 / sales.lengths
    totals = [sales.sum_by_item(weights * sales.recency(half_life)) for half_life in HALF_LIVES]
    popularities = [np.log(total / max(total.sum(), 1e-30) + 1e-6) for total in totals]
    usual_lengths = sales.sum_by_item(weights * np.log(sales.lengths)) / np.maximum(totals[0], 1e-30)
    log_values = np.log(np.where(values > 0, values, 1))
    return np.column_stack([*popularities, usual_lengths, log_values]).astype(np.float32).ravel()


@compiled
def holding(history: History, item: int) -> Codes:
    return history.holders[history.holder_starts[item] : history.holder_starts[item + 1]]


@compiled
def count_together(history: History, first: int, second: int) -> int:
    """Return how many baskets have both items."""
    pairs = history.pairs
    if pairs.places[first] != NOT_CORE and pairs.places[second] != NOT_CORE:
        return int(pairs.counts[pair_at(pairs.places[first], pairs.places[second])])
    few, many = holding(history, first), holding(history, second)
    if len(few) > len(many):
        few, many = many, few
    count = at = 0
    for basket in few:
        at = _first_from(many, at, basket)
        count += at < len(many) and many[at] == basket
    return count


@compiled
def _first_from(ascending: Codes, low: int, wanted: int) -> int:
    """Return the first position from `low` on whose value is at least `wanted`, in steps that double."""
    step = 1
    while low + step < len(ascending) and ascending[low + step] < wanted:
        low, step = low + step, 2 * step
    high = min(low + step, len(ascending))
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < wanted else (low, middle)
    return low
