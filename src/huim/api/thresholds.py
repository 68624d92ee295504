"""A threshold for each item, in proportion to its unit profit."""

from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Any, Unpack

import numpy as np

from huim.data.transactions import Transactions
from huim.options import Amount, ReadOptions
from huim.query import numbers
from huim.readers import Source, read
from huim.search.data import MAX_TOTAL, Baskets
from huim.support.arrays import Ints


def item_thresholds(
    source: Source, *, beta: Amount, glmu: Amount = 0, **options: Unpack[ReadOptions]
) -> dict[Any, int | Decimal]:
    """Give each item the threshold `max(beta * its unit profit, glmu)`, for use as `item_min_utility`.

    Unit profits come from the `prices` table, or else are the greatest common divisor of the item's
    utilities. `glmu` is an amount, or a percentage of all gains. Thresholds are rounded up to the data's
    smallest unit, which changes no result.

    >>> item_thresholds([{"a": 6, "b": 1}, {"a": 9}], beta=10, glmu=20)
    {'a': 30, 'b': 20}
    """
    transactions = read(source, **options)
    units = thresholds_in_units(transactions, beta, glmu).tolist()
    amounts = {threshold: transactions.amount(threshold) for threshold in set(units)}
    return dict(zip(transactions.items, map(amounts.__getitem__, units), strict=True))


def thresholds_in_units(transactions: Transactions, beta: Amount, glmu: Amount) -> Ints:
    """Return each item code's threshold in the data's smallest unit, and no higher than any total can be."""
    factor, least = numbers.number(beta, "beta"), numbers.amount(glmu, "glmu")
    baskets, unit = transactions.baskets, 10**transactions.scale
    gains = baskets.gains if least.is_share else 0
    floor = least.of(gains, unit)
    profits = transactions.unit_profits or _common_divisors(baskets)
    factor *= unit if transactions.unit_profits else 1  # The divisors are in the smallest unit already.
    known = {profit: min(MAX_TOTAL, max(ceil(factor * Fraction(profit)), floor)) for profit in set(profits)}
    return np.fromiter(map(known.__getitem__, profits), np.int64, len(profits))


def _common_divisors(baskets: Baskets) -> tuple[Any, ...]:
    divisors = np.zeros(baskets.n_items, np.int64)
    np.gcd.at(divisors, baskets.items, baskets.utilities)
    return tuple(divisors.tolist())
