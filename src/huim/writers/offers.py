"""Offers as people see them."""

import math

import polars as pl

from huim.analysis.offers.picking import BASES, TOGETHER
from huim.analysis.offers.record import OfferRecord
from huim.data.catalogue import Catalogue
from huim.support.wording import counted
from huim.writers import money
from huim.writers.display import origin


def headline(offers: OfferRecord) -> str:
    rows = offers.frame
    size = f"{counted(rows.height, 'offer')} for {counted(rows['item'].n_unique(), 'item')}"
    return f"{size}, by {offers.options['rank']}, from {origin(offers.transactions)}"


def worth(value: float, catalogue: Catalogue) -> str:
    """Say what one sale of an offer brings."""
    if catalogue.utility_kind == "units":
        return f"A sale averages {value:,.1f} units."
    digits = 1 - math.floor(math.log10(value)) if 0 < value < 0.01 else None  # so as not to say 0.00
    if catalogue.currency:
        return f"A sale brings {money.text(value, catalogue, symbol=True, digits=digits)} on average."
    return f"A sale brings {value:,.{digits or 2}f} on average."


def summary(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the most telling columns of the table, with display names."""
    suffix = "_name" * ("offer_name" in rows.columns)
    named = [pl.col(side + suffix).cast(pl.String).alias(side) for side in ("item", "offer")]
    return rows.select(*named, "count", pl.col("baskets").alias("of"), "confidence", "lift", "value", "basis")


def by_item(rows: pl.DataFrame) -> pl.DataFrame:
    """Return a summary that fits a narrow screen: each item on a line, and below it its offers."""
    lines = summary(rows).with_columns(group=rows["item"].rle_id())
    is_together = pl.col("basis") == BASES[TOGETHER]
    headings = lines.group_by("group").agg(
        title=pl.col("item").first(), baskets=pl.col("of").filter(is_together).first()
    )
    offers = lines.select(
        "group",
        title="  "
        + pl.col("offer")
        + pl.when(is_together).then(pl.lit("")).otherwise(" (" + pl.col("basis") + ")"),
        baskets=pl.when(is_together).then("count"),
        confidence=pl.when(is_together).then("confidence"),
        lift=pl.when(is_together).then("lift"),
        value="value",
    )
    both = pl.concat([headings, offers], how="diagonal").sort("group", maintain_order=True)
    return both.drop("group").rename({"title": "item, and what to offer with it"})
