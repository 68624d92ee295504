"""The keywords of `huim.read`."""

import datetime
from collections.abc import Sequence
from os import PathLike
from typing import Annotated, Any, Literal, TypedDict

from huim.options.flag import Flag, PerItem
from huim.options.sources import SourceOptions

RETURNS = ("net", "drop")
BAD_ROWS = ("error", "skip")
DROP_OR_KEEP = ("drop", "keep")
DECIMAL_MARKS = (".", ",")
INSPECTION_SECONDS = 3.0

Day = datetime.date | str
Columns = str | Sequence[str] | None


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
    revenue: Annotated[
        str | None, Flag("The column with the line's total, which costs are taken off.", "COLUMN")
    ]
    quantity: Annotated[str | None, Flag("The column with the number of units.", "COLUMN")]
    price: Annotated[str | None, Flag("The column with the price of one unit.", "COLUMN")]
    cost: Annotated[str | None, Flag("The column with the cost of one unit.", "COLUMN")]
    line_cost: Annotated[str | None, Flag("The column with the cost of the whole line.", "COLUMN")]
    discount: Annotated[
        Columns, Flag("The column with the share taken off: 0.12 or 12%.", "COLUMN", repeated=True)
    ]
    discount_percent: Annotated[
        Columns, Flag("The column with the share taken off, where 12 means 12%.", "COLUMN", repeated=True)
    ]
    discount_amount: Annotated[
        Columns, Flag("The column with money taken off the whole line.", "COLUMN", repeated=True)
    ]
    unit_discount: Annotated[str | None, Flag("The column with money taken off each unit.", "COLUMN")]
    order_discount: Annotated[
        Columns,
        Flag("The column with money taken off the whole order, to spread over it.", "COLUMN", repeated=True),
    ]
    subtotal: Annotated[
        str | None,
        Flag("The column with the order's total after discounts, to bring its lines down to.", "COLUMN"),
    ]
    tax: Annotated[
        Columns, Flag("The column with tax that the line's amount includes.", "COLUMN", repeated=True)
    ]
    tax_rate: Annotated[str | None, Flag("The column with the rate of a tax that is included.", "COLUMN")]
    order_tax: Annotated[str | None, Flag("The column with the order's tax, if it is included.", "COLUMN")]
    shipping: Annotated[
        Columns,
        Flag("The column with shipping or a fee that the line's amount includes.", "COLUMN", repeated=True),
    ]
    refund: Annotated[str | None, Flag("The column with money that was given back for the line.", "COLUMN")]
    refunded_quantity: Annotated[
        Columns,
        Flag("The column with the line's units that were returned or cancelled.", "COLUMN", repeated=True),
    ]
    negated: Annotated[
        Columns,
        Flag("A column of quantities or revenue in which a sale is negative.", "COLUMN", repeated=True),
    ]
    status: Annotated[
        Columns,
        Flag(
            "A column that marks cancelled rows, returns or rows that are no sales.", "COLUMN", repeated=True
        ),
    ]
    sale_status: Annotated[Columns, Flag("A status or type that means a sale.", "TEXT", repeated=True)]
    return_status: Annotated[Columns, Flag("A status or type that means a return.", "TEXT", repeated=True)]
    cancelled_status: Annotated[
        Columns, Flag("A status or type whose rows are left out as cancelled.", "TEXT", repeated=True)
    ]
    currency: Annotated[str | None, Flag("The column with the currency, which must be one.", "COLUMN")]
    prices: Annotated[
        PerItem | None, Flag("A table of item and unit value, to multiply by the quantity.", "FILE")
    ]
    products: Annotated[Any, Flag("A table to join on the item, for names, costs and categories.", "FILE")]
    category: Annotated[
        Columns | bool,
        Flag(
            "A column of the sales or of `products` that groups the items, finest first.",
            "COLUMN",
            repeated=True,
        ),
    ]
    taxonomy: Annotated[Any, Flag("The categories as lines of child,parent, as SPMF has them.", "FILE")]
    customer: Annotated[str | None, Flag("The column that identifies the customer.", "COLUMN")]
    date: Annotated[str | None, Flag("The column with the date of the sale.", "COLUMN")]
    time: Annotated[str | None, Flag("The column with the time of day, if the date has none.", "COLUMN")]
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
    cancelled: Annotated[
        Literal["drop", "keep"] | None,
        Flag(
            "drop leaves out cancelled, voided and refunded sales, and is the default.", choices=DROP_OR_KEEP
        ),
    ]
    non_sales: Annotated[
        Literal["drop", "keep"] | None,
        Flag(
            "drop leaves out rows of totals, payments, tax and shipping, and is the default.",
            choices=DROP_OR_KEEP,
        ),
    ]
    repeats: Annotated[
        Literal["drop", "keep"] | None,
        Flag("What to do with lines that are there twice, as in files that overlap.", choices=DROP_OR_KEEP),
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
