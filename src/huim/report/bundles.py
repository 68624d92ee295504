"""The page of `bundles`: what sells together more than chance would have it."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from huim.analysis.bundles.record import BundleFindings
from huim.report import columns
from huim.report.best import ONE_CUSTOMER, ONE_ORDER, Best
from huim.report.drawing import bars
from huim.report.drawing.ranking import ENTRIES, Entry, Ranking, measure
from huim.report.facts import Fact, limits, only_the_first
from huim.report.names import group_caption, listing
from huim.report.page import Page, Plot
from huim.report.table import Column, Mark, Row, Table
from huim.report.wording import Money, figure, for_everyone, period, sentence, times, whole
from huim.support.wording import counted

NAMED_GROUPS = 8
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
    chosen = {name: value for name, value in options.items() if name not in findings.stats.assumed}
    return Page(
        "What sells together",
        "bundles",
        _headline(findings),
        _lead(findings, frame, table, money) if rows else "",
        findings.transactions,
        money,
        options,
        METHOD,
        findings.notes,
        findings.complete,
        cautions=[*for_everyone(findings.notes, money), *only_the_first(len(rows), len(findings), "bundle")],
        facts=[*_facts(findings), *limits(chosen, findings.transactions.catalogue, money)],
        plots=[_ranking(frame, table, money)] if rows else [],
        table=table,
        further_plots=[_split(best)] if rows and not findings.by else [],
    ).html()


def _rows(best: Best, frame: pl.DataFrame) -> Iterator[Row]:
    for row, values in zip(best.rows, frame.to_dicts(), strict=True):
        marks = [ONE_ORDER] * values["rests_on_one_order"] + [ONE_CUSTOMER] * values["rests_on_one_customer"]
        marks += [HELD if values["holds"] else NOT_HELD] if "holds" in values else []
        yield Row(row.codes, marks, group_caption(values["group"]) if "group" in values else None)


def _headline(findings: BundleFindings) -> str:
    if not len(findings):
        if findings.selected_from:
            return f"None of the {counted(findings.selected_from, 'bundle')} was picked for this page."
        return "No items were found to sell together more often than chance would explain."
    subject = "This bundle sells" if len(findings) == 1 else f"These {len(findings):,} bundles sell"
    return f"{subject} together more often than chance would explain."


def _lead(findings: BundleFindings, frame: pl.DataFrame, table: Table, money: Money) -> str:
    top = frame["gain"].arg_max() or 0
    row, values = table.rows[top], frame.row(top, named=True)
    expected = values["expected_count"]
    lead = sentence(
        "{} <b>{}</b>{}. It was in {}, where chance would give {}, and that {} about <b>{}</b>.",
        "The best is" if len(frame) > 1 else "It is",
        listing(row.codes, table.names),
        f", for {findings.by} {row.group}" if findings.by else "",
        counted(values["count"], "basket"),
        "less than one" if expected < 1 else f"about {expected:,.0f}",
        "sold" if money.word == "units" else "brought",
        money.spelled(money.estimate(values["gain"]), "extra"),
    )
    if "holds" in values:
        lead += f" In the later sales, {frame['holds'].sum():,} of the {len(frame):,} held up."
    return lead


def _facts(findings: BundleFindings) -> Iterator[Fact]:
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
            f"The {money.word} from these items in a middling basket that had them all.",
            frame["typical_utility"],
            money,
        ),
        *columns.against_chance(frame),
        columns.total(frame, money)._replace(title=f"Total {money.word}"),
    ]
    if "holds" in frame.columns:
        every += [
            Column("Later baskets", "How many of the later baskets had it.", frame["holdout_count"], whole),
            Column(
                "Later times chance",
                "Times chance, in the later baskets.",
                frame["holdout_adjusted_lift"],
                times,
            ),
        ]
    return every


def _ranking(frame: pl.DataFrame, table: Table, money: Money) -> Plot:
    """Plot the first bundles, or with groups, an even share of each group's."""
    seen: Counter[str | None] = Counter()
    places = []
    for row in table.rows:
        seen[row.group] += 1
        places.append(seen[row.group])
    gains = frame["gain"].to_list()
    shown = sorted(sorted(range(len(places)), key=lambda row: (places[row], -gains[row]))[:ENTRIES])
    rows = frame[shown]
    entries = [
        Entry(
            number + 1,
            listing(row.codes, table.names),
            row.marks,
            row.group and f"{table.group_title} {row.group}",
        )
        for number, row in ((number, table.rows[number]) for number in shown)
    ]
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
    else:
        title = (
            f"The first of each {table.group_title}"
            if len(seen) <= ENTRIES
            else f"The best of {ENTRIES} groups"
        )
        title = title if table.group_title else f"The first {len(shown)} bundles"
    caption = (
        f"Extra {money.word} is from the items added to a bundle's top earner, "
        "in the baskets beyond those that chance would give."
    )
    return Plot("ranking", title, caption, Ranking(entries, measures))


def _split(best: Best) -> Plot:
    split = bars.bars(best, ENTRIES)
    return Plot("bars", "What each item brings", bars.caption(split, best), split)
