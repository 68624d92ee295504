"""The keywords of `huim.generate`."""

from typing import Annotated, TypedDict

from huim.options.flag import Flag


class GenerateOptions(TypedDict, total=False):
    """What to generate."""

    baskets: Annotated[int | None, Flag("The number of baskets, Quest's D. Default: 100000.", "N", int)]
    items: Annotated[int | None, Flag("The number of items on offer, Quest's N. Default: 1000.", "N", int)]
    basket_length: Annotated[
        float | None, Flag("The mean number of items in a basket, Quest's T. Default: 10.", "N", float)
    ]
    pattern_length: Annotated[
        float | None, Flag("The mean number of items in a pattern, Quest's I. Default: 4.", "N", float)
    ]
    patterns: Annotated[
        int | None, Flag("How many patterns the baskets are made from. Default: twice the items.", "N", int)
    ]
    max_quantity: Annotated[int | None, Flag("Quantities are uniform from 1 to this. Default: 10.", "N", int)]
    seed: Annotated[int | None, Flag("The same seed gives the same data. Default: 0.", "N", int)]
