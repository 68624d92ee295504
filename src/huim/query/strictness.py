"""Why an answer is empty."""

from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from huim.compiled import clock
from huim.data.catalogue import Catalogue
from huim.query.checks import THRESHOLDS
from huim.query.resolve import ResolvedQuery
from huim.search.data import Baskets, Found
from huim.search.goal import NO_LIMIT, Goal
from huim.search.run import Run

SECONDS = 0.5
LOOSE: dict[str, Any] = {
    "min_support": 1,
    "min_bond": Fraction(0),
    "min_length": 1,
    "max_length": NO_LIMIT,
    "include": (),
    "kind": "all",
    "exclude": (),
}


def why_empty(asked: ResolvedQuery, catalogue: Catalogue, baskets: Baskets | None) -> str:
    """Name the option that was too strict. Short searches, each without one option, find it.

    Without `baskets` to search, all the options are named.
    """
    if not len(catalogue) or (baskets is not None and not len(baskets.items)):
        return "Nothing was found: the data has no items, or its filters left none."
    goal, deadline = asked.goal, clock() + SECONDS
    given = [name for name in LOOSE if name in asked.options]
    thresholds = sorted(THRESHOLDS.intersection(asked.options))
    if thresholds:
        kind = "closed" if goal.kind == "closed" else "all"
        goal = replace(goal, thresholds=np.zeros_like(goal.thresholds), kind=kind)
        if best := _best(baskets, goal, deadline):
            earns = catalogue.amount(int(goal.scores(best)[0]))
            return (
                f"Nothing reaches {_shown(asked, thresholds[0])}: the best itemset that passes the other "
                f"options earns {earns:,}{' per item' * goal.average}. Lower it, or use `top_k` instead."
            )
    for name in given:
        if _best(baskets, replace(goal, **{name: LOOSE[name]}), deadline):
            return f"Nothing passes {_shown(asked, name)} together with the other options. Loosen it."
    if strict := [_shown(asked, name) for name in (*thresholds, *given)]:
        return f"Nothing passes {' and '.join(strict)}. Loosen {'them' if len(strict) > 1 else 'it'}."
    return "Nothing was found: every itemset makes a loss."


def _shown(asked: ResolvedQuery, name: str) -> str:
    value = asked.options[name]
    return f"`{name}`" if name == "item_min_utility" else f"`{name}={value!r}`"


def _best(baskets: Baskets | None, goal: Goal, deadline: float) -> Found | None:
    """Return the best itemset, if there is one and it is found in time."""
    if baskets is not None and clock() < deadline:
        with closing(iter(Run(baskets, replace(goal, top_k=1)))) as batches:
            for batch in batches:
                if batch is not None and batch.size:
                    return batch
                if clock() > deadline:
                    break
    return None
