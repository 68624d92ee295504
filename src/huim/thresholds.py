"""A threshold for each item, in proportion to its unit profit."""

from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Any, Unpack

import numpy as np

from huim.options import Amount, ReadOptions
from huim.query import numbers
from huim.readers import Source, read
from huim.transactions import Transactions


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
    factor, least = numbers.number(beta, "beta"), numbers.amount(glmu, "glmu")
    transactions = read(source, **options)
    utilities = transactions.baskets.utilities
    floor = least.of(int(utilities.sum(where=utilities > 0)) if least.is_share else 0, 10**transactions.scale)
    profits = _unit_profits(transactions)
    amounts = {profit: transactions.amount(max(ceil(factor * profit), floor)) for profit in set(profits)}
    return {item: amounts[profit] for item, profit in zip(transactions.items, profits, strict=True)}


def _unit_profits(transactions: Transactions) -> list[Fraction | int]:
    """Return each item's unit profit in the data's smallest unit."""
    if transactions.unit_profits is not None:
        return [Fraction(profit) * 10**transactions.scale for profit in transactions.unit_profits]
    baskets = transactions.baskets
    divisors = np.zeros(baskets.n_items, np.int64)
    np.gcd.at(divisors, baskets.items, baskets.utilities)
    return list(map(int, divisors))
