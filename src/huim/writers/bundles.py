"""Bundles as people see them: in the terminal, at the prompt and in a notebook."""

import polars as pl

from huim.analysis.bundles.record import BundleFindings
from huim.analysis.chance import SIGNIFICANT
from huim.analysis.columns import has_customers
from huim.analysis.measures import MARKS, measures
from huim.data.columns import named
from huim.support.wording import counted
from huim.writers import display
from huim.writers.cells import as_listing
from huim.writers.money import in_currency

TYPICAL = {"revenue": "price", "profit": "profit", "units": "units", "utility": "utility"}
FURTHER = ["utility", "adjusted_lift", "p_value", "lift", "bond", "top_item_share", "item_utilities"]


def for_people(bundles: BundleFindings, every_measure: bool = False) -> pl.DataFrame:
    """Return the most telling columns. What a bundle rests on follows its names."""
    catalogue, (starts, items, *_) = bundles.transactions.catalogue, bundles.found
    frame = in_currency(measures(bundles) if every_measure else bundles.frame(), catalogue)
    names = as_listing(pl.lit(named(starts, items, display.captioned(catalogue))))
    marks = ("[one " + mark + "]" for mark in display.marks_in(bundles.scores).values())
    group = [pl.col("group").cast(pl.String).fill_null("(blank)")] * (bundles.by is not None)
    holds = [pl.col("holds").replace_strict({True: "yes", False: "no"}, return_dtype=pl.String)]
    return frame.select(
        *group,
        "gain",
        pl.col("count").alias("baskets"),
        pl.col("expected_count").round(1).cast(pl.Decimal(38, 1)).alias("expected"),
        *["customers"] * has_customers(bundles.transactions),
        pl.col("typical_utility").alias("typical"),
        *holds * ("holds" in frame.columns),
        *FURTHER * every_measure,
        pl.concat_str(names, *marks, separator=" ", ignore_nulls=True).alias("bundle"),
    )


def headline(bundles: BundleFindings) -> str:
    """Say how many bundles there are, and in which baskets."""
    size = counted(len(bundles), "bundle") if len(bundles) else "No bundles"
    if bundles.selected_from is not None:
        size = f"{len(bundles):,} of {counted(bundles.selected_from, 'bundle')}"
    line = f"{size} in {display.origin(bundles.transactions)}" + (f", by {bundles.by}" if bundles.by else "")
    return line if bundles.complete else f"INCOMPLETE: {line}, found before the search was stopped"


def legend(bundles: BundleFindings) -> list[str]:
    """Say what the columns of `for_people` mean."""
    kind, currency = bundles.transactions.utility_kind, bundles.transactions.currency
    unit = f"{kind} in {currency}" if currency and kind != "units" else kind
    lines = [
        f"gain: {unit} beyond chance, from all but the bundle's main item.",
        "expected: the baskets that chance would give, allowing for their sizes.",
        f"typical: the bundle's {TYPICAL[kind]} in a typical basket that has it.",
    ]
    lines += [f"[one {word}]: {MARKS[word][1]}." for word in display.marks_in(bundles.scores)]
    return lines


def holdout_lines(bundles: BundleFindings) -> list[str]:
    if bundles.later is None or not len(bundles):
        return []
    since = (
        f", from {bundles.later.filters[-1].value}"
        if bundles.later.filters != bundles.transactions.filters
        else ""
    )
    holds, later = bundles.scores["holds"], f"{counted(len(bundles.later), 'later basket')}{since}"
    tested, untested = holds.count(), holds.null_count()
    held = f"{holds.sum():,} of {tested:,} held in the {later} (tested at {SIGNIFICANT:.0%})."
    unknown = f"{counted(untested, 'bundle')} could not be tested, in groups with none of the {later}."
    return [held] * (tested > 0) + [unknown] * (untested > 0)


def description(bundles: BundleFindings) -> list[str]:
    """Return the headline, the query, and the answer's notes."""
    query = f"Query: {display.keywords(bundles.stats.options)}"
    return [headline(bundles), query, *holdout_lines(bundles), *bundles.notes]
