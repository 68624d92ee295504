"""Why an answer is empty."""

from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from huim.compiled import clock
from huim.data.transactions import Transactions
from huim.query.checks import THRESHOLDS
from huim.query.resolve import ResolvedQuery
from huim.search.data import Found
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


def why_empty(question: ResolvedQuery, data: Transactions, may_search: bool) -> str:
    """Name the option that was too strict. Short searches, each without one option, find it."""
    if len(data.baskets.items) == 0:
        return "Nothing was found: the data has no items."
    goal, deadline = question.goal, clock() + SECONDS * may_search
    given = [name for name in LOOSE if name in question.options]
    thresholds = sorted(THRESHOLDS.intersection(question.options))
    if thresholds:
        kind = "closed" if goal.kind == "closed" else "all"
        goal = replace(goal, thresholds=np.zeros_like(goal.thresholds), kind=kind)
        if best := _best(data, goal, deadline):
            earns = data.amount(int(best.utilities[0]))
            return (
                f"Nothing reaches {_shown(question, thresholds[0])}: the best itemset that passes the other "
                f"options earns {earns:,}. Lower it, or use `top_k` instead."
            )
    for name in given:
        if _best(data, replace(goal, **{name: LOOSE[name]}), deadline):
            return f"Nothing passes {_shown(question, name)} together with the other options. Loosen it."
    if strict := [_shown(question, name) for name in (*thresholds, *given)]:
        return f"Nothing passes {' and '.join(strict)}. Loosen {'them' if len(strict) > 1 else 'it'}."
    return "Nothing was found: every itemset makes a loss."


def _shown(question: ResolvedQuery, name: str) -> str:
    value = question.options[name]
    return f"`{name}`" if name == "item_min_utility" else f"`{name}={value!r}`"


def _best(data: Transactions, goal: Goal, deadline: float) -> Found | None:
    """Return the best itemset, if there is one and it is found in time."""
    if clock() < deadline:
        with closing(iter(Run(data.baskets, replace(goal, top_k=1)))) as batches:
            for batch in batches:
                if batch is not None and batch.size:
                    return batch
                if clock() > deadline:
                    break
    return None
