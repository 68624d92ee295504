"""The keywords of `huim.offers`."""

import datetime
from collections.abc import Iterable
from typing import Annotated, Any, TypedDict

from huim.options import Amount, Flag, ReadOptions

RANKS = "money", "hits"
PER_ITEM = 5


class OfferOptions(TypedDict, total=False):
    """What to offer."""

    per_item: Annotated[int | None, Flag("How many offers each item gets. Default: 5.", "N", int)]
    rank: Annotated[
        str | None,
        Flag("By expected money, which is the default, or by the chance of a hit alone.", choices=RANKS),
    ]
    across: Annotated[
        str | None, Flag("Offer only what is in another category of this column than the cart.", "COLUMN")
    ]
    exclude: Annotated[Iterable[Any] | int | None, Flag("Never offer this item.", "ITEM", repeated=True)]
    allow: Annotated[
        Iterable[Any] | int | None,
        Flag("Offer this item, though it looks like a fee.", "ITEM", repeated=True),
    ]
    holdout: Annotated[
        Amount | datetime.date | None,
        Flag(
            "Also try the method on the latest baskets: a share such as 20%, or their first day.",
            "SHARE|DATE",
        ),
    ]
    threads: Annotated[
        int | None, Flag("How many threads work. Default: the cores that this process may use.", "N", int)
    ]


class AllOfferOptions(OfferOptions, ReadOptions, total=False):
    """All that `huim.offers` takes."""
