"""The options of `Itemsets.rules`, checked and turned into numbers and item codes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from huim.data.selection import as_labels
from huim.data.transactions import Transactions
from huim.errors import QueryError
from huim.options.asking import DEFAULT_MAX_RESULTS
from huim.options.rules import RuleOptions
from huim.query.numbers import number, share, whole_number

_LEAST = {"min_confidence": share, "min_utility_confidence": share, "min_lift": number}


@dataclass(frozen=True)
class RuleQuery:
    least: dict[str, float]
    """The least value of each column that has one. It is rounded as the column is, so that a tie passes."""
    antecedent: list[int]
    consequent: list[int]
    include: list[int]
    longest: int
    max_results: int
    time_limit: float


def parse(options: Mapping[str, Any], transactions: Transactions) -> RuleQuery:
    for name in options.keys() - RuleOptions.__annotations__.keys():
        raise QueryError(
            f"Rules have no option {name!r}. They have {', '.join(RuleOptions.__annotations__)}."
        )
    given = {name: value for name, value in options.items() if value is not None}
    antecedent, consequent, include = (
        transactions.codes_of(as_labels(given.get(name))) for name in ("antecedent", "consequent", "include")
    )
    for code in set(antecedent) & set(consequent):
        raise QueryError(f"{transactions.labels[code]!r} cannot be both `antecedent` and `consequent`.")
    seconds = given.get("time_limit", math.inf)
    return RuleQuery(
        {
            name.removeprefix("min_"): float(read(given[name], name))
            for name, read in _LEAST.items()
            if name in given
        },
        antecedent,
        consequent,
        include,
        longest=whole_number(given.get("max_consequent_length", 1), "max_consequent_length"),
        max_results=whole_number(given.get("max_results", DEFAULT_MAX_RESULTS), "max_results", least=0),
        time_limit=seconds if seconds == math.inf else float(number(seconds, "time_limit")),
    )
