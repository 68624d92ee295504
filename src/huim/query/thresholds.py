"""Each item's threshold in the data's smallest unit: from one amount, from a table, or from `beta`."""

from collections.abc import Mapping
from fractions import Fraction
from math import ceil
from typing import Any, Protocol

import numpy as np

from huim.data.catalogue import Catalogue
from huim.errors import QueryError
from huim.options import Amount
from huim.query import numbers
from huim.query.checks import THRESHOLDS, Query
from huim.readers import read_per_item
from huim.search.data import MAX_TOTAL
from huim.support.arrays import Ints
from huim.support.wording import listed

UNLISTED = -1


class Sales(Protocol):
    """What a query needs to know of the data, which may be on this machine or on Spark."""

    @property
    def catalogue(self) -> Catalogue: ...
    @property
    def gains(self) -> int: ...
    @property
    def divisors(self) -> Ints: ...
    @property
    def supports(self) -> Ints: ...
    def __len__(self) -> int: ...


def thresholds_of(
    query: Query, data: Sales, catalogue: Catalogue, exclude: list[int]
) -> tuple[Ints, tuple[str, ...]]:
    """Return the threshold of each code of the catalogue, and any notes."""
    table = query.given.get("item_min_utility")
    notes: tuple[str, ...] = ()
    thresholds = np.full(len(catalogue), 0 if THRESHOLDS.isdisjoint(query.given) else UNLISTED, np.int64)
    if "beta" in query.given:
        thresholds[: len(data.catalogue)] = proportional_thresholds(
            data, query.given["beta"], query.given.get("glmu", 0)
        )
    if query.min_utility is not None:
        gains = data.gains if query.min_utility.is_share else 0
        thresholds[:] = min(MAX_TOTAL, query.min_utility.of(gains, 10**catalogue.scale))
    if table is not None:
        notes = _fill(thresholds, read_per_item(table, "item_min_utility", query.reading), catalogue)
    thresholds[exclude] = thresholds.max(initial=0)
    if table is not None:  # A filter may have left items that are in no basket.
        thresholds[np.flatnonzero(data.supports == 0)] = thresholds.max(initial=0)
    if unlisted := np.flatnonzero(thresholds[: len(data.catalogue)] == UNLISTED).tolist():
        raise QueryError(
            f"`item_min_utility` has no threshold for {listed(catalogue.labels.gather(unlisted), 5)}. "
            "List every item, give `min_utility` for the rest, or `exclude` them."
        )
    if catalogue.parents is not None:
        _pass_up(thresholds, catalogue.parents)
    return thresholds, notes


def _pass_up(thresholds: Ints, parents: Ints) -> None:
    """Give each category without a threshold the least of its children's. Those have lower codes."""
    is_open = np.append(thresholds == UNLISTED, False)  # the last stands for no parent
    thresholds[is_open[:-1]] = MAX_TOTAL
    for child in np.flatnonzero(is_open[parents]).tolist():
        thresholds[parents[child]] = min(thresholds[parents[child]], thresholds[child])


def proportional_thresholds(data: Sales, beta: Amount, glmu: Amount) -> Ints:
    """Return `max(beta * unit profit, glmu)` for each item, and no more than any total can be."""
    factor, least = numbers.number(beta, "beta"), numbers.amount(glmu, "glmu")
    unit, listed_profits = 10**data.catalogue.scale, data.catalogue.unit_profits
    floor = least.of(data.gains if least.is_share else 0, unit)
    profits = listed_profits or data.divisors.tolist()
    factor *= unit if listed_profits else 1  # The divisors are in the smallest unit already.
    known = {profit: min(MAX_TOTAL, max(ceil(factor * Fraction(profit)), floor)) for profit in set(profits)}
    return np.fromiter(map(known.__getitem__, profits), np.int64, len(profits))


def _fill(thresholds: Ints, table: Mapping[Any, Any], catalogue: Catalogue) -> tuple[str, ...]:
    """Set the listed items' thresholds. A table may cover more than was sold, but must match something."""
    given: dict[int, int] = {}
    unknown = []
    for label, amount in table.items():
        if amount < 0:
            raise QueryError(f"`item_min_utility` cannot be negative, but is {amount} for {label!r}.")
        units = min(MAX_TOTAL, numbers.amount(amount, "item_min_utility").of(0, 10**catalogue.scale))
        if not (codes := catalogue.codes_matching(label)):
            unknown.append(label)
        for code in codes:
            if given.setdefault(code, units) != units:
                raise QueryError(
                    f"`item_min_utility` gives {catalogue.labels[code]!r} two different thresholds."
                )
    thresholds[list(given)] = list(given.values())
    if unknown and not given and len(catalogue.labels):
        catalogue.codes_of(unknown[:1])  # raises, with close matches
    if unknown:
        return (f"`item_min_utility` lists what the data lacks: {listed(unknown, 5)}.",)
    return ()
