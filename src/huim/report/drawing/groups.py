"""How often each bundle sells in each group: a heat map, and lines over time."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from huim.report.drawing.axis import Axis, ticked
from huim.report.names import shortened
from huim.report.table import Mark
from huim.report.wording import percent
from huim.support.wording import counted

MOST_COLUMNS = 14
LONGEST_HEADING, LONGEST_MIDDLE_TICK = 20, 8  # characters
GAP = "·"
STRONGEST = 3
"""The colours are full at this many times the usual rate, or that part of it."""
FEWEST_EXPECTED, FEWEST_SEEN = 2, 5
"""With fewer baskets than both of these, a bundle's rate in a group is mostly noise."""
QUIET = 0.05
"""A period is quiet if it has less than this share of the mean period's baskets."""
LESS, USUAL, MORE = (242, 196, 148), (243, 244, 241), (88, 178, 165)


class Cell(NamedTuple):
    text: str
    color: str
    differs: bool
    hover: str


class Heat(NamedTuple):
    groups: list[str]
    rows: list[tuple[str, list[Cell]]]
    legend: list[tuple[str, str]]

    @property
    def has_gaps(self) -> bool:
        return any(cell.text == GAP for _, cells in self.rows for cell in cells)


class Point(NamedTuple):
    x: float
    y: float
    differs: bool
    is_partial: bool
    hover: str


class Line(NamedTuple):
    name: str
    marks: Sequence[Mark]
    points: list[Point]
    axis: Axis


class Trends(NamedTuple):
    lines: list[Line]
    ticks: list[tuple[float, str, str]]
    """Each with its place, its text, and the end of the text that stands there."""


def heat(groups: pl.DataFrame, rates: Mapping[str, pl.DataFrame]) -> Heat:
    """`rates` has each bundle's name and its row for every group. Of many groups, keep those that differ."""
    # A difference counts for more the higher its bundle stands, so that the first bundles keep theirs.
    weights = sum(
        (rows["differs"] / 2.0**place for place, rows in enumerate(rates.values())), groups["baskets"] * 0.0
    )
    ranked = groups.with_row_index().sort(weights, "baskets", descending=True, maintain_order=True)
    kept = ranked["index"].head(MOST_COLUMNS).sort()
    captions = groups["caption"].gather(kept).to_list()
    short = shortened(captions, LONGEST_HEADING)
    headings = [
        short[one] + " (part)" * is_part
        for one, is_part in zip(captions, groups["partial"].gather(kept), strict=True)
    ]

    def cells(rows: pl.DataFrame) -> list[Cell]:
        indexes = pl.when(~_is_thin(rows, groups)).then("index")
        values = rows.select(indexes, "differs", "count", "rate")[kept].rows()
        return [
            Cell(_short_figure(index), _color(index), differs, _hover(caption, count, rate))
            for caption, (index, differs, count, rate) in zip(captions, values, strict=True)
        ]

    legend = [
        (_color(STRONGEST), "More often"),
        (_color(1), "As usual"),
        (_color(1 / STRONGEST), "Less often"),
    ]
    return Heat(headings, [(name, cells(rows)) for name, rows in rates.items()], legend)


def trends(
    groups: pl.DataFrame, rates: Mapping[str, pl.DataFrame], marks: Mapping[str, Sequence[Mark]]
) -> Trends:
    """Give each bundle a small plot of its own, so that no lines cross. Undated baskets have no place."""
    is_dated = groups["group"].is_not_null()
    dated = groups.filter(is_dated)
    periods, time = dated["caption"].to_list(), Axis(0, len(dated) - 1)
    is_weak = dated["partial"] | (dated["baskets"] < QUIET * float(dated["baskets"].sum()) / len(dated))

    def line(name: str, rows: pl.DataFrame) -> Line:
        is_known = ~(_is_thin(rows, dated) & is_weak)
        rows = rows.with_columns(dated["partial"]).with_row_index("place").filter(is_known)
        axis = ticked(rows["rate"] * 100, lambda tick, places: f"{tick:.{places}f}%", steps=3)
        points = [
            Point(
                time.at(place),
                round(100 - axis.at(100 * rate), 2),
                differs,
                is_partial,
                _hover(periods[place], count, rate),
            )
            for place, rate, count, differs, is_partial in rows.select(
                "place", "rate", "count", "differs", "partial"
            ).rows()
        ]
        return Line(name, marks[name], points, axis)

    places = {0: "start", len(periods) - 1: "end"}
    if len(periods) > 4 and len(periods[0]) <= LONGEST_MIDDLE_TICK:
        places[(len(periods) - 1) // 2] = "middle"
    return Trends(
        [line(name, rows.filter(is_dated)) for name, rows in rates.items()],
        [(time.at(place), periods[place], anchor) for place, anchor in places.items()],
    )


def _is_thin(rows: pl.DataFrame, groups: pl.DataFrame) -> pl.Series:
    """Mark the groups that say too little about this bundle to be drawn."""
    expected = groups["baskets"] * (float(rows["count"].sum()) / float(groups["baskets"].sum()))
    return (expected < FEWEST_EXPECTED) & (rows["count"] < FEWEST_SEEN) & ~rows["differs"]


def _hover(group: str, count: int, rate: float) -> str:
    return f"{group}: {counted(count, 'basket')} ({percent(rate)})"


def _short_figure(index: float | None) -> str:
    return GAP if index is None else f"{index:.{0 if index >= 9.95 or index < 0.05 else 1}f}"


def _color(index: float | None) -> str:
    if index is None:
        return "none"
    level = math.log(min(max(index, 1 / STRONGEST), STRONGEST), STRONGEST)
    mixed = (
        round(usual + abs(level) * (full - usual))
        for usual, full in zip(USUAL, MORE if level > 0 else LESS, strict=True)
    )
    return f"#{bytes(mixed).hex()}"
