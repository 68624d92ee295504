"""An answer as people see it: in the terminal, at the prompt and in a notebook."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from html import escape
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import polars as pl

from huim.support.wording import counted
from huim.writers.cells import as_listing
from huim.writers.table import shown, table
from huim.writers.visible import visible

if TYPE_CHECKING:
    from huim.results.itemsets import Itemsets

SHARES = ("support", "share", "bond", "top_item_share", "top_basket_share")
ROWS_SHOWN = 10
ITEMS_SHOWN, LONGEST_LISTING = 5, 200


def for_people(frame: pl.DataFrame, every_measure: bool = False) -> pl.DataFrame:
    """Keep the most telling of a result's columns and measures, with names where there are any."""
    first = [pl.col("utility"), pl.col("count").alias("baskets")]
    items = pl.col("names" if "names" in frame.columns else "itemset").alias("items")
    if "lift" not in frame.columns:
        return frame.select(*first, "support", items)
    several = pl.col("length") > 1  # Alone, an item's lift and bond are 1, which tells nothing.
    marks = [pl.when(f"rests_on_one_{what}").then(pl.lit(what)) for what in ("order", "item")]
    is_marked = frame["rests_on_one_order"].any() or frame["rests_on_one_item"].any()
    others = ["support", "share", "top_item_share", "top_basket_share", "item_utilities"]
    return frame.select(
        *first,
        pl.col("utility_per_basket").alias("per basket"),
        pl.when(several).then("lift"),
        pl.when(several).then("bond"),
        *others * every_measure,
        *[pl.concat_str(marks, separator=",", ignore_nulls=True).alias("rests on")] * is_marked,
        items,
    )


def shortened(frame: pl.DataFrame) -> pl.DataFrame:
    """End each long list of items with how many more it has."""
    items = pl.col("items")
    more = items.list.len().cast(pl.Int64) - ITEMS_SHOWN
    short = pl.format("{} + ... ({} more)", as_listing(items.list.head(ITEMS_SHOWN)), more)
    is_long = (more > 1) & (as_listing(items).str.len_chars() > LONGEST_LISTING)
    return frame.with_columns(items=pl.when(is_long).then(short).otherwise(as_listing(items)))


def distinctly_named(itemsets: Itemsets) -> Itemsets:
    """Put the label after each display name that several items have."""
    data = itemsets.transactions
    if data.names is None or not (is_shared := data.names.is_duplicated()).any():
        return itemsets
    names = (data.names + " (" + data.labels.cast(pl.String) + ")").zip_with(is_shared, data.names)
    return replace(itemsets, transactions=replace(data, names=names))


def headline(itemsets: Itemsets) -> str:
    """Say how many itemsets there are, and whether they are all."""
    transactions = itemsets.transactions
    size = counted(len(itemsets), "itemset")
    if itemsets.selected_from is not None:
        size = f"{len(itemsets):,} of {counted(itemsets.selected_from, 'itemset')}"
    source = f" of {transactions.source}" if transactions.source else ""
    line = f"{size} from {counted(len(transactions), 'basket')}{source}"
    return line if itemsets.complete else f"INCOMPLETE: {line}, found before the search was stopped"


def description(itemsets: Itemsets) -> list[str]:
    """Return the headline, the query, and the answer's notes."""
    stats = itemsets.stats
    query = f"Query: {keywords(stats.options)}"
    if stats.assumed:
        query += (
            " (assumed)"
            if stats.options.keys() <= set(stats.assumed)
            else f" ({', '.join(stats.assumed)} assumed)"
        )
    return [headline(itemsets), query, *itemsets.notes]


def keywords(options: Mapping[str, Any]) -> str:
    """Spell options as they would be typed in Python."""
    return ", ".join(f"{name}={_literal(value)}" for name, value in options.items())


def as_text(itemsets: Itemsets) -> str:
    lines = list(map(visible, description(itemsets)))
    if len(itemsets):
        lines += table([_first_rows(itemsets)], SHARES)
    return "\n".join([*lines, *_rest(itemsets)])


def as_html(itemsets: Itemsets) -> str:
    frame = _first_rows(itemsets)
    sides = ["right" if kind.is_numeric() else "left" for kind in frame.dtypes]

    def row(tag: str, cells: tuple[str, ...]) -> str:
        pairs = zip(sides, map(escape, cells), strict=True)
        inside = "".join(f'<{tag} style="text-align: {side}">{cell}</{tag}>' for side, cell in pairs)
        return f"<tr>{inside}</tr>"

    first, *others = (escape(visible(line)) for line in description(itemsets))
    body = "".join(row("td", cells) for cells in shown(frame, SHARES).rows())
    # The classes keep a notebook from reading the text between two dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{first}</b><br>{"<br>".join(others)}</p>'
        f"<table><thead>{row('th', tuple(frame.columns))}</thead><tbody>{body}</tbody></table>"
        f"{''.join(f'<p>{line}</p>' for line in _rest(itemsets))}</div>"
    )


def _first_rows(itemsets: Itemsets) -> pl.DataFrame:
    return shortened(for_people(distinctly_named(itemsets.head(ROWS_SHOWN)).to_polars()))


def _rest(itemsets: Itemsets) -> list[str]:
    return [f"... and {len(itemsets) - ROWS_SHOWN:,} more"] if len(itemsets) > ROWS_SHOWN else []


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{...}"
    if isinstance(value, list | tuple | set | frozenset):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str | PathLike):
        return repr(fspath(value))
    return str(value)
