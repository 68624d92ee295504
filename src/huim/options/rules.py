"""The keywords of `Itemsets.rules` and `huim.rules`."""

from collections.abc import Iterable
from typing import Annotated, Any, TypedDict

from huim.options import Amount, Flag, Options

Items = Iterable[Any] | int


class RuleFilters(TypedDict, total=False):
    """Which rules to keep."""

    min_confidence: Annotated[
        Amount | None,
        Flag("Least share of the antecedent's baskets that have the consequent, such as 40%.", "SHARE"),
    ]
    min_utility_confidence: Annotated[
        Amount | None, Flag("The same, as a share of the antecedent's utility.", "SHARE")
    ]
    min_lift: Annotated[Amount | None, Flag("Least lift. Above 1, the antecedent helps.", "NUMBER")]
    antecedent: Annotated[Items | None, Flag("An item that is already in the basket.", "ITEM", repeated=True)]
    consequent: Annotated[Items | None, Flag("Offer nothing but this item.", "ITEM", repeated=True)]
    max_consequent_length: Annotated[
        int | None, Flag("Greatest number of items to offer at once. Default: 1.", "N", int)
    ]


class RuleOptions(RuleFilters, total=False):
    """All that `Itemsets.rules` takes."""

    include: Annotated[
        Items | None, Flag("An item that every rule has, on either side.", "ITEM", repeated=True)
    ]
    max_results: Annotated[
        int | None, Flag("Stop with an error past this many rules. Default: 20 million.", "N", int)
    ]
    time_limit: Annotated[float | None, Flag("Stop with an error after this long.", "SECONDS", float)]


class MineRulesOptions(RuleFilters, Options, total=False):
    """All that `huim.rules` takes."""
