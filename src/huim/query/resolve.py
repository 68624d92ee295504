"""A query, put into the terms of one set of data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from huim.errors import QueryError
from huim.query import numbers
from huim.query.checks import THRESHOLDS, Query
from huim.query.thresholds import Sales, thresholds_of
from huim.search.goal import NO_LIMIT, Goal
from huim.support.wording import listed

ASSUMED_TOP_K = 100
OVERVIEW_SHARE = numbers.Quantity(Fraction(1, 1000), is_share=True)


@dataclass(frozen=True)
class ResolvedQuery:
    """A goal, and how to tell the user what was asked."""

    goal: Goal
    options: Mapping[str, Any]
    assumed: tuple[str, ...]
    notes: tuple[str, ...]


def resolve(query: Query, data: Sales, assume: bool) -> ResolvedQuery:
    """Make the goal. With `assume`, a query that sets no threshold and no `top_k` gets a sensible one."""
    n_baskets = len(data)
    assumed = _assumptions(query, n_baskets) if assume else {}
    include, exclude = (
        sorted(set(data.catalogue.codes_of(query.given.get(name)))) for name in ("include", "exclude")
    )
    if both := set(include) & set(exclude):
        labels = listed(data.catalogue.labels.gather(sorted(both)), 5)
        raise QueryError(f"{labels} cannot be in both `include` and `exclude`.")
    if len(include) > (query.max_length or NO_LIMIT):
        raise QueryError(f"`include` has {len(include)} items, more than `max_length={query.max_length}`.")
    thresholds, notes = thresholds_of(query, data, exclude)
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
