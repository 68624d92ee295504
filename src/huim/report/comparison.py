"""The page of `compare`: what sells more or less in one group or period than in the rest."""

from collections.abc import Iterator
from dataclasses import replace
from math import isinf
from typing import Any

import numpy as np
import polars as pl

from huim.analysis.comparison.differences import Differences
from huim.data.columns import coded
from huim.report.drawing.groups import heat, trends
from huim.report.drawing.ranking import ENTRIES, Ranking, entry, measure
from huim.report.facts import Fact, filters, limits, only_the_first
from huim.report.names import Name, listing, names_of
from huim.report.page import Page, Plot
from huim.report.table import MOST_ROWS, Column, Mark, Row, Table
from huim.report.wording import (
    Money,
    for_everyone,
    joined,
    percent,
    period,
    period_name,
    sentence,
    times,
    whole,
)
from huim.support.wording import counted
from huim.writers.comparison import one_sided

HEAT_ROWS, LINES, NAMED_GROUPS = 15, 9, 4

MARKS = {
    "status": {
        "new": Mark("New item", "An item was not sold at first."),
        "vanished": Mark("Vanished item", "An item stopped selling."),
        "temporary": Mark("Temporary item", "An item was sold only for a time."),
        "only here": Mark("Item sold only here", "An item sold in no other group."),
        "absent": Mark("Item not sold here", "An item did not sell at all in this group."),
    },
    "trend": {
        "rising": Mark("Rising", "Over the whole periods, it is in a growing share of baskets.", True),
        "falling": Mark("Falling", "Over the whole periods, it is in a shrinking share of baskets.", True),
        "peak": Mark("Has a peak", "It stands out above its usual level for a time.", True),
        "dip": Mark("Has a dip", "It drops below its usual level for a time.", True),
    },
}
"""For each column that explains a row, the mark of each value."""
CAUSES = {
    "together": Mark("Paired {} often", "It is mostly that the items are put together {} often.", True),
    "items": Mark("Items sell {}", "It is mostly that the items sell {}, together or apart.", True),
}
METHOD = (
    "Each row is an itemset whose share of baskets in one group differs from its share in the other groups "
    "together. The test allows for group size, basket size, repeat customers and the number of comparisons.",
    "The difference in money is the column utility_change, and Times the rest is adjusted_ratio.",
)


def render(differences: Differences) -> str:
    frame, data = differences.frame.head(MOST_ROWS), differences.transactions
    codes = _codes(frame, differences)
    names = names_of(data.catalogue, (code for row in codes for code in row))
    money = Money.of(data.catalogue, data.total_utility)
    captions = dict(differences.groups.select("group", "caption").rows())
    rows = [
        Row(row, _marks(values), captions[values["group"]])
        for row, values in zip(codes, frame.to_dicts(), strict=True)
    ]
    table = Table("difference", rows, _columns(frame, money), names, differences.by)
    told = one_sided(frame.with_row_index("row"), differences.grouping)
    return Page(
        f"Compared by {differences.by}",
        "compare",
        _headline(differences),
        _lead(told, table, money) if rows else "",
        data,
        money,
        differences.options,
        [f"{differences.headline} {counted(differences.compared, 'itemset')} were compared.", *METHOD],
        differences.notes,
        cautions=[
            *for_everyone(differences.notes, money, not rows),
            *only_the_first(len(rows), len(differences.frame), "difference"),
        ],
        facts=[*_facts(differences), *limits(differences.options, data.catalogue, money)],
        plots=list(_plots(differences, told, table, money)) if rows else [],
        table=table,
    ).html()


def _codes(frame: pl.DataFrame, differences: Differences) -> list[list[int]]:
    starts, items = coded(frame["itemset"], differences.transactions.catalogue)
    return [row.tolist() for row in np.split(items, starts[1:])[:-1]]


def _groups(differences: Differences) -> pl.DataFrame:
    groups = differences.groups
    return groups.with_columns(
        caption=pl.Series([period_name(differences.by, one) for one in groups["caption"]])
    )


def _marks(values: dict[str, Any]) -> list[Mark]:
    marks = [known[values[column]] for column, known in MARKS.items() if values.get(column) in known]
    if cause := CAUSES.get(values["cause"]):
        way = "more" if values["adjusted_ratio"] > 1 else "less"
        marks.insert(0, Mark(cause.label.format(way), cause.meaning.format(way), cause.calm))
    return marks


def _headline(differences: Differences) -> str:
    where = {"source": "between these sets of sales", "weekend": "between weekdays and weekends"}.get(
        differences.by, f"from one {differences.by} to another"
    )
    if not differences.differing:
        return f"Nothing was found to differ {where} by more than chance would explain."
    subject = counted(differences.differing, differences.noun.replace("itemset", "combination"))
    return f"{subject} differ{'s' * (differences.differing == 1)} {where} by more than chance would explain."


def _lead(frame: pl.DataFrame, table: Table, money: Money) -> str:
    values = frame.row(frame["utility_change"].abs().arg_max() or 0, named=True)
    row = table.rows[values["row"]]
    change = values["utility_change"]
    amount = money.estimate(abs(change))
    return sentence(
        "The largest difference here is <b>{}</b> ({}). It was in {} of those baskets and {} of the rest. "
        "That makes about <b>{}</b>.",
        listing(row.codes, table.names),
        table.group_name(row.group),
        percent(values["rate"]),
        percent(values["rest_rate"]),
        money.spelled(f"{amount} {'more' if change >= 0 else 'fewer' if money.word == 'units' else 'less'}"),
    )


def _facts(differences: Differences) -> Iterator[Fact]:
    captions = _groups(differences)["caption"].to_list()
    if differences.by == "source":
        parts = list(zip(captions, differences.grouping.parts, strict=True))
        if dated := [f"{name}: {period(*part.period)}" for name, part in parts if part.period]:
            yield "Period", "; ".join(dated[:NAMED_GROUPS]) + "; …" * (len(dated) > NAMED_GROUPS)
        yield filters(*differences.grouping.parts)
    if len(differences.frame) < differences.total_rows:
        yield "Shown", f"{len(differences.frame):,} of {counted(differences.total_rows, 'difference')}"
    if len(captions) <= NAMED_GROUPS:
        yield "Compared", joined(captions)
    elif differences.is_ordered:
        yield "Compared", f"{counted(len(captions), differences.by)}, {captions[0]} to {captions[-1]}"
    else:
        yield "Compared", counted(len(captions), "group")


def _columns(frame: pl.DataFrame, money: Money) -> list[Column]:
    every = [
        Column(
            f"{money.title} difference",
            f"The {money.word} that the group gained or missed, against selling as often as the rest.",
            frame["utility_change"],
            money.signed,
        ),
        Column(
            "Baskets", "How many of the group's baskets (orders) had all of the items.", frame["count"], whole
        ),
        Column("Share here", "That as a share of the group's baskets.", frame["rate"], percent),
        Column(
            "Share in the rest", "The same in all the other groups together.", frame["rest_rate"], percent
        ),
        Column(
            "Times the rest",
            "How many times as often it sells here as in the rest, in baskets of the same size.",
            frame["adjusted_ratio"],
            lambda ratio: "far more" if ratio and isinf(ratio) else times(ratio),
        ),
        Column(
            "Customers", "How many different customers bought it in the group.", frame["customers"], whole
        ),
    ]
    return [column for column in every if column.values.count()]


def _plots(differences: Differences, frame: pl.DataFrame, table: Table, money: Money) -> Iterator[Plot]:
    first, groups = frame.head(ENTRIES), _groups(differences)
    entries = [entry(table, row) for row in first["row"]]
    measures = [
        measure({table.columns[0].title: (first["utility_change"], money.signed)}),
        measure(
            {"Share of baskets here": (first["rate"], percent), "In the rest": (first["rest_rate"], percent)}
        ),
    ]
    caption = f"Each group is set against all the others. The {money.word} difference allows for basket size."
    yield Plot("ranking", "The largest differences", caption, Ranking(entries, measures))

    rates = _rates(differences, table.names, HEAT_ROWS)
    cells = heat(groups, rates)
    caption = "1 is the usual rate for baskets of that size, 2 is twice as often, and 0.5 is half as often."
    if len(cells.groups) < len(groups):
        caption += f" Of the {len(groups):,} groups, {len(cells.groups)} are shown."
        caption += " Those with a difference are taken first."
    yield Plot(
        "heat", f"{'When' if differences.is_ordered else 'Where'} each sells more, or less", caption, cells
    )

    if differences.is_ordered and groups["group"].count() > 2:
        trend = set(MARKS["trend"].values())
        marks = {
            listing(row.codes, table.names): [one for one in row.marks if one in trend] for row in table.rows
        }
        caption = "The share of baskets that had it, each on its own scale. Large dots are the differences."
        lines = trends(groups, dict(list(rates.items())[:LINES]), marks)
        if any(point.is_partial for line in lines.lines for point in line.points):
            caption += f" A hollow dot is a {differences.by} that the data covers only in part."
        yield Plot("trends", f"{differences.by.capitalize()} by {differences.by}", caption, lines)


def _rates(differences: Differences, names: dict[int, Name], most: int) -> dict[str, pl.DataFrame]:
    """Return the first bundles' names, each with its row for every group."""
    first = pl.col("itemset").is_first_distinct().cum_sum() <= most
    rows = differences.frame.head(MOST_ROWS)
    shown = rows.join(rows.filter(first), "itemset", "semi", maintain_order="left")
    bundles = replace(differences, frame=shown).rates.partition_by("bundle")
    return {listing(_codes(one.head(1), differences)[0], names): one for one in bundles}
