"""An answer as people see it: in the terminal, at the prompt and in a notebook."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import polars as pl

from huim.data.catalogue import Catalogue
from huim.data.findings import Findings
from huim.data.transactions import Transactions
from huim.support.wording import counted
from huim.writers.cells import as_listing
from huim.writers.money import in_currency

SHARES = ("support", "share", "bond", "top_item_share", "top_basket_share", "top_customer_share")
SIDES = {"itemset": {"itemset": "item", "names": "name", "levels": "level", "item_utilities": "item_utility"}}
ITEMS_SHOWN, LONGEST_LISTING = 5, 200


def for_people(
    frame: pl.DataFrame, every_measure: bool = False, catalogue: Catalogue | None = None
) -> pl.DataFrame:
    """Keep the most telling of a result's columns and measures, with names where there are any."""
    frame = frame if catalogue is None else in_currency(frame, catalogue)
    average = [pl.col("average_utility").alias("per item")] * ("average_utility" in frame.columns)
    first = [pl.col("utility"), *average, pl.col("count").alias("baskets")]
    items = pl.col("names" if "names" in frame.columns else "itemset").alias("items")
    if "lift" not in frame.columns:
        return frame.select(*first, "support", items)
    several = pl.col("length") > 1  # Alone, an item's lift and bond are 1, which tells nothing.
    customers = ["customers"] * (frame["customers"].count() > 0)
    others: list[pl.Expr | str] = [
        pl.when(several).then("lift"),
        "expected_count",
        "gain",
        "p_value",
        *customers,
        "support",
        "share",
    ]
    others += ["top_item_share", "top_basket_share", "item_utilities"]
    marks = marks_in(frame)
    return frame.select(
        *first,
        pl.col("utility_per_basket").alias("per basket"),
        "adjusted_lift",
        pl.when(several).then("bond"),
        *others * every_measure,
        *(
            [pl.concat_str(marks.values(), separator=",", ignore_nulls=True).alias("rests on")]
            if marks
            else []
        ),
        items,
    )


def marks_in(frame: pl.DataFrame) -> dict[str, pl.Expr]:
    """Return what some of the rows rest on, each with a column that has that word in those rows."""
    from huim.analysis.measures import MARKS

    applies = {word: pl.col(column) for word, (column, _) in MARKS.items() if column in frame.columns}
    for word in applies.keys() & {"chance", "customer"}:  # Of one order, these go without saying.
        applies[word] &= ~applies["order"]
    return {
        word: pl.when(rows).then(pl.lit(word))
        for word, rows in applies.items()
        if frame.select(rows.any()).item()
    }


def shortened(frame: pl.DataFrame) -> pl.DataFrame:
    """End each long list of items with how many more it has."""
    items = pl.col("items")
    more = items.list.len().cast(pl.Int64) - ITEMS_SHOWN
    short = pl.format("{} + ... ({} more)", as_listing(items.list.head(ITEMS_SHOWN)), more)
    is_long = (more > 1) & (as_listing(items).str.len_chars() > LONGEST_LISTING)
    return frame.with_columns(items=pl.when(is_long).then(short).otherwise(as_listing(items)))


def captioned(catalogue: Catalogue) -> Catalogue:
    """Return the catalogue with names that tell all its items apart."""
    if catalogue.names is None or not catalogue.names.is_duplicated().any():
        return catalogue
    return replace(catalogue, names=catalogue.captions)


def headline(itemsets: Findings) -> str:
    """Say how many itemsets there are, and whether they are all."""
    size = counted(len(itemsets), "itemset")
    if itemsets.selected_from is not None:
        size = f"{len(itemsets):,} of {counted(itemsets.selected_from, 'itemset')}"
    line = f"{size} from {origin(itemsets.transactions)}"
    return line if itemsets.complete else f"INCOMPLETE: {line}, found before the search was stopped"


def origin(transactions: Transactions) -> str:
    """Say which baskets these are: how many, of which file, and under which filters."""
    source = f" of {transactions.source}" if transactions.source else ""
    filters = f" ({'; '.join(map(str, transactions.filters))})" if transactions.filters else ""
    return f"{counted(len(transactions), 'basket')}{source}{filters}"


def description(itemsets: Findings) -> list[str]:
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


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{...}"
    if isinstance(value, list | tuple | set | frozenset):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str | PathLike):
        return repr(fspath(value))
    return str(value)
