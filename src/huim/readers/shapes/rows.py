"""A basket a row, with an item in each cell. The rows differ in length, or are padded to one."""

import re
from collections import Counter, defaultdict
from itertools import groupby, takewhile
from typing import Any, NamedTuple

import polars as pl

from huim.readers.formats.cells import stacked
from huim.readers.formats.nested import names_items
from huim.readers.formats.patterns import FIGURES, is_order_id, looks_like_lines
from huim.readers.formats.table import SAMPLE, Table
from huim.readers.headers import distinct_headers, has_role, header_score
from huim.readers.shapes.lists import QUANTITIES, SEPARATORS, separator_in, with_quantities
from huim.readers.shapes.unfolded import OF_BASKETS, PADDING, Unfolded, without_padding
from huim.support.wording import listed
from huim.values.distinct import per_distinct

Row = list[str]

_WHOLE = re.compile(r"[0-9]+(?:\.0)?")
_PADDING = re.compile(rf"(?i){PADDING}|unnamed: [0-9]+")


class Layout(NamedTuple):
    first: int
    """The row of the first basket."""
    header: Row
    leading: int
    """How many columns, such as an id and a date, come before the items."""
    separator: str | None
    """What separates the items, if each row is one cell."""


def basket_rows(table: Table, is_sure: bool) -> Unfolded | None:
    read = table.cells or (lambda most: _cells_of(table, most))
    layout = _layout(_tidied(read(SAMPLE).to_list()), table.cells is None, is_sure)
    if layout is None:
        return None
    cells = read(None)[layout.first :]
    names = distinct_headers([*layout.header, *[""] * layout.leading][: layout.leading])
    about = pl.DataFrame({name: cells.list.get(at, null_on_oob=True) for at, name in enumerate(names)})
    cells = (
        cells.list.first().str.split(layout.separator)
        if layout.separator
        else cells.list.slice(layout.leading)
    )
    lines = cells.to_frame("item").with_row_index("row").explode("item", empty_as_null=True)
    lines = lines.with_columns(per_distinct(lines["item"], _items)).drop_nulls()
    rows = lines.drop_in_place("row")
    given: dict[str, Any] = {"item": "item"}
    if (
        names
        and not any(has_role(name, "order") for name in names)
        and about[names[0]].drop_nulls().is_unique().all()
    ):
        given["order"] = names[0]
    note = "Each row is a basket of items" + f", after {listed(names)}" * bool(names) + "."
    if any(layout.header):
        note += f" The row of {listed(filter(None, layout.header), 3)} is their header."
    if (counts := with_quantities(lines["item"])) is not None:
        lines, given["quantity"], note = counts, "quantity", note + QUANTITIES
    elif table.is_typed and lines["item"].str.contains("^(?:0|[1-9][0-9]{0,17})$").all():
        lines = lines.cast(pl.Int64)

    def locate(row: int) -> str:
        return f"{table.name or 'The data'}, basket {row + 1}"

    return Unfolded("baskets", note, lines, rows, rows.unique(maintain_order=True), about, given, locate)


def _items(cells: pl.Series) -> pl.Series:
    text = without_padding(cells).str.replace(r"^([0-9]+)\.0$", "$1")
    return text.set(text.str.contains("^Unnamed: [0-9]+$").fill_null(False), None)


def _cells_of(table: Table, most: int | None) -> pl.Series:
    """Return the rows of a frame, under its headers: pandas may have taken the first basket for those."""
    frame = table.head(table.headers) if most else table.load(table.headers)
    columns = [
        stacked([pl.Series([column.name]), column.cast(pl.String)]).rename(column.name) for column in frame
    ]
    return pl.DataFrame(columns).select(pl.concat_list(pl.all())).to_series()


def _tidied(rows: list[list[str | None]]) -> list[Row]:
    """Trim the cells, and take the padding off the end of each row."""
    tidy = []
    for row in rows:
        cells = ["" if _PADDING.fullmatch(cell := (c or "").strip()) else cell for c in row]
        cells = [cell.removesuffix(".0") if _WHOLE.fullmatch(cell) else cell for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        tidy.append(cells)
    return tidy


def _layout(rows: list[Row], has_headers: bool, is_sure: bool) -> Layout | None:
    first = _after_titles(rows)
    if first == len(rows):
        return None
    separator = None
    if all(len(row) <= 1 for row in rows[first:]):
        separator = separator_in([row[0] for row in rows[first:] if row], (*SEPARATORS, " "))
        rows = [
            [part.strip() for part in row[0].split(separator)] if row and separator else row for row in rows
        ]
    top, below = rows[first], [row for row in rows[first + 1 :] if row]
    header = top if _is_header(top, below, has_headers) else []
    baskets = below if header else [top, *below]
    leading = 0 if separator else _leading(header, baskets)
    items = [row[leading:] for row in baskets]
    is_described = len({cell for cell in header[leading:] if header_score([cell], [])}) > 1
    if not is_sure and (
        is_described or not _shows_baskets(items, header, [row[:leading] for row in baskets])
    ):
        return None
    return Layout(first + bool(header), header, leading, separator)


def _after_titles(rows: list[Row]) -> int:
    """Pass over comments, and over a title: a few words above an empty row, that are no basket's items."""
    first = sum(1 for _ in takewhile(lambda row: not row or row[0].startswith("# "), rows))
    title = list(takewhile(bool, rows[first : first + 4]))
    rest = rows[first + len(title) :]
    blocks = [list(block) for is_filled, block in groupby(rest, bool) if is_filled]
    if rest and not rest[0] and blocks and len(blocks[0]) > 2 * len(title) + 1:
        items = {cell for row in rest for cell in row}
        if not items & {cell for row in title for cell in row}:
            return rows.index(blocks[0][0], first + len(title))
    return first


def _is_header(top: Row, below: list[Row], has_headers: bool) -> bool:
    """Whether the first row names the columns. A frame's headers do, unless they are among its items."""
    counts = Counter(cell.casefold() for row in below for cell in row if cell)
    cells = [cell.casefold() for cell in top if cell]
    is_widest = len(top) >= max(map(len, below), default=0)
    positions = [str(number) for number in range(len(cells) + 1)]
    if is_widest and (cells == positions[:-1] or (has_headers and cells == positions[1:])):
        return has_headers or len(cells) > 2
    recurring = sum(cell in counts for cell in cells)
    if has_headers or recurring:
        return has_headers and 2 * recurring < len(cells)
    if all(has_role(cell, *OF_BASKETS) or names_items(cell) for cell in cells[:1] + cells[-1:]):
        return True
    for pattern, times in Counter(map(_pattern, cells)).most_common(1):
        if times >= max(2, len(cells) - 3):  # as in `V1, V2, V3`
            return pattern not in map(_pattern, counts)
    # Otherwise it takes a row of words that no basket has, among baskets that keep having the same.
    unseen = (list(counts.values()).count(1) + 1) / (counts.total() + 1)
    return is_widest and bool(unseen ** len(cells) < 0.01)


def _pattern(cell: str) -> str:
    return re.sub("[0-9]+", "0", cell)


def _leading(header: Row, rows: list[Row]) -> int:
    """Count the columns before the items: ids and dates, by their headers or because they are no items."""

    def is_leading(place: int) -> bool:
        if place < len(header) - 1 and has_role(header[place], *OF_BASKETS):
            return True
        column = [row[place] for row in rows if len(row) > place]
        later = {cell for row in rows for cell in row[place + 1 :]}
        if len(column) < max(2, len(rows)) or not later or not all("0" in _pattern(cell) for cell in column):
            return False
        steps = {int(cell) - number if cell.isdecimal() else cell for number, cell in enumerate(column)}
        if len(rows) > 3 and len(steps) == 1 and column[0].isdecimal():  # It counts the rows.
            return True
        patterns = set(map(_pattern, column))
        return not later & set(column) and len(patterns) <= 2 and not patterns & set(map(_pattern, later))

    return sum(1 for _ in takewhile(is_leading, range(3)))


def _shows_baskets(rows: list[Row], header: Row, leading: list[Row]) -> bool:
    """An item can be in any column. The columns of lines each have values of their own, and of one kind."""
    cells = [cell for row in rows for cell in row if cell]
    lengths = Counter(map(len, rows))
    has_gaps = 10 * sum("" in row for row in rows) > len(rows)
    has_orders = any(has_role(cell, "order") for cell in header[: len(leading[0])]) if rows else False
    repeats_orders = has_orders and 10 * len(set(map(tuple, leading))) < 9 * len(leading)
    if max(lengths, default=0) < 2 or has_gaps or repeats_orders or looks_like_lines(rows):
        return False
    places: dict[str, set[int]] = defaultdict(set)
    for row in rows:
        for place, cell in enumerate(row):
            places[cell].add(place)
    is_shared = 5 * sum(len(places[cell]) > 1 for cell in cells) >= len(cells)
    figures = [cell for cell in cells if FIGURES.fullmatch(cell)]
    if 2 * len(figures) < len(cells):
        is_ragged = len(lengths) >= 3 and min(lengths) <= 2 and not any(map(str.isalpha, header))
        return is_ragged or (is_shared and any(len(places[row[0]]) > 1 for row in rows if row))
    # Ids and quantities share values by chance, so numbers have to show more.
    has_repeats = 5 * sum(len(set(row)) < len(row) for row in rows) > len(rows)
    has_words = 20 * sum("0" not in _pattern(cell) for cell in cells) > len(cells)
    if has_repeats or has_words or not all(map(_WHOLE.fullmatch, figures)):
        return False
    is_grouped = min(lengths) > 1 and is_order_id([row[0] for row in rows if row])
    return len(lengths) >= 3 + is_grouped or (len(lengths) == 2 and is_shared and not is_grouped)
