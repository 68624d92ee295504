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

STATUSES = {
    "new": Mark("New item", "An item was not sold at first."),
    "vanished": Mark("Vanished item", "An item stopped selling."),
    "temporary": Mark("Temporary item", "An item was sold only for a time."),
    "only here": Mark("Sold only here", "An item sold in no other group."),
    "absent": Mark("Not sold here", "An item did not sell at all in this group."),
}
TRENDS = {
    "rising": Mark("Rising", "Over time, it is in a growing share of baskets.", True),
    "falling": Mark("Falling", "Over time, it is in a shrinking share of baskets.", True),
    "peak": Mark("Has a peak", "It stands out above its usual level for a time.", True),
    "dip": Mark("Has a dip", "It drops below its usual level for a time.", True),
}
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
    told = one_sided(differences)
    frame, data = told.frame.head(MOST_ROWS), differences.transactions
    codes = _codes(frame, differences)
    names = names_of(data.catalogue, (code for row in codes for code in row))
    money = Money.of(data.catalogue, data.total_utility)
    captions = dict(differences.groups.select("group", "caption").rows())
    rows = [
        Row(row, _marks(values, [names[code] for code in row]), captions[values["group"]])
        for row, values in zip(codes, frame.to_dicts(), strict=True)
    ]
    table = Table("difference", rows, _columns(frame, money), names, differences.by)
    return Page(
        f"Compared by {differences.by}",
        "compare",
        _headline(differences),
        _lead(frame, table, money) if rows else "",
        data,
        money,
        differences.options,
        [f"{differences.headline} Itemsets compared: {differences.compared:,}.", *METHOD],
        differences.notes,
        cautions=[
            *for_everyone(_with_period_names(differences), money, not rows),
            *only_the_first(len(rows), len(told.frame), "difference"),
        ],
        facts=[*_facts(told), *limits(differences.options, data.catalogue, money)],
        plots=list(_plots(differences, frame, table, money)) if rows else [],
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


def _with_period_names(differences: Differences) -> list[str]:
    """Return the notes with `Dec 2011` for a part period such as `2011-12`, which would read as two years."""
    notes = list(differences.notes)
    for name in differences.groups.filter("partial")["caption"]:
        notes = [note.replace(name, period_name(differences.by, name)) for note in notes]
    return notes


def _marks(values: dict[str, Any], names: list[Name]) -> list[Mark]:
    """An item that comes or goes is the whole cause, so no other is given beside it."""
    marks = []
    if status := STATUSES.get(values["status"]):
        short = {name.caption: name.short for name in names if len(names) > 1}
        marks.append(status._replace(item=short.get(values["status_item"], "")))
    elif cause := CAUSES.get(values["cause"]):
        way = "more" if values["adjusted_ratio"] > 1 else "less"
        marks.append(Mark(cause.label.format(way), cause.meaning.format(way), cause.calm))
    return [*marks, *filter(None, [TRENDS.get(values["trend"])])]


def _headline(differences: Differences) -> str:
    where = {"source": "between these sets of sales", "weekend": "between weekdays and weekends"}.get(
        differences.by, f"from one {differences.by} to another"
    )
    if not differences.differing:
        return f"Nothing was found to differ {where} by more than chance would explain."
    return f"{differences.how_many_differ} {where} by more than chance would explain."


def _lead(frame: pl.DataFrame, table: Table, money: Money) -> str:
    top = frame["utility_change"].abs().arg_max() or 0
    row, values = table.rows[top], frame.row(top, named=True)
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
    entries = [entry(table, row) for row in range(len(first))]
    measures = [
        measure({table.columns[0].title: (first["utility_change"], money.signed)}),
        measure(
            {"Share of baskets here": (first["rate"], percent), "In the rest": (first["rest_rate"], percent)}
        ),
    ]
    others = "the other" if len(groups) == 2 else "all the others"
    caption = f"Each group is set against {others}. The difference in {money.word} allows for basket size."
    yield Plot("ranking", "The largest differences", caption, Ranking(entries, measures))

    rates = _rates(differences, frame, table.names)
    cells = heat(groups, rates)
    caption = "1 is the usual rate for baskets of that size, 2 is twice as often, and 0.5 is half as often."
    if len(cells.groups) < len(groups):
        caption += f" Of the {len(groups):,} groups, {len(cells.groups)} are shown."
        caption += " Those with a difference are taken first."
    yield Plot(
        "heat", f"{'When' if differences.is_ordered else 'Where'} each sells more, or less", caption, cells
    )

    if differences.is_ordered and groups["group"].count() > 2:
        trend = set(TRENDS.values())
        marks = {
            listing(row.codes, table.names): [one for one in row.marks if one in trend] for row in table.rows
        }
        caption = "The share of baskets that had it, each on its own scale. Large dots are the differences."
        lines = trends(groups, dict(list(rates.items())[:LINES]), marks)
        if any(point.is_partial for line in lines.lines for point in line.points):
            caption += f" A hollow dot is a {differences.by} that the data covers only in part."
        yield Plot("trends", f"{differences.by.capitalize()} by {differences.by}", caption, lines)


def _rates(differences: Differences, frame: pl.DataFrame, names: dict[int, Name]) -> dict[str, pl.DataFrame]:
    """Return the names of the first bundles of `frame`, each with its row for every group."""
    first = frame.select("itemset").unique(maintain_order=True).head(HEAT_ROWS)
    shown = first.join(differences.frame, "itemset", maintain_order="left")
    bundles = replace(differences, frame=shown).rates.partition_by("bundle")
    return {listing(_codes(one.head(1), differences)[0], names): one for one in bundles}
