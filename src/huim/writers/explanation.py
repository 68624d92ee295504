"""An explanation in words and tables."""

import textwrap
from collections.abc import Iterator, Mapping

import polars as pl

from huim.analysis.measures import ONE_ITEM, ONE_ORDER
from huim.writers import display
from huim.writers.table import shown, table
from huim.writers.visible import visible

ROWS = 5
SHARES = (*display.SHARES, "confidence", "conf.")
SHORTER = {"confidence": "conf.", "expected_utility": "expected"}
"""Titles with which the tables fit 80 columns."""


def explanation_text(frames: Mapping[str, pl.DataFrame], width: int | None = None) -> Iterator[str]:
    """Yield runs of lines, which fit `width` if it is given."""
    for paragraph in map(visible, _summary(frames["measures"])):
        yield textwrap.fill(paragraph, width, subsequent_indent="  ") if width else paragraph
    refunded = f"{frames['refunds']['utility'].sum():,} in all"
    yield from _section("Items", frames["items"], frames["items"].height, width)
    yield from _section("Orders that hold it", frames["orders"], ROWS, width)
    yield from _section(f"Refunds that were not netted, {refunded}", frames["refunds"], ROWS, width)
    yield from _section(
        "Best items to add, by the larger itemset's utility", frames["additions"], ROWS, width
    )


def _summary(row: pl.DataFrame) -> Iterator[str]:
    if row.is_empty():
        return
    measures, text = row.row(0, named=True), shown(row, SHARES).row(0, named=True)
    yield text.get("names", text["itemset"])
    if not measures["count"]:
        yield "No basket holds all of these items."
        return
    yield f"Utility   {text['utility']}" + (f" ({text['share']} of the total)" if text["share"] else "")
    yield f"Baskets   {text['count']} ({text['support']} of all), earning {text['utility_per_basket']} each"
    if measures["length"] > 1:
        yield f"Lift      {text['lift']} times as many baskets as chance would give"
        yield f"Bond      {text['bond']} of the baskets with any of the items have them all"
    for warning, applies in (ONE_ORDER, "rests_on_one_order"), (ONE_ITEM, "rests_on_one_item"):
        if measures[applies]:
            yield f"Take care: {warning}."


def _section(title: str, frame: pl.DataFrame, rows: int, width: int | None) -> Iterator[str]:
    if frame.height:
        yield f"\n{title} ({rows:,} of {frame.height:,})" if frame.height > rows else f"\n{title}"
        yield from table([frame.head(rows).rename(SHORTER, strict=False)], SHARES, width)
