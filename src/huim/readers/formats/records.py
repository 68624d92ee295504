"""Rows that come as Python objects: a database cursor's, tuples and mappings."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.readers.formats.cells import NESTED, column_of
from huim.readers.formats.frames import lazy_table
from huim.readers.formats.nested import tidy_frame
from huim.readers.formats.table import SAMPLE, Table, locator
from huim.readers.headers import distinct_headers


def cursor_table(cursor: Any, name: str | None = None) -> Table:
    """Read the rest of a DB-API cursor."""
    if not cursor.description:
        raise InputError("The query gives no table. It must be a SELECT.")
    rows = cursor.fetchall()
    if rows and isinstance(rows[0], Mapping):
        return records_table(rows)
    return rows_table([column[0] for column in cursor.description], rows, name)


def rows_table(names: Sequence[Any], rows: Sequence[Sequence[Any]], name: str | None = None) -> Table:
    """Return rows that hold a value for each of these columns as a table."""
    headers = distinct_headers([str(header) for header in names])
    if odd := [number for number, row in enumerate(rows) if len(row) != len(headers)]:
        raise InputError(
            f"{locator(name)(odd[0])} has {len(rows[odd[0]])} values for {len(headers)} columns."
        )
    places = {header: place for place, header in enumerate(headers)}

    def load(rows: Sequence[Sequence[Any]], columns: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame({c: column_of(list(map(itemgetter(places[c]), rows))) for c in columns})

    return Table(headers, partial(load, rows), locator(name), name, True, peek=partial(load, rows[:SAMPLE]))


def records_table(records: Sequence[Any]) -> Table:
    """Return mappings of column to value, such as `csv.DictReader` and web APIs give, as a table."""
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("Each row of a table must map the columns' names to their values.")
    if any(isinstance(value, NESTED) for record in records[:SAMPLE] for value in record.values()):
        return lazy_table(tidy_frame(records, "The records").lazy())
    keys = {str(key).strip(): key for key in dict.fromkeys(chain.from_iterable(records))}

    def load(records: Sequence[Any], columns: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame({c: column_of([record.get(keys[c]) for record in records]) for c in columns})

    return Table(list(keys), partial(load, records), is_typed=True, peek=partial(load, records[:SAMPLE]))
