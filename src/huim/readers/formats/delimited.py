"""CSV and its relatives. Every column is read as text, since guessing types damages ids and prices."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from huim.errors import InputError, QueryError
from huim.options import ReadOptions
from huim.readers.formats.streams import HEAD, Stream, reading, to_utf8, unzipped
from huim.readers.formats.table import Table, named_columns
from huim.readers.headers import distinct_headers, find_header, header_score

SEPARATORS = ",;\t|"
FIRST_ROWS = 60

# Polars checks only the fields that it is asked for, and a stray quote in another would swallow rows unseen.
EVERY_FIELD = pl.QueryOptFlags(projection_pushdown=False)


class Layout(NamedTuple):
    separator: str
    headers: list[str]
    skipped: int
    """The lines above the first row of data."""
    score: tuple[int, int]


def delimited_table(stream: Stream, options: ReadOptions, separators: str = SEPARATORS) -> Table:
    lines = stream.head.splitlines(keepends=True)
    whole_lines = lines[:-1] if len(stream.head) > HEAD // 2 and len(lines) > 1 else lines
    head = to_utf8(b"".join(whole_lines[:FIRST_ROWS])).decode()
    layout = layout_of(head, options, separators)
    if not layout.headers:
        raise InputError(f"{stream.name} has no table in its first {FIRST_ROWS} lines.")
    # Polars takes neither a bare CR as a line's end nor a quote after a space as a quote.
    is_standard = (
        not re.search(f'\r(?!\n)|{re.escape(layout.separator)} +"', head) and layout.separator != " "
    )
    stored = stream.original or stream.read()

    def text() -> bytes:
        with reading(stream.name):
            return to_utf8(unzipped(stored))

    def load(columns: Sequence[str]) -> pl.DataFrame:
        for recode in (False, True) if is_standard else ():
            try:
                return _scan(text() if recode else stored, layout, columns)
            except (pl.exceptions.PolarsError, OSError):
                continue
        standard = io.StringIO()
        csv.writer(standard).writerows(row for _, row in _records(text(), layout, stream.name))
        return _scan(standard.getvalue().encode(), layout._replace(separator=",", skipped=0), columns)

    def locate(row: int) -> str:
        line, _ = next(islice(_records(text(), layout, stream.name), row, None), (row + 2, None))
        return f"{stream.name}, line {line}"

    return Table(layout.headers, load, locate, stream.name)


def layout_of(head: str, options: ReadOptions, separators: str = SEPARATORS) -> Layout:
    """Find the separator and the header from a file's first lines."""
    if declared := re.match(r'"?sep=(.)"?\1*[\r\n]', head, re.IGNORECASE):
        separators = declared[1]
    separators = _given_separator(options) or separators
    layouts = (_layout(head, separator, named_columns(options)) for separator in separators)
    return max(layouts, key=lambda layout: layout.score)


def _given_separator(options: ReadOptions) -> str | None:
    given = options.get("separator")
    separator = "\t" if given in ("tab", r"\t") else given
    if separator is not None and not (isinstance(separator, str) and re.fullmatch(r"[\t -!#-~]", separator)):
        raise QueryError(f"`separator` must be one ASCII character, or tab, not {given!r}.")
    return separator


def _layout(head: str, separator: str, named: list[str]) -> Layout:
    """Find the header under the assumption of this separator, and score the assumption."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    numbered = [(row, reader.line_num) for row in reader]
    rows = [[] if row and row[0].lower().startswith("sep=") else row for row, _ in numbered]
    widths = [len(row) for row in rows if any(row)]
    index = find_header(rows, named)
    if index is None:
        first = next((number for number, row in enumerate(rows) if any(row)), 0)
        cells, skipped = [""] * max(widths, key=widths.count, default=0), first
    else:
        cells, skipped = numbered[index]
    regular = widths.count(len(cells)) if len(cells) > 1 else 0
    return Layout(
        separator, distinct_headers(cells), skipped, (regular and header_score(cells, named), regular)
    )


def _scan(content: Path | bytes, layout: Layout, columns: Sequence[str]) -> pl.DataFrame:
    rows = pl.scan_csv(
        content,
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.skipped,
        schema=dict.fromkeys(layout.headers, pl.String),
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )
    return rows.select(pl.selectors.by_name(columns)).collect(engine="streaming", optimizations=EVERY_FIELD)


def _records(text: bytes, layout: Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its line number. Loose quotes are forgiven, but shifted fields are not."""
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    lines = islice(io.StringIO(text.decode(), newline=""), layout.skipped, None)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    width, line, padding = len(layout.headers), layout.skipped + 1, None
    try:
        for row in reader:
            if any(row):
                # Blank fields past the last column are harmless only if the first row has them too.
                padding = max(len(row), width) if padding is None else padding
                if len(row) > padding or "".join(row[width:]).strip():
                    raise csv.Error(f"it has {len(row)} fields, but the header has {width}")
            yield line, row[:width]
            line = layout.skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: {error}. A value with {layout.separator!r} in it must be in double "
            "quotes, and a quote that opens a value must close at its end."
        ) from None
