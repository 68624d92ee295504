"""The page of `mine`: the combinations that earn the most, whether or not their items sell together."""

from collections.abc import Iterator, Sequence

from huim.analysis.advice import advice
from huim.data.findings import Findings
from huim.report import columns
from huim.report.best import WARNINGS, Best
from huim.report.drawing import bars
from huim.report.drawing.network import network
from huim.report.drawing.scatter import scatter
from huim.report.facts import limits, only_the_first
from huim.report.page import Page, Plot
from huim.report.table import Column, Row, Table
from huim.report.wording import for_everyone, joined, percent, plural, sentence
from huim.support.wording import counted

FEWEST_POINTS = 5
METHOD = (
    "Each row is a high-utility itemset. Its utility is the sum of its items' amounts in the baskets that "
    "hold all of them. No row had to pass a test of chance.",
    "By chance is the measure expected_count, and Times chance is adjusted_lift.",
)


def render(findings: Findings) -> str:
    best, options = Best.of(findings), findings.stats.options
    noun = _noun(best, best.rows)
    headline, lead = _answer(best, noun, findings) if len(best) else _nothing(findings)
    return Page(
        "Top earners",
        "mine",
        headline,
        lead,
        findings.transactions,
        best.money,
        options,
        METHOD,
        [*findings.notes, *advice(findings, best.measures)],
        findings.complete,
        cautions=[
            *for_everyone(findings.notes, best.money, not len(best)),
            *_warnings(best, noun),
            *only_the_first(len(best), len(findings), noun),
        ],
        facts=limits(options, findings.transactions.catalogue, best.money),
        plots=list(_plots(best)),
        table=Table(noun, best.rows, _columns(best), best.names),
        further_plots=list(_further_plots(best, noun)),
    ).html()


def _noun(best: Best, rows: Sequence[Row]) -> str:
    """Return what to call each of these rows."""
    if not rows or any(len(row.codes) > 1 for row in rows):
        return "combination"
    levels = best.findings.transactions.catalogue.levels
    are_items = {levels is None or levels[row.codes[0]] == "item" for row in rows}
    return "item" if all(are_items) else "result" if any(are_items) else "category"


def _nothing(findings: Findings) -> tuple[str, str]:
    if findings.selected_from:
        return f"Of {counted(findings.selected_from, 'result')}, none was picked for this page.", ""
    return "No combination was found.", "These sales have none of the kind looked for." * findings.complete


def _answer(best: Best, noun: str, findings: Findings) -> tuple[str, str]:
    """Rows that were picked, or counted in other data, may be in any order. So look for the best."""
    money, rows = best.money, best.measures.select("utility", "count", "length").rows()
    top = max(range(len(best)), key=lambda row: rows[row][0] / (rows[row][2] if best.is_by_average else 1))
    total, count, length = rows[top]
    subject = f"The best {noun if _noun(best, [best.rows[top]]) == noun else 'result'}"
    subject += " so far" * (not findings.complete)
    amount = money.mean if best.is_by_average else money
    share = total / length if best.is_by_average else total
    if total < 0 and money.word == "profit":
        outcome = f"made a loss of {amount(-share)}"
    else:
        outcome = f"{'sold' if money.word == 'units' else 'brought'} {money.spelled(amount(share))}"
    headline = f"{subject} {outcome}{' per item' * best.is_by_average}, from {counted(count, 'basket')}."
    found = f"{counted(len(findings), 'result')} " + (
        f"picked from {findings.selected_from:,}" if findings.selected_from else "found"
    )
    lead = sentence(
        "It is <b>{}</b>, {}.",
        best.listing(top),
        f"the top of {found}" if len(findings) > 1 else f"the {found}",
    )
    if warnings := [WARNINGS[mark] for mark in best.rows[top].marks if mark in WARNINGS]:
        lead += f" It {joined(warnings)}."
    return headline, lead


def _warnings(best: Best, noun: str) -> Iterator[str]:
    """Say how many rows are marked, where that is a good part of them."""
    tally = {text: sum(mark in row.marks for row in best.rows) for mark, text in WARNINGS.items()}
    phrases = [
        f"{'all' if number == len(best) else format(number, ',')} {text}"
        for text, number in tally.items()
        if number > 1 and 4 * number >= len(best)
    ]
    if phrases:
        yield f"Of the {len(best):,} {plural(noun)} here, {joined(phrases)}."


def _columns(best: Best) -> list[Column]:
    rows, money = best.measures, best.money
    average = rows["utility"].cast(float) / rows["length"]
    every = [
        Column(
            f"{money.title} per item",
            f"The {money.word}, divided by the number of items.",
            average,
            money.mean,
        )
        if best.is_by_average
        else None,
        columns.total(rows, money),
        Column(
            "Share of all", f"That as a share of the {money.word} from all sales.", rows["share"], percent
        ),
        Column(
            "Per basket",
            f"The average {money.word} from them in one such basket.",
            rows["utility_per_basket"],
            money.mean,
        ),
        *columns.against_chance(rows),
    ]
    return [column for column in every if column and column.values.count()]


def _plots(best: Best) -> Iterator[Plot]:
    if (split := bars.bars(best)).bars:
        title = f"The first {len(split.bars)}" if len(split.bars) < len(best) else "What they brought"
        yield Plot("bars", title, bars.caption(split, best), split, is_half=True)
    if (links := network(best, with_chance=False)).arcs:
        caption = (
            "Among the first rows, a line joins two that are bought together more than by chance. "
            f"Thicker lines and larger dots brought more {best.money.word}."
        )
        yield Plot("network", "Which go together", caption, links, is_half=True)


def _further_plots(best: Best, noun: str) -> Iterator[Plot]:
    if len(best) >= FEWEST_POINTS:
        caption = (
            f"Each dot is one {noun}. Higher dots brought more {best.money.word}, "
            "and those further right were in more baskets."
        )
        yield Plot("scatter", "Often, or only now and then?", caption, scatter(best, len(best)))
