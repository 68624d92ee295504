"""Named rows, each with a bar for every measure. A second, grey bar is what the first is compared with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from huim.report.drawing.axis import Axis, around_zero
from huim.report.names import short_names
from huim.report.table import Mark, Table

ENTRIES = 10


class Entry(NamedTuple):
    rank: int | None
    names: Sequence[str]
    marks: Sequence[Mark] = ()
    group: str = ""


class Measure(NamedTuple):
    titles: list[str]
    rows: list[list[tuple[float, str]]]
    """For each entry and title, the value and its text."""
    axis: Axis
    characters: int


class Ranking(NamedTuple):
    entries: Sequence[Entry]
    measures: Sequence[Measure]


def entry(table: Table, row: int) -> Entry:
    """Name a row of the table, with those of its marks that warn."""
    codes, marks, group, _ = table.rows[row]
    warnings = [mark for mark in marks if not mark.calm]
    return Entry(row + 1, short_names(codes, table.names), warnings, table.group_name(group))


def measure(series: Mapping[str, tuple[Iterable[float], Callable[[float], str]]]) -> Measure:
    """Put series on one scale. Each has a title, its values, and how to write them."""
    columns = [[(float(value or 0), write(value)) for value in values] for values, write in series.values()]
    cells = [cell for column in columns for cell in column]
    axis, characters = around_zero(value for value, _ in cells), max(len(text) for _, text in cells)
    return Measure(list(series), [list(row) for row in zip(*columns, strict=True)], axis, characters)
