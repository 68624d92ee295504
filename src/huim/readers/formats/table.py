"""What every kind of table is turned into before its columns are given a meaning."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from huim.options import ReadOptions, as_list

COLUMN_KEYWORDS = [
    keyword
    for keyword, kind in ReadOptions.__annotations__.items()
    if kind.__metadata__[0].metavar == "COLUMN"
]


def row_of_frame(row: int) -> str:
    return f"Row {row} (counting from 0)"


class Part(NamedTuple):
    """One of the files or sheets that were put one under another."""

    name: str
    height: int


class Table(NamedTuple):
    headers: list[str]
    load: Callable[[Sequence[str]], pl.DataFrame]
    """Reads these columns. Those of a text file stay text."""
    locate: Callable[[int], str] = row_of_frame
    """Says where a row is, for a message."""
    name: str | None = None
    """The file's name. A data frame has none."""
    is_typed: bool = False
    """Whether its columns were given their types on purpose, as in Parquet, so that ids keep theirs."""
    parts: Callable[[], list[Part]] = list
    """Lists the files or sheets that the rows came from, in order. One file or sheet has no parts."""
    notes: Callable[[], list[str]] = list
    """Lists what the user should know about how the source was read. It is complete after `load`."""
    keywords: Mapping[str, Any] = {}
    """What was decided about the source, as the keywords that would decide it the same way."""


def table_of(
    frame: pl.DataFrame, locate: Callable[[int], str] = row_of_frame, name: str | None = None
) -> Table:
    return Table(frame.columns, lambda columns: frame[list(columns)], locate, name)


def named_columns(options: ReadOptions, keywords: Sequence[str] = COLUMN_KEYWORDS) -> list[str]:
    """Return the headers that the user gave for these keywords."""
    values = [value for keyword, value in options.items() if keyword in keywords and value is not None]
    return [str(name) for value in values for name in as_list(value)]


def side_options(options: ReadOptions) -> ReadOptions:
    """Return the options that also hold for a table of products, prices or thresholds."""
    return {"encoding": options.get("encoding")}
