"""A threshold for each item, in proportion to its unit profit."""

from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Any, Unpack

import numpy as np

from huim.errors import QueryError
from huim.options import Amount, ReadOptions
from huim.readers import Source, read
from huim.transactions import Transactions


def item_thresholds(
    source: Source, *, beta: Amount, glmu: Amount, **options: Unpack[ReadOptions]
) -> dict[Any, int | Decimal]:
    """Give each item the threshold `max(beta * its unit profit, glmu)`, for use as `item_min_utility`.

    Unit profits come from the `prices` table, or else are the greatest common divisor of the item's
    utilities. `glmu` is an amount, or a percentage of all gains. Thresholds are rounded up to the data's
    smallest unit, which changes no result.

    >>> item_thresholds([{"a": 6, "b": 1}, {"a": 9}], beta=10, glmu=20)
    {'a': 30, 'b': 20}
    """
    is_share = isinstance(glmu, str) and glmu.strip().endswith("%")
    factor = _number(beta, "beta")
    least = _number(str(glmu).strip().removesuffix("%") if is_share else glmu, "glmu")
    transactions = read(source, **options)
    utilities = transactions.baskets.utilities
    floor = ceil(
        least * int(utilities.sum(where=utilities > 0)) / 100 if is_share else least * _unit(transactions)
    )
    profits = _unit_profits(transactions)
    amounts = {profit: transactions.amount(max(ceil(factor * profit), floor)) for profit in set(profits)}
    return {item: amounts[profit] for item, profit in zip(transactions.items, profits, strict=True)}


def _unit(transactions: Transactions) -> int:
    """Return how many of the data's smallest unit make 1."""
    return int(10**transactions.scale)


def _unit_profits(transactions: Transactions) -> list[Fraction | int]:
    """Return each item's unit profit in the data's smallest unit."""
    if transactions.unit_profits is not None:
        return [Fraction(profit) * _unit(transactions) for profit in transactions.unit_profits]
    baskets = transactions.baskets
    divisors = np.zeros(baskets.n_items, np.int64)
    np.gcd.at(divisors, baskets.items, baskets.utilities)
    return list(map(int, divisors))


def _number(value: Amount, name: str) -> Fraction:
    try:
        # Through `Decimal`, which can tell that 1e999999999 is too large without working it out.
        number = value if isinstance(value, Fraction) else Decimal(str(value))
        if number == 0 or 1e-30 < number < 1e30:
            return Fraction(number)
    except ArithmeticError:
        pass
    raise QueryError(f"`{name}` must be a number from 0 to 1e30, not {value!r}.")
