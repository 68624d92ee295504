"""A query, put into the terms of one set of data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from huim.data.catalogue import Catalogue
from huim.data.levels import levelled
from huim.errors import QueryError
from huim.query import numbers
from huim.query.checks import THRESHOLDS, Query
from huim.query.thresholds import Sales, thresholds_of
from huim.search.categories import under
from huim.search.goal import NO_LIMIT, Goal
from huim.support.wording import listed

ASSUMED_TOP_K = 100
OVERVIEW_SHARE = numbers.Quantity(Fraction(1, 1000), is_share=True)


@dataclass(frozen=True)
class ResolvedQuery:
    """A goal, and how to tell the user what was asked."""

    goal: Goal
    catalogue: Catalogue
    """What the goal's codes stand for. With `levels`, the baskets must be expanded to it."""
    options: Mapping[str, Any]
    assumed: tuple[str, ...]
    notes: tuple[str, ...]


def resolve(query: Query, data: Sales, assume: bool) -> ResolvedQuery:
    """Make the goal. With `assume`, a query that sets no threshold and no `top_k` gets a sensible one."""
    n_baskets = len(data)
    assumed = _assumptions(query, n_baskets) if assume else {}
    catalogue = levelled(data.catalogue) if query.levels else data.catalogue
    include, exclude = _included(query, catalogue), _excluded(query, catalogue)
    if both := set(include) & set(exclude):
        labels = listed(catalogue.labels.gather(sorted(both)), 5)
        raise QueryError(f"{labels} cannot be in both `include` and `exclude`.")
    if len(include) > (query.max_length or NO_LIMIT):
        raise QueryError(f"`include` has {len(include)} items, more than `max_length={query.max_length}`.")
    thresholds, notes = thresholds_of(query, data, catalogue, exclude)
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
        average=query.average,
        parents=catalogue.parents,
        levels=catalogue.level_numbers if query.levels == "same" else None,
    )
    if not goal.compatible(include)[include].all():
        rule = (
            "are of different levels"
            if query.levels == "same"
            else "has an item or a category with its ancestor"
        )
        raise QueryError(
            f"No itemset can have all of `include`: {listed(catalogue.labels.gather(include), 5)} {rule}."
        )
    return ResolvedQuery(
        replace(goal, **assumed), catalogue, {**query.given, **assumed}, tuple(assumed), notes
    )


def _included(query: Query, catalogue: Catalogue) -> list[int]:
    for label in query.given.get("include", ()):
        if _as_category(label, catalogue):
            raise QueryError(f'{label!r} is a category. To find itemsets with it, add `levels="mixed"`.')
    return sorted(set(catalogue.codes_of(query.given.get("include"))))


def _excluded(query: Query, catalogue: Catalogue) -> list[int]:
    """Return the codes to leave out. A category takes all that is under it along."""
    labels = query.given.get("exclude", ())
    tree = levelled(catalogue) if any(_as_category(label, catalogue) for label in labels) else catalogue
    codes = [
        catalogue.codes_of(label)[0] if catalogue.codes_matching(label) else tree.codes_of(label)[0]
        for label in labels
    ]
    if tree.parents is None:
        return sorted(set(codes))
    return [code for code in under(tree.parents, codes) if code < len(catalogue)]


def _as_category(label: Any, catalogue: Catalogue) -> list[int]:
    """Return the codes that a label has only as a category, where the catalogue is of items alone."""
    if catalogue.categories is None or catalogue.codes_matching(label):
        return []
    return levelled(catalogue).codes_matching(label)


def _overview(n_baskets: int) -> dict[str, Any]:
    """Return the options that stand in when none is given."""
    support = max(2, OVERVIEW_SHARE.of(n_baskets))
    return {"top_k": ASSUMED_TOP_K, "min_length": 2, "max_length": 4, "min_support": support}


def _assumptions(query: Query, n_baskets: int) -> dict[str, Any]:
    if not query.given:
        return _overview(n_baskets)
    return {"top_k": ASSUMED_TOP_K} if query.top_k is None and THRESHOLDS.isdisjoint(query.given) else {}
