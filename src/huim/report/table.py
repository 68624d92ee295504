"""The page's table, and the same rows as they are downloaded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from huim.data.groups import PERIODS
from huim.report.names import Name
from huim.report.wording import period_name, plural
from huim.writers.cells import as_csv_text, as_listing, is_text

MOST_ROWS = 1_000


class Column(NamedTuple):
    title: str
    meaning: str
    values: pl.Series
    """What the rows are sorted by, and what is downloaded."""
    write: Callable[[Any], str]
    """From a value to what is shown."""

    @property
    def places(self) -> list[int]:
        """Each row's place in ascending order, or 0 where it has no value."""
        return self.values.rank("dense").fill_null(0).to_list()


class Mark(NamedTuple):
    """A few words beside a row, which warn unless they are `calm`."""

    label: str
    meaning: str
    calm: bool = False
    item: str = ""
    """The name of the item that it is about, if that is one of several."""

    @property
    def text(self) -> str:
        return f"{self.label}: {self.item}" if self.item else self.label


class Offer(NamedTuple):
    name: str
    reason: str


class Row(NamedTuple):
    codes: Sequence[int]
    marks: Sequence[Mark] = ()
    group: str = ""
    offers: Sequence[Offer] = ()


@dataclass(frozen=True)
class Table:
    noun: str
    """What a row is."""
    rows: Sequence[Row]
    columns: Sequence[Column]
    names: dict[int, Name]
    by: str | None = None
    """What makes the rows' groups: a column, a period, or "source"."""
    download: pl.DataFrame | None = None
    """The lines to download, each with its `row`, where they are not simply the rows."""

    @property
    def title(self) -> str:
        return f"Look up {'an' if self.noun[0] in 'aeiou' else 'a'} {self.noun}"

    @property
    def nouns(self) -> str:
        return plural(self.noun)

    @property
    def marks(self) -> list[Mark]:
        return list(dict.fromkeys(mark._replace(item="") for row in self.rows for mark in row.marks))

    def group_name(self, group: str) -> str:
        """Put the header before a value that would not speak for itself, such as a store's number."""
        if self.by in ("source", *PERIODS):
            name = period_name(self.by, group)
            if self.by in ("source", "year") or not name.isdecimal():  # A column "week" may hold numbers.
                return name
        return f"{self.by}: {group}" if self.by else ""

    def lines(self) -> tuple[list[str], list[list[list[str]]]]:
        """Return the download's header and each row's lines, with no cell that a spreadsheet would run."""
        frame = self._as_frame() if self.download is None else self.download
        cells = pl.DataFrame([_cells(column) for column in frame.drop("row")])
        lines: list[list[list[str]]] = [[] for _ in self.rows]
        for row, line in zip(frame["row"], cells.rows(), strict=True):
            lines[row].append(list(line))
        return _cells(pl.Series(cells.columns)).to_list(), lines

    def _as_frame(self) -> pl.DataFrame:
        def listings(field: str) -> pl.Series:
            lists = [[getattr(self.names[code], field) for code in row.codes] for row in self.rows]
            return pl.select(as_listing(pl.lit(pl.Series(lists, dtype=pl.List(pl.String))))).to_series()

        numbers = pl.int_range(len(self.rows), eager=True)
        columns = {"row": numbers, "Rank": numbers + 1}
        if self.by:
            columns["Group"] = pl.Series([row.group for row in self.rows], dtype=pl.String)
        columns["Items"] = listings("caption")
        columns |= {column.title: column.values for column in self.columns}
        if self.marks:
            columns["Notes"] = pl.Series([", ".join(mark.text for mark in row.marks) for row in self.rows])
        if any(name.label != name.caption for name in self.names.values()):
            columns["Item codes"] = listings("label")
        return pl.DataFrame(columns)


def _cells(column: pl.Series) -> pl.Series:
    values = pl.first()
    if is_text(column.dtype):
        values = as_csv_text(values)
    elif column.dtype.is_float():
        values = pl.when(values.is_finite()).then(values.round(6))
    return column.to_frame().select(values.cast(pl.String).fill_null("")).to_series().alias(column.name)
