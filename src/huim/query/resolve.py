"""A query, put into the terms of one set of data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from huim.data.transactions import Transactions
from huim.errors import QueryError
from huim.query import numbers
from huim.query.checks import THRESHOLDS, Query
from huim.readers import read_per_item
from huim.search.data import MAX_TOTAL
from huim.search.goal import NO_LIMIT, Goal
from huim.support.arrays import Ints

UNLISTED = -1
ASSUMED_TOP_K = 100
OVERVIEW_SHARE = numbers.Quantity(Fraction(1, 1000), is_share=True)


class Totals(NamedTuple):
    """What shares are taken of, where `Transactions` has only the labels and not all the baskets."""

    baskets: int
    gains: int


@dataclass(frozen=True)
class ResolvedQuery:
    """A goal, and how to tell the user what was asked."""

    goal: Goal
    options: Mapping[str, Any]
    assumed: tuple[str, ...]
    notes: tuple[str, ...]


def resolve(query: Query, data: Transactions, assume: bool, totals: Totals | None = None) -> ResolvedQuery:
    """Make the goal. With `assume`, a query that sets no threshold and no `top_k` gets a sensible one."""
    n_baskets = totals.baskets if totals else len(data)
    assumed = _assumptions(query, n_baskets) if assume else {}
    include, exclude = (
        sorted(set(data.codes_of(query.given.get(name, ())))) for name in ("include", "exclude")
    )
    if both := set(include) & set(exclude):
        raise QueryError(f"{_some(data, sorted(both))} cannot be in both `include` and `exclude`.")
    if len(include) > (query.max_length or NO_LIMIT):
        raise QueryError(f"`include` has {len(include)} items, more than `max_length={query.max_length}`.")
    thresholds, notes = _thresholds(query, data, exclude, totals)
    goal = Goal(
        thresholds,
        min_support=min(NO_LIMIT, max(1, query.min_support.of(n_baskets))) if query.min_support else 1,
        min_length=min(NO_LIMIT, query.min_length or 1),
        max_length=min(NO_LIMIT, query.max_length or NO_LIMIT),
        include=tuple(include),
        exclude=tuple(exclude),
        min_bond=query.min_bond or Fraction(0),
        kind=query.kind,
        top_k=query.top_k,
    )
    return ResolvedQuery(replace(goal, **assumed), {**query.given, **assumed}, tuple(assumed), notes)


def _overview(n_baskets: int) -> dict[str, Any]:
    """Return the options that stand in when none is given."""
    support = max(2, OVERVIEW_SHARE.of(n_baskets))
    return {"top_k": ASSUMED_TOP_K, "min_length": 2, "max_length": 4, "min_support": support}


def _assumptions(query: Query, n_baskets: int) -> dict[str, Any]:
    if not query.given:
        return _overview(n_baskets)
    return {"top_k": ASSUMED_TOP_K} if query.top_k is None and THRESHOLDS.isdisjoint(query.given) else {}


def _thresholds(
    query: Query, data: Transactions, exclude: list[int], totals: Totals | None
) -> tuple[Ints, tuple[str, ...]]:
    """Return each item's threshold in the data's units, and any notes."""
    if "beta" in query.given:
        from huim.api.thresholds import thresholds_in_units

        return thresholds_in_units(data, query.given["beta"], query.given.get("glmu", 0)), ()
    table = query.given.get("item_min_utility")
    default = 0 if table is None else UNLISTED
    if query.min_utility is not None:
        gains = (totals.gains if totals else data.baskets.gains) if query.min_utility.is_share else 0
        default = min(MAX_TOTAL, query.min_utility.of(gains, 10**data.scale))
    thresholds = np.full(len(data.labels), default, np.int64)
    notes = (
        ()
        if table is None
        else _fill(thresholds, read_per_item(table, "item_min_utility", query.reading), data)
    )
    thresholds[exclude] = thresholds.max(initial=0)
    if unlisted := np.flatnonzero(thresholds == UNLISTED).tolist():
        raise QueryError(
            f"`item_min_utility` has no threshold for {_some(data, unlisted)}. "
            "List every item, give `min_utility` for the rest, or `exclude` them."
        )
    return thresholds, notes


def _fill(thresholds: Ints, table: Mapping[Any, Any], data: Transactions) -> tuple[str, ...]:
    """Set the listed items' thresholds. A table may cover more than was sold, but must match something."""
    listed: dict[int, int] = {}
    unknown = []
    for label, amount in table.items():
        if amount < 0:
            raise QueryError(f"`item_min_utility` cannot be negative, but is {amount} for {label!r}.")
        units = min(MAX_TOTAL, numbers.amount(amount, "item_min_utility").of(0, 10**data.scale))
        if not (codes := data.codes_matching(label)):
            unknown.append(label)
        for code in codes:
            if listed.setdefault(code, units) != units:
                raise QueryError(f"`item_min_utility` gives {_some(data, [code])} two different thresholds.")
    thresholds[list(listed)] = list(listed.values())
    if unknown and not listed and len(data.labels):
        data.codes_of(unknown[:1])  # raises, with close matches
    if unknown:
        return (f"`item_min_utility` lists what the data lacks: {_few(unknown[:5], len(unknown))}.",)
    return ()


def _some(data: Transactions, codes: list[int]) -> str:
    return _few([data.labels[code] for code in codes[:5]], len(codes))


def _few(labels: list[Any], total: int) -> str:
    return ", ".join(map(repr, labels)) + (
        f" and {total - len(labels):,} more" if total > len(labels) else ""
    )
