"""The keywords of `huim.read`."""

import datetime
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypedDict

from huim.options.flag import Flag, PerItem

RETURNS = ("net", "drop")
BAD_ROWS = ("error", "skip")
DECIMAL_MARKS = (".", ",")
INSPECTION_SECONDS = 3.0

Day = datetime.date | str


class ReadOptions(TypedDict, total=False):
    """How to read the data."""

    order: Annotated[
        str | Sequence[str] | None,
        Flag("The column that names the basket. Repeat it for a key of several.", "COLUMN", repeated=True),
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
    where: Annotated[Any, Flag("Keep the rows that pass this SQL condition: \"Country = 'France'\".", "SQL")]
    date: Annotated[str | None, Flag("The column that since and until look at.", "COLUMN")]
    since: Annotated[Day | None, Flag("Keep the rows from this day on.", "YYYY-MM-DD")]
    until: Annotated[Day | None, Flag("Keep the rows up to and including this day.", "YYYY-MM-DD")]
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
    sheet: Annotated[str | int | None, Flag("The workbook's sheet: its name, or its number from 1.", "SHEET")]
    separator: Annotated[str | None, Flag("The character between columns. Rarely needed.", "CHARACTER")]
    encoding: Annotated[str | None, Flag("The text encoding, such as cp1250. Rarely needed.", "NAME")]
    decimal: Annotated[
        Literal[".", ","] | None,
        Flag("The decimal mark, where the amounts leave it open.", choices=DECIMAL_MARKS),
    ]
