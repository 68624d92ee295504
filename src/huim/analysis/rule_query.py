"""The options of `Itemsets.rules`, checked and turned into numbers and item codes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from huim.analysis.named_items import names_a_category
from huim.data.catalogue import Catalogue
from huim.errors import QueryError
from huim.options import as_list
from huim.options.asking import DEFAULT_MAX_RESULTS
from huim.query.limits import Limits
from huim.query.numbers import number, share, whole_number
from huim.support.arrays import Flags

WAYS_OUT = "Split fewer itemsets, or narrow with `min_confidence`, `consequent` or `max_consequent_length`."
_LEAST = {"min_confidence": share, "min_utility_confidence": share, "min_lift": number}


@dataclass(frozen=True)
class RuleQuery:
    least: dict[str, float]
    """The least value of each column that has one. It is rounded as the column is, so that a tie passes."""
    antecedent: list[int]
    consequent: list[int]
    include: list[int]
    longest: int
    limits: Limits

    def movable(self, n_items: int) -> Flags:
        """Mark the items that may be in a consequent."""
        movable = np.full(n_items, not self.consequent)
        movable[self.consequent] = True
        movable[self.antecedent] = False
        return movable


def parse(options: Mapping[str, Any], catalogue: Catalogue) -> RuleQuery:
    given = {name: value for name, value in options.items() if value is not None}
    named = {name: as_list(given.get(name)) for name in ("antecedent", "consequent", "include")}
    for name, labels in named.items():
        if names_a_category(catalogue, labels):
            raise QueryError(f'`{name}` names a category. To find rules with it, mine with `levels="mixed"`.')
    antecedent, consequent, include = map(catalogue.codes_of, named.values())
    for code in set(antecedent) & set(consequent):
        raise QueryError(f"{catalogue.labels[code]!r} cannot be both `antecedent` and `consequent`.")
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
        limits=Limits.of({"max_results": DEFAULT_MAX_RESULTS} | given)._replace(
            noun="rules", ways_out=WAYS_OUT
        ),
    )
