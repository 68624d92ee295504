"""A comparison as people read it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from huim.analysis.comparison.differences import Differences
from huim.analysis.comparison.groups import BLANK, Grouping
from huim.data.columns import coded, lists
from huim.support.arrays import Ints
from huim.writers import money

SHARES = ("rate", "rest_rate", "rest")
BARS, MOST_BARS = "▁▂▃▄▅▆▇█", 12
WHOLE_FROM = 100
"""Changes are estimates, so a table whose largest is this much or more has no cents."""

MEANINGS = {
    "together": "the items' sales apart do not explain it",
    "items": "the items sell more, or less, also apart",
    "new": "an item was not sold at first",
    "vanished": "an item was no longer sold",
    "temporary": "an item was sold only for a time",
    "only here": "an item is sold in no other group",
    "absent": "an item is not sold in this group",
}


def one_sided(differences: Differences) -> Differences:
    """Where two groups have a row each for one difference, keep the later group's, or else the rise."""
    frame, groups = differences.frame, differences.grouping
    if len(groups) > 2:
        return differences
    is_preferred = pl.col("group").eq_missing(groups.names[1]) if groups.is_sequence else pl.col("ratio") > 1
    rows = frame.filter(is_preferred | (pl.len().over("itemset") == 1))
    if len(rows) < len(frame):  # The two sides make unlike amounts, so the order was not that of one side.
        rows = rows.sort(pl.col("utility_change").abs(), descending=True, maintain_order=True)
    return replace(differences, frame=rows, total_rows=differences.differing)


def summary(differences: Differences, narrow: bool) -> pl.DataFrame:
    """Return the most telling columns of every row. A `narrow` table fits 80 columns."""
    frame, groups, catalogue = differences.frame, differences.grouping, differences.transactions.catalogue
    starts, items = coded(frame["itemset"], catalogue)
    captions = pl.element().replace_strict(
        np.arange(len(catalogue)), catalogue.captions, return_dtype=pl.String
    )
    changes = frame["utility_change"]
    are_large = (changes.abs() >= WHOLE_FROM).any()
    columns = {
        groups.by if groups.is_period else "group": frame["group"].cast(pl.String).fill_null(BLANK),
        differences.noun: lists(starts, items).list.eval(captions),
        "baskets": frame["count"],
        "rate": frame["rate"],
        "rest": frame["rest_rate"],
        "change": changes.round().cast(pl.Int64) if are_large else money.rounded(changes, catalogue),
        "why": frame["status"].fill_null(frame["cause"]),
    }
    if groups.is_period and groups.is_on_axis.sum() > 2:
        columns["trend"] = _sparklines(differences)
        if narrow:
            del columns["baskets"]
    if columns["why"].is_null().all():
        del columns["why"]
    return pl.DataFrame(columns)


def legend(table: pl.DataFrame, differences: Differences) -> Iterator[str]:
    """Say what the columns of a summary mean."""
    if table.is_empty():
        return
    kind = differences.transactions.utility_kind
    yield (
        "Rate is the share of the group's baskets, and rest that of all the others. "
        f"Change is the difference that it makes in {kind}, allowing for basket size."
    )
    if "why" in table.columns:
        meanings = (f"{word} = {text}" for word, text in MEANINGS.items() if word in table["why"])
        yield f"Why: {'; '.join(meanings)}."
    if "trend" in table.columns:
        captions = differences.grouping.captions.filter(differences.grouping.is_on_axis)
        yield f"Trend is the rate by {differences.by}, from {captions[0]} to {captions[-1]}."


def _sparklines(differences: Differences) -> pl.Series:
    groups, rates = differences.grouping, differences.rates
    counts = rates["count"].to_numpy().reshape(-1, len(groups))
    lines = pl.Series("line", [_sparkline(groups, own) for own in counts], pl.String)
    of_itemsets = rates.gather_every(len(groups)).select("itemset", lines)
    return differences.frame.join(of_itemsets, "itemset", "left", maintain_order="left")["line"]


def _sparkline(groups: Grouping, counts: Ints) -> str:
    """Draw the rates from zero up. Among many periods, neighbours share a bar."""
    counts, sizes = counts[groups.is_on_axis], groups.sizes[groups.is_on_axis]
    bars = np.arange(len(sizes)) * min(len(sizes), MOST_BARS) // len(sizes)
    baskets = np.bincount(bars, sizes)
    # The chance rate of a handful of baskets, as in the night's hours, must not flatten the other bars.
    rates = np.bincount(bars, counts) / np.maximum(baskets, baskets.mean() / 20)
    return "".join(BARS[round(rate / (rates.max() or 1) * (len(BARS) - 1))] for rate in rates.tolist())
