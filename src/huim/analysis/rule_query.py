"""The options of `Itemsets.rules`, checked and turned into numbers and item codes."""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

from huim.analysis.columns import codes_of
from huim.analysis.options import RuleOptions
from huim.errors import QueryError
from huim.options.asking import DEFAULT_MAX_RESULTS
from huim.transactions import Transactions


@dataclass(frozen=True)
class RuleQuery:
    least: dict[str, float]
    """The least value of each column that has one."""
    antecedent: list[int]
    consequent: list[int]
    include: list[int]
    longest: int
    max_results: int
    time_limit: float

    @classmethod
    def parse(cls, options: RuleOptions, transactions: Transactions) -> "RuleQuery":
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        for name in options.keys() - RuleOptions.__annotations__.keys():
            known = ", ".join(f"`{option}`" for option in RuleOptions.__annotations__)
            raise QueryError(f"Rules have no option `{name}`. They have {known}.")
        query = cls(
            least={
                name.removeprefix("min_"): _number(name, given[name], most)
                for name, most in _CEILINGS.items()
                if name in given
            },
            antecedent=codes_of(given.get("antecedent", ()), transactions),
            consequent=codes_of(given.get("consequent", ()), transactions),
            include=codes_of(given.get("include", ()), transactions),
            longest=_whole("max_consequent_length", given.get("max_consequent_length", 1)),
            max_results=_whole("max_results", given.get("max_results", DEFAULT_MAX_RESULTS)),
            time_limit=_number("time_limit", given["time_limit"]) if "time_limit" in given else math.inf,
        )
        for code in set(query.antecedent) & set(query.consequent):
            raise QueryError(f"{transactions.labels[code]!r} cannot be both `antecedent` and `consequent`.")
        return query


_CEILINGS = {"min_confidence": 1, "min_utility_confidence": 1, "min_lift": math.inf}


def _number(name: str, value: Any, most: float = math.inf) -> float:
    """Return the nearest float. The measures are rounded in the same way, so one that ties with it passes."""
    text = str(value).strip()
    try:
        number = float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (ValueError, ArithmeticError):
        number = math.nan
    if not 0 <= number <= most:
        wanted = "a share from 0 to 1, such as 0.4 or 40%" if most == 1 else "a number that is not negative"
        raise QueryError(f"`{name}` must be {wanted}, not {value!r}.")
    return number


def _whole(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise QueryError(f"`{name}` must be a whole number from 1 up, not {value!r}.")
    return int(value)
