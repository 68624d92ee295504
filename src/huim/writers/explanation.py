"""An explanation in words and tables."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from huim.analysis.measures import MARKS
from huim.data.columns import coded, named
from huim.writers import display
from huim.writers.money import in_currency
from huim.writers.table import shown, table
from huim.writers.visible import visible

ROWS = 5
SHARES = (*display.SHARES, "confidence", "conf.")
SHORTER = {"confidence": "conf.", "expected_utility": "expected"}
"""Titles with which the tables fit 80 columns."""


def explanation_text(parts: Mapping[str, Any], width: int | None = None) -> Iterator[str]:
    """Yield runs of lines, which fit `width` if it is given. `parts` are the fields of an `Explanation`."""
    frames = {name: frame for name, frame in parts.items() if isinstance(frame, pl.DataFrame)}
    refunded = frames["refunds"].select(pl.col("utility").sum())
    if (catalogue := parts.get("catalogue")) is not None:
        frames = {name: in_currency(frame, catalogue) for name, frame in frames.items()}
        refunded = in_currency(refunded, catalogue)
        if "names" in (row := frames["measures"]).columns:
            captions = named(*coded(row["itemset"], catalogue), display.captioned(catalogue))
            frames["measures"] = row.with_columns(names=captions)
    for paragraph in map(visible, _summary(frames["measures"])):
        yield textwrap.fill(paragraph, width, subsequent_indent="  ") if width else paragraph
    yield from _section("Items", frames["items"], frames["items"].height, width)
    yield from _section("Orders that hold it", frames["orders"], ROWS, width)
    title = f"Refunds that were not netted, {refunded.item():,} in all"
    yield from _section(title, frames["refunds"], ROWS, width)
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
    if text.get("customers"):
        yield f"Customers {text['customers']}"
    if text.get("adjusted_lift"):
        yield (
            f"Expected  {text['expected_count']} baskets by chance: adjusted lift {text['adjusted_lift']}, "
            f"p-value {text['p_value']}"
        )
        yield f"Gain      {text['gain']} beyond chance, from all but the main item"
    if measures["length"] > 1:
        yield f"Lift      {text['lift']}, which does not allow for basket size"
        yield f"Bond      {text['bond']} of the baskets with any of the items have them all"
    for word in display.marks_in(row):
        yield f"Take care: {MARKS[word][1]}."


def _section(title: str, frame: pl.DataFrame, rows: int, width: int | None) -> Iterator[str]:
    if frame.height:
        yield f"\n{title} ({rows:,} of {frame.height:,})" if frame.height > rows else f"\n{title}"
        yield from table([frame.head(rows).rename(SHORTER, strict=False)], SHARES, width)
