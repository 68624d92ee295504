"""Excel workbooks."""

import logging
import re
from collections import defaultdict
from typing import NamedTuple

import fastexcel
import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.streams import Stream
from huim.readers.formats.table import Table, named_columns, table_of
from huim.readers.headers import distinct_headers, find_header, has_sales
from huim.support.wording import listed

FIRST_ROWS = 60
ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}  # the others are spelled as `#REF!` is

# Without a handler, its remark on each empty column would be printed.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


class Sheet(NamedTuple):
    name: str
    header_row: int | None
    cells: list[str]
    visible: bool


def workbook_table(stream: Stream, options: ReadOptions) -> Table:
    named = named_columns(options)
    try:
        book = fastexcel.read_excel(stream.read())
        names = _names(book.sheet_names, options.get("sheet"), stream.name)
        sheet = _choose([_look_at(book, name, named) for name in names], named, stream.name)
        skipped = 0 if sheet.header_row is None else None
        rows = book.load_sheet(
            sheet.name, header_row=sheet.header_row, skip_rows=skipped, schema_sample_rows=None
        )
        frame = _with_errors(rows)
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{stream.name} cannot be read as a workbook: {str(error).splitlines()[0]}"
        ) from error
    frame.columns = distinct_headers([*sheet.cells, *[""] * frame.width][: frame.width])
    first = 1 if sheet.header_row is None else sheet.header_row + 2
    return table_of(frame, lambda row: f"{stream.name}, sheet {sheet.name!r}, row {first + row}", stream.name)


def _with_errors(sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    """Return the cells, with each error as Excel shows it. Read as a blank, a broken discount would be 0."""
    cells, failures = sheet.to_arrow_with_errors()
    frame = pl.DataFrame(cells)
    errors: dict[int, dict[int, str]] = defaultdict(dict)
    for failure in failures.errors if failures else ():
        if kind := re.search(r"Error\((\w+)\)", failure.detail):
            row, column = failure.offset_position
            errors[column][row] = ERRORS.get(kind[1], f"#{kind[1].upper()}!")
    for column, texts in errors.items():
        frame.replace_column(
            column, frame.to_series(column).cast(pl.String).scatter(list(texts), list(texts.values()))
        )
    return frame


def _names(names: list[str], wanted: str | int | None, file: str) -> list[str]:
    """Return the sheets to consider: all, or the one that is wanted by name or else by number."""
    if wanted is None:
        return names
    by_name = [name for name in names if name.strip().casefold() == str(wanted).strip().casefold()]
    by_number = [name for number, name in enumerate(names, 1) if str(number) == str(wanted)]
    if not by_name + by_number:
        raise InputError(
            f"{file} has no `sheet` {wanted!r}. Give a number from 1, or one of {listed(names)}."
        )
    return (by_number + by_name if isinstance(wanted, int) else by_name + by_number)[:1]


def _look_at(book: fastexcel.ExcelReader, name: str, named: list[str]) -> Sheet:
    top = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=FIRST_ROWS, dtypes="string")
    rows = [[cell or "" for cell in row] for row in top.to_polars().rows()] if top.width else []
    index = find_header(rows, named)
    return Sheet(name, index, [""] * top.width if index is None else rows[index], top.visible == "visible")


def _choose(sheets: list[Sheet], named: list[str], file: str) -> Sheet:
    """Return the only sheet that could hold sales. Picking one of several would lose the others unseen."""
    filled = [sheet for sheet in sheets if sheet.cells]
    shown = [sheet for sheet in filled if sheet.visible] or filled
    if not shown:
        raise InputError(f"{file} is empty.")
    likely = [sheet for sheet in shown if has_sales(sheet.cells, named)] or shown
    if len(likely) > 1:
        raise InputError(
            f"{file} has several tables: {listed(s.name for s in likely)}. Choose one with `sheet`."
        )
    return likely[0]
