"""Finding a table's shape, and reading it in that shape."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import polars as pl

from huim.data.attributes import Attributes
from huim.data.transactions import Transactions
from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.frames import polars_errors
from huim.readers.formats.table import Part, Table, holds_sales, named_columns, table_of
from huim.readers.headers import distinct_headers, has_role
from huim.readers.sales.baskets import read_sales
from huim.readers.shapes.lists import lists_in_cells
from huim.readers.shapes.matrices import matrix
from huim.readers.shapes.numbered import numbered_columns
from huim.readers.shapes.rows import basket_rows
from huim.readers.shapes.unfolded import AMOUNTS, Unfolded
from huim.support.wording import counted
from huim.values.headers import matching_column
from huim.values.labels import label_text

HINT = ' If each row is a basket, give `shape="baskets"`, and if each column is an item, `shape="matrix"`.'


def read_table(table: Table, options: ReadOptions) -> Transactions:
    with polars_errors(table.name or "The data frame"):
        unfolded = unfold(table, options)
    if unfolded:
        return read_unfolded(unfolded, options, table)
    try:
        return read_sales(table, options)
    except InputError as error:
        is_lines = options.get("item") or any(has_role(h, "code", "name", *AMOUNTS) for h in table.headers)
        if is_lines or options.get("shape"):
            raise
        raise InputError(f"{error}{HINT}") from None


def unfold(table: Table, options: ReadOptions) -> Unfolded | None:
    """Return the lines of a table, unless it is a table of lines already."""
    shape = options.get("shape")
    if shape == "lines" or not (table.headers or table.lists):
        return None
    if shape == "matrix":
        return matrix(table, options, is_sure=True)
    is_sure = shape == "baskets"
    as_lists = partial(lists_in_cells, table, options, is_sure)
    if table.lists or any(
        matching_column(table.headers, n) for n in named_columns(options, ["item", "name"])
    ):
        return as_lists()
    has_items = any(has_role(header, "code", "name") for header in table.headers)
    # In a matrix, an item may happen to be called `Product`.
    may_be_matrix = not is_sure and not holds_sales(table.headers, options)
    return (
        (matrix(table, options, is_sure=False) if may_be_matrix else None)
        or numbered_columns(table, options)
        or (basket_rows(table, is_sure=False) if not has_items or _runs_on(table) else None)
        or as_lists()
        or (basket_rows(table, is_sure=True) if is_sure else None)
    )


def _runs_on(table: Table) -> bool:
    """Whether rows go on past a last header such as `Items`, or there is no other header."""
    if not table.cells or len(table.headers) > 3 or not has_role(table.headers[-1], "name"):
        return False
    return len(table.headers) == 1 or bool((table.cells(100).list.len() > len(table.headers)).any())


def read_unfolded(unfolded: Unfolded, options: ReadOptions, source: Table | None = None) -> Transactions:
    """Read the lines of a shape as sales. Where no column tells its baskets apart, their rows' numbers do."""
    rows, lines, given = unfolded.rows, unfolded.lines, dict(unfolded.given)
    about = unfolded.about
    names = distinct_headers([*lines.columns, *about.columns, "row"])
    about = about.rename(dict(zip(about.columns, names[lines.width :], strict=False)))
    columns = [*lines, *(column.gather(rows) for column in about)]
    if not (options.get("order") or "order" in given or any(has_role(c, "order") for c in about.columns)):
        given["order"] = names[-1]
        columns.append((rows.cast(pl.Int64) + 1).rename(names[-1]))
    given = {keyword: column for keyword, column in given.items() if options.get(keyword) is None}
    source = source or table_of(lines)._replace(is_typed=True)

    def parts() -> list[Part]:
        ends = np.searchsorted(rows.to_numpy(), np.cumsum([part.height for part in source.parts()]))
        return [Part(p.name, int(n)) for p, n in zip(source.parts(), np.diff(ends, prepend=0), strict=True)]

    table = table_of(pl.DataFrame(columns), lambda line: unfolded.locate(rows[line]), source.name)._replace(
        is_typed=source.is_typed,
        parts=list if given.get("order") == names[-1] else parts,
        notes=lambda: [*source.notes(), unfolded.note],
        keywords={**source.keywords, "shape": unfolded.shape},
    )
    data = read_sales(table, cast(ReadOptions, {**options, **given}))
    data = _with_empty_baskets(data, unfolded, about, given.get("order") == names[-1])
    if data.reading is None:
        return data
    # What follows from the shape is not saved: next week's table may need another column for it.
    keywords = {
        k: v for k, v in data.reading.keywords.items() if k not in given and (k, v) != ("quantity", "")
    }
    return replace(data, reading=replace(data.reading, keywords=keywords))


def _with_empty_baskets(
    data: Transactions, unfolded: Unfolded, about: pl.DataFrame, by_row: bool
) -> Transactions:
    """Put back the baskets that had no line, since they count towards support."""
    is_filled = unfolded.baskets.is_in(unfolded.rows.implode())
    if is_filled.all() or data.orders is None or not data.reading:
        return data
    order = data.reading.columns.get("order", "")
    is_plain = not data.attributes.table.frame.width and not data.filters and len(data) == is_filled.sum()
    if not is_plain or not (by_row or order in about) or (data.returns is not None and len(data.returns)):
        note = f"Left out {counted(len(is_filled) - int(is_filled.sum()), 'basket')} with no items."
        return replace(data, notes=(*data.notes, note))
    ids = unfolded.baskets + 1 if by_row else label_text(about[order].gather(unfolded.baskets))
    starts = data.baskets.starts[np.concatenate([[0], is_filled.cum_sum().to_numpy()]).astype(np.int64)]
    return replace(
        data,
        baskets=data.baskets._replace(starts=starts),
        attributes=Attributes.none(len(ids)),
        orders=ids.cast(data.orders.dtype, strict=False).rename(data.orders.name),
    )
