"""The keywords of `Itemsets.rules`. The command makes its flags from these, so nothing heavy is imported."""

from collections.abc import Iterable
from typing import Annotated, Any, TypedDict

from huim.options import Amount, Flag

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
    antecedent: Annotated[
        Items | None, Flag("An item that is already in the basket. Repeatable.", "ITEM", repeated=True)
    ]
    consequent: Annotated[
        Items | None, Flag("Offer nothing but this item. Repeatable.", "ITEM", repeated=True)
    ]
    max_consequent_length: Annotated[
        int | None, Flag("Greatest number of items to offer at once. Default: 1.", "N", int)
    ]


class RuleOptions(RuleFilters, total=False):
    """All that `Itemsets.rules` takes. The command has these further flags from `huim.mine`."""

    include: Items | None
    """Items that every rule has, on either side."""
    max_results: int | None
    time_limit: float | None
