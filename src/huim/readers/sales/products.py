"""The table of products that is joined to the sales, for names, costs and categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.sources import open_table
from huim.readers.formats.table import side_options
from huim.readers.headers import candidates, key_of, keys_of, listed
from huim.values.distinct import per_distinct
from huim.values.labels import label_text


@dataclass(frozen=True)
class Products:
    column: str
    """The column of the sales that is looked up."""
    labels: pl.Series
    details: pl.DataFrame

    def rows_for(self, sales: pl.DataFrame) -> pl.Series:
        """Return each line's row among the products, or null."""
        rows = pl.int_range(len(self.labels), dtype=pl.UInt32, eager=True)
        return per_distinct(
            sales[self.column],
            lambda values: label_text(values).replace_strict(self.labels, rows, default=None),
        )

    def join(self, sales: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        rows = self.rows_for(sales)
        return sales.with_columns(
            self.details[name].gather(rows) for name in self.details.columns if name in columns
        )


def read_products(source: Any, headers: Sequence[str], options: ReadOptions) -> Products:
    table = open_table(source, side_options(options))
    column, key = _key(headers, table.headers, str(options.get("item") or ""))
    rows = table.load(table.headers)
    rows = rows.with_columns(label_text(rows[key])).drop_nulls(key).unique(maintain_order=True)
    if len(repeated := rows[key].filter(rows[key].is_duplicated())):
        raise InputError(f"`products` lists {key} {repeated[0]!r} more than once, with different details.")
    if rows.is_empty():
        raise InputError("`products` has no rows.")
    # What the sales say of a line, such as its price, is newer than what the products do.
    details = rows.drop(pl.selectors.by_name(key))
    details.columns = [f"{name} (products)" if name in headers else name for name in details.columns]
    return Products(column, rows[key], details)


def _key(headers: Sequence[str], theirs: Sequence[str], item: str) -> tuple[str, str]:
    """Return the columns to join on: an item column that both have, or else each one's best."""

    def items_of(names: Sequence[str]) -> list[str]:
        keys = keys_of(names)
        named = [name for name in names if item and key_of(name) == key_of(item)]
        return named + [h for role in ("code", "name") for group in candidates(keys, role) for h in group]

    ours = items_of(headers)
    for column in ours:
        for key in theirs:
            if key_of(key) == key_of(column):
                return column, key
    keys = [name for name in theirs if key_of(name) in ("id", "code")] + items_of(theirs)
    if not ours or not keys:
        raise InputError(f"`products` has no column to join on the item. Its columns are {listed(theirs)}.")
    return ours[0], keys[0]
