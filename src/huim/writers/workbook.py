"""Frames as an Excel workbook, in which text is never a formula and no digit is lost."""

import io
import math
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
import xlsxwriter

from huim.errors import OutputError
from huim.writers.cells import as_listing

MAX_ROWS, MAX_CHARACTERS, MAX_DIGITS = 1_048_575, 32_767, 15
WIDEST_COLUMN = 80


def workbook(
    frames: Iterable[pl.DataFrame], percent: Collection[str] = (), about: Sequence[str] = ()
) -> bytes:
    """Return a workbook with the rows on one sheet, and any lines `about` them on another."""
    frame = _cells(frames)
    content = io.BytesIO()
    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            _add_sheet(book, "Results", frame, percent).autofilter(0, 0, frame.height, frame.width - 1)
            if about:
                lines = pl.Series("About these results", about).str.slice(0, MAX_CHARACTERS)
                _add_sheet(book, "About", lines.to_frame(), ())
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.fh.close()
    return content.getvalue()


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise OutputError(
            f"An Excel sheet holds {MAX_ROWS:,} rows, and there are more. "
            "Write a .csv or .parquet file, or ask for fewer with `top_k`."
        )


def _cells(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Gather the rows, with text for whatever is no number or truth value. Refuse what Excel would cut."""
    gathered, rows = [], 0
    for frame in frames:
        check_rows(rows := rows + frame.height)
        gathered.append(frame)
    frame = pl.concat(gathered)
    frame = frame.with_columns(
        as_listing(pl.col(name)) for name, kind in frame.schema.items() if kind == pl.List
    )
    frame = frame.cast({~(pl.selectors.numeric() | pl.selectors.boolean()): pl.String})
    for column in frame.select(pl.selectors.string()):
        # Excel counts in UTF-16, where a character beyond the basic plane is two.
        if (column.str.len_chars() + column.str.count_matches(r"[^\x00-\uffff]") > MAX_CHARACTERS).any():
            raise OutputError(
                f"An Excel cell holds {MAX_CHARACTERS:,} characters, and one in the column {column.name} has "
                "more. Write a .csv or .parquet file, or ask for shorter itemsets with `max_length`."
            )
    return frame


def _add_sheet(book: Any, title: str, frame: pl.DataFrame, percent: Collection[str]) -> Any:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for place, column in enumerate(frame):
        style = book.add_format({"num_format": _number_format(column.dtype, column.name in percent)})
        sheet.set_column(place, place, _width(column), style)
        sheet.write_string(0, place, column.name, bold)
    for row, values in enumerate(frame.iter_rows(), start=1):
        for place, value in enumerate(values):
            _write(sheet, row, place, value)
    return sheet


def _write(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, str):
        if value.startswith("<r>"):  # XlsxWriter would take this for its own XML, and not escape it.
            sheet.write_rich_string(row, column, value[0], value[1], value[2:])
        else:
            sheet.write_string(row, column, value)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float):
        if not math.isnan(value):
            sheet.write_number(row, column, max(-1e307, min(value, 1e307)))
    elif value is not None:
        if Decimal(f"{float(value):.{MAX_DIGITS}g}") == value:
            sheet.write_number(row, column, float(value))
        else:
            sheet.write_string(row, column, f"{Decimal(value):f}")


def _number_format(kind: pl.DataType, is_share: bool) -> str:
    if is_share:
        return "0.00%"
    if kind.is_numeric():
        places = kind.scale if isinstance(kind, pl.Decimal) else 2 * kind.is_float()
        return f"#,##0.{'0' * places}".rstrip(".")
    return "General" if kind == pl.Boolean else "@"


def _width(column: pl.Series) -> int:
    longest = (
        12
        if column.dtype.is_float()
        else max(column.head(1000).cast(pl.String).str.len_chars().fill_null(0), default=0)
    )
    return min(max(longest * 4 // 3, len(column.name)) + 4, WIDEST_COLUMN)
