"""What each shape is unfolded into, and what the shapes share."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.nested import MONEY
from huim.readers.formats.table import Table, named_columns
from huim.readers.headers import has_role
from huim.support.wording import listed
from huim.values.conditions import condition_of, names_in
from huim.values.distinct import matches, trimmed
from huim.values.headers import key_of, matching_column

OF_BASKETS = ("order", "date", "customer", "store", "status", "currency")
OF_ITEMS = ("code", "name", "category")
AMOUNTS = ("quantity", *MONEY)
NUMBER = r"[-+(]?\p{Sc}? ?[0-9][0-9.,]*(?:e[-+]?[0-9]+)? ?[\p{Sc}%)]?"
PADDING = r"nan|null|none|#?n/?a|<na>|\?|-|```\w*"
ROW = "\0row"
"""A header that no table has, for the row that a line is from."""


class Unfolded(NamedTuple):
    shape: str
    note: str
    lines: pl.DataFrame
    """A row for each item in a basket. The item comes first."""
    rows: pl.Series
    """The row of the source that each line is from."""
    baskets: pl.Series
    """The rows of the source that are baskets, with or without items."""
    about: pl.DataFrame
    """The other columns of the source, with all of its rows."""
    given: dict[str, Any]
    """The keywords for columns whose meaning follows from the shape."""
    locate: Callable[[int], str]


def spoken_for(headers: Sequence[str], options: ReadOptions) -> set[str]:
    """Return the columns that a keyword or a condition names."""
    names = named_columns(options) + names_in(condition_of(options.get("where")))
    keys = set(map(key_of, names)) - {""}
    return {header for header in headers if key_of(header) in keys}


def columns_about(table: Table, headers: Sequence[str], options: ReadOptions) -> pl.DataFrame:
    """Load those of the columns that can describe a basket. Its amounts cannot be shared among its items."""
    if not headers:
        return pl.DataFrame()
    head, named = table.head(headers), spoken_for(headers, options)
    kept = [
        header
        for header in headers
        if header in named
        or has_role(header, *OF_BASKETS)
        or not (has_role(header, *AMOUNTS, *OF_ITEMS) or is_numbers(head[header]))
    ]
    return table.load(kept) if kept else pl.DataFrame()


def unused_amounts(headers: Sequence[str], options: ReadOptions) -> str:
    """Return a sentence on the amounts that a row has for its whole basket. Refuse one that was asked for."""
    for keyword in ("utility", "quantity", "price", "cost", "line_cost", "discount", "discount_amount"):
        if (name := options.get(keyword)) and matching_column(headers, str(name)):
            raise InputError(
                f"`{keyword}` names {name!r}, which has one value for all the items of a basket, so their "
                "own amounts are not known. Give each item's value with `prices`."
            )
    amounts = [header for header in headers if has_role(header, *AMOUNTS)]
    return f" Amounts for the whole basket are not used: {listed(amounts)}." if amounts else ""


def is_numbers(column: pl.Series) -> bool:
    text = without_padding(column).drop_nulls()
    return bool(len(text) and matches(text, NUMBER).all())


def without_padding(column: pl.Series) -> pl.Series:
    """Return cells as trimmed text, with null for what only fills a short row."""
    text = trimmed(column)
    return text.set(matches(text, PADDING), None)


def row_numbers(height: int) -> pl.Series:
    return pl.int_range(height, dtype=pl.UInt32, eager=True)
