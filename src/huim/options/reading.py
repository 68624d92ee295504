"""The keywords of `huim.read`."""

import datetime
from collections.abc import Sequence
from os import PathLike
from typing import Annotated, Any, Literal, TypedDict

from huim.options.flag import Flag, PerItem
from huim.options.sources import SourceOptions

RETURNS = ("net", "drop")
BAD_ROWS = ("error", "skip")
DECIMAL_MARKS = (".", ",")
INSPECTION_SECONDS = 3.0

Day = datetime.date | str


class FilterOptions(TypedDict, total=False):
    """Which sales to keep."""

    where: Annotated[
        Any, Flag("Keep the rows that pass this SQL condition: \"Country = 'France'\".", "SQL", repeated=True)
    ]
    since: Annotated[Day | None, Flag("Keep the rows from this day on.", "YYYY-MM-DD")]
    until: Annotated[Day | None, Flag("Keep the rows up to and including this day.", "YYYY-MM-DD")]


class ReadOptions(FilterOptions, SourceOptions, total=False):
    """How to read the data."""

    order: Annotated[
        str | Sequence[str] | None,
        Flag(
            "The column that names the basket, or each column of a key of several.", "COLUMN", repeated=True
        ),
    ]
    item: Annotated[str | None, Flag("The column that identifies the item.", "COLUMN")]
    name: Annotated[str | None, Flag("The column with the item's display name.", "COLUMN")]
    utility: Annotated[str | None, Flag("The column with the line's whole amount, taken as it is.", "COLUMN")]
    quantity: Annotated[str | None, Flag("The column with the number of units.", "COLUMN")]
    price: Annotated[str | None, Flag("The column with the price of one unit.", "COLUMN")]
    cost: Annotated[str | None, Flag("The column with the cost of one unit.", "COLUMN")]
    discount: Annotated[str | None, Flag("The column with the share taken off: 0.12 or 12%.", "COLUMN")]
    discount_amount: Annotated[str | None, Flag("The column with money taken off the whole line.", "COLUMN")]
    line_cost: Annotated[str | None, Flag("The column with the cost of the whole line.", "COLUMN")]
    prices: Annotated[
        PerItem | None, Flag("A table of item and unit value, to multiply by the quantity.", "FILE")
    ]
    products: Annotated[Any, Flag("A table to join on the item, for names, costs and categories.", "FILE")]
    category: Annotated[
        str | Sequence[str] | None,
        Flag(
            "A column of the sales or of `products` that groups the items, finest first.",
            "COLUMN",
            repeated=True,
        ),
    ]
    taxonomy: Annotated[Any, Flag("The categories as lines of child,parent, as SPMF has them.", "FILE")]
    customer: Annotated[str | None, Flag("The column that identifies the customer.", "COLUMN")]
    date: Annotated[str | None, Flag("The column with the date of the sale.", "COLUMN")]
    keep: Annotated[
        str | Sequence[str] | None,
        Flag("Another column to keep for each basket, to filter or split by.", "COLUMN", repeated=True),
    ]
    join: Annotated[
        Any,
        Flag(
            "A table about the baskets or customers, joined on the column that it shares with the sales.",
            "FILE",
            repeated=True,
        ),
    ]
    date_format: Annotated[
        str | None, Flag("How the dates are written, such as %d/%m/%Y. Rarely needed.", "FORMAT")
    ]
    returns: Annotated[
        Literal["net", "drop"] | None,
        Flag("net keeps returns as losses, and is the default. drop leaves them out.", choices=RETURNS),
    ]
    bad_rows: Annotated[
        Literal["error", "skip"] | None,
        Flag("What to do with a row whose amount or date is bad or missing.", choices=BAD_ROWS),
    ]
    decimal: Annotated[
        Literal[".", ","] | None,
        Flag("The decimal mark, where the amounts leave it open.", choices=DECIMAL_MARKS),
    ]
    config: Annotated[
        str | PathLike[str] | None,
        Flag("A saved reading, as `huim inspect --save` writes it. Other keywords win over it.", "FILE"),
    ]
