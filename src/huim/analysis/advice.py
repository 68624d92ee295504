"""The pointer to `bundles`, for when the best earners would mislead."""

from dataclasses import replace

import polars as pl

from huim.analysis.bundles.record import BundleFindings
from huim.analysis.measures import MARKS, measures
from huim.data.findings import Findings

ROWS = 100
"""Advice is about this many of the best rows."""
FEWEST_BASKETS = 10
"""With fewer, every answer rests on a few items and orders."""
MISLEADING = 0.1
"""The share of marked rows from which there is advice."""


def advice(itemsets: Findings, measured: pl.DataFrame | None = None) -> list[str]:
    """Return one note if many of the best rows are no bundles. `measured` saves measuring them again."""
    if len(itemsets.transactions) < FEWEST_BASKETS or isinstance(itemsets, BundleFindings) or not itemsets:
        return []
    if measured is None:
        measured = measures(replace(itemsets, found=itemsets.found.head(ROWS)))
    best = measured.head(ROWS).filter(pl.col("length") > 1)
    marked = best.filter(pl.any_horizontal(column for column, _ in MARKS.values()))
    if marked.is_empty() or marked.height < MISLEADING * best.height:
        return []
    rows = min(ROWS, measured.height)
    subject = "The best itemset rests" if rows == 1 else f"{marked.height} of the {rows} best itemsets rest"
    subject += "s" * (marked.height == 1 and rows > 1)
    causes = [
        word if word == "chance" else f"one {word}" for word, (name, _) in MARKS.items() if marked[name].any()
    ]
    return [f"{subject} on {' or '.join(causes)}. For what really sells together, use `huim.bundles`."]
