"""The page of `bundles`: what sells together more than chance would have it."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from huim.analysis.bundles.record import BundleFindings
from huim.report import columns
from huim.report.best import ONE_ITEM, WARNINGS, Best
from huim.report.drawing import bars
from huim.report.drawing.ranking import ENTRIES, Ranking, entry, measure
from huim.report.facts import Fact, limits, only_the_first
from huim.report.names import listing
from huim.report.page import Page, Plot
from huim.report.table import Column, Mark, Row, Table
from huim.report.wording import Money, figure, for_everyone, joined, period, sentence, times, whole
from huim.support.wording import counted

HELD = Mark(
    "Held up later",
    "It also sold together more than by chance in the later sales, which were kept aside.",
    True,
)
NOT_HELD = Mark(
    "Not confirmed later", "In the later sales, which were kept aside, it could have been chance."
)
METHOD = (
    "A bundle is an itemset that is in significantly more baskets than expected, however it is split in two. "
    "The test allows for basket size, repeat customers and the number of itemsets that could be formed.",
    "The extra amount is the measure gain, By chance is expected_count, and Times chance is adjusted_lift.",
)


def render(findings: BundleFindings) -> str:
    best, options = Best.of(findings), findings.stats.options
    frame, money = best.measures, best.money
    rows = list(_rows(best, frame))
    table = Table("bundle", rows, _columns(frame, money), best.names, findings.by)
    said = for_everyone(findings.notes, money, not rows)
    chosen = {name: value for name, value in options.items() if name not in findings.stats.assumed}
    return Page(
        "What sells together",
        "bundles",
        _headline(findings, frame),
        _lead(frame, table, money) if rows else " ".join(said),
        findings.transactions,
        money,
        options,
        METHOD,
        findings.notes,
        findings.complete,
        cautions=[*said, *only_the_first(len(rows), len(findings), "bundle")] if rows else [],
        facts=[*_facts(findings), *limits(chosen, findings.transactions.catalogue, money)],
        plots=[_ranking(frame, table, money)] if rows else [],
        table=table,
        further_plots=[_split(best)] if rows and not findings.by else [],
    ).html()


def _rows(best: Best, frame: pl.DataFrame) -> Iterator[Row]:
    """A bundle's gain leaves out its top earner, so it is no warning that this one brings the most."""
    for row, values in zip(best.rows, frame.to_dicts(), strict=True):
        marks = [mark for mark in row.marks if mark != ONE_ITEM]
        marks += [HELD if values["holds"] else NOT_HELD] if values.get("holds") is not None else []
        group = values.get("group", "")
        yield Row(row.codes, marks, "(blank)" if group is None else str(group))


def _headline(findings: BundleFindings, frame: pl.DataFrame) -> str:
    if frame.is_empty():
        if findings.selected_from:
            return f"Of {counted(findings.selected_from, 'bundle')}, none was picked for this page."
        return "No bundle was found."
    real = (~frame["may_be_chance"]).sum()  # Bundles that were counted in other data may fail there.
    if real < len(frame):
        subject = f"Of {counted(len(frame), 'bundle')}, {real or 'none'} {'sell' if real > 1 else 'sells'}"
    else:
        subject = "This bundle sells" if real == 1 else f"These {real:,} bundles sell"
    return f"{subject} together more often than chance would explain."


def _lead(frame: pl.DataFrame, table: Table, money: Money) -> str:
    top = frame["gain"].arg_max() or 0
    row, values = table.rows[top], frame.row(top, named=True)
    expected = values["expected_count"]
    lead = sentence(
        "{} <b>{}</b>{}. It was in {}, where chance would give {}.",
        "The best here is" if len(frame) > 1 else "It is",
        listing(row.codes, table.names),
        f" ({table.group_name(row.group)})" if table.by else "",
        counted(values["count"], "basket"),
        "less than one" if expected < 1 else f"about {expected:,.0f}",
    )
    if not values["may_be_chance"]:
        extra = money.spelled(money.estimate(values["gain"]), "extra")
        lead += sentence(" That makes about <b>{}</b>.", extra)
    if warnings := [WARNINGS[mark] for mark in row.marks if mark in WARNINGS]:
        lead += f" It {joined(warnings)}."
    if "holds" in values and (tested := frame["holds"].count()):
        lead += f" In later sales, {frame['holds'].sum():,} of {counted(tested, 'bundle')} held up."
    return lead


def _facts(findings: BundleFindings) -> Iterator[Fact]:
    if findings.selected_from:
        yield "Shown", f"{len(findings):,} of {counted(findings.selected_from, 'bundle')}"
    if (later := findings.later) is not None:
        days = f", {period(*later.period)}" if later.period else ""
        yield "Tested on", f"{counted(len(later), 'later basket')}{days}"
    if findings.by:
        found = findings.frame()["group"].n_unique()
        yield f"By {findings.by}", f"{counted(len(findings.groups), 'group')}, {found:,} with bundles here"


def _extra(money: Money) -> str:
    return (
        f"The {money.word} from all but the bundle's top-earning item, in the baskets beyond those that "
        "chance would give. One huge order is cut down. It tells what happened, and is no forecast."
    )


def _columns(frame: pl.DataFrame, money: Money) -> list[Column]:
    typical = "price" if money.word == "revenue" else money.word
    every = [
        Column(f"Extra {money.word}", _extra(money), frame["gain"], money.estimate),
        Column(
            f"Typical {typical}",
            f"The {money.word} from these items in one typical basket, in the quantities that were bought.",
            frame["typical_utility"],
            money,
        ),
        *columns.against_chance(frame),
        columns.total(frame, money)._replace(title=f"Total {money.word}"),
    ]
    if "holds" in frame.columns:
        meaning = "The same in the later baskets, which were kept aside."
        every.insert(5, Column("Times chance later", meaning, frame["holdout_adjusted_lift"], times))
    return every


def _ranking(frame: pl.DataFrame, table: Table, money: Money) -> Plot:
    """Plot the first bundles, or with groups, an even share of each group's."""
    seen: Counter[str] = Counter()
    places = []
    for row in table.rows:
        seen[row.group] += 1
        places.append(seen[row.group])
    gains = frame["gain"].fill_null(0).to_list()
    shown = sorted(sorted(range(len(places)), key=lambda row: (places[row], -gains[row]))[:ENTRIES])
    rows = frame[shown]
    measures = [
        measure({f"Extra {money.word}": (rows["gain"], money.estimate)}),
        measure(
            {
                "Baskets with it": (rows["count"], whole),
                "Expected by chance": (rows["expected_count"], figure),
            }
        ),
    ]
    if len(shown) == len(frame):
        title = "The bundles" if len(shown) > 1 else "The bundle"
    elif len(seen) > 1:
        title = "The first bundles, by group"
    else:
        title = f"The first {ENTRIES} bundles"
    caption = (
        "The first item of each brings the most, so try placing or offering the others with it. "
        f"Extra {money.word} means what those others brought, beyond what chance would give."
    )
    return Plot("ranking", title, caption, Ranking([entry(table, row) for row in shown], measures))


def _split(best: Best) -> Plot:
    split = bars.bars(best, ENTRIES)
    return Plot("bars", "What each item brings", bars.caption(split, best), split)
