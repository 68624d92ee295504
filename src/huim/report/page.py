"""The one page design. Each verb gives it a sentence, plots and a table."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from huim.data.transactions import Transactions
from huim.options import as_list
from huim.options.spelling import as_flags, with_flags
from huim.query.numbers import support
from huim.report.table import Table
from huim.report.wording import Money, period, plural
from huim.writers.visible import visible

ROWS_AT_FIRST = 25

# The options that narrow an answer, as the first screen says them. The analyst's flags are the whole query.
LIMITS = {
    "include": "with {}",
    "exclude": "without {}",
    "across": "from more than one {}",
    "lengths": "{} items",
    "min_length": "at least {} items",
    "max_length": "at most {} items",
    "min_support": "in at least {} baskets",
    "min_utility": "{word} of at least {}",
    "min_bond": "in at least {} of the baskets that have any of the items",
}
KINDS = {
    "closed": "none that a larger one matches basket for basket",
    "maximal": "none that is part of a larger one",
}


class Plot(NamedTuple):
    kind: str
    """The macro of templates/plots.html that draws it."""
    title: str
    caption: str
    content: Any
    is_half: bool = False
    """Whether it can share the width of a large screen."""


@dataclass(frozen=True)
class Page:
    topic: str
    verb: str
    headline: str
    """The answer, in a sentence."""
    lead: str
    data: Transactions
    money: Money
    options: Mapping[str, Any]
    method: Sequence[str]
    notes: Sequence[str]
    """For the analyst. They may name keywords, in backticks."""
    complete: bool = True
    cautions: Sequence[str] = ()
    """For everyone, on the first screen."""
    facts: Sequence[tuple[str, str]] = ()
    """More for the first screen, each with its title. One replaces the usual fact of that title."""
    plots: Sequence[Plot] = ()
    table: Table | None = None
    further_plots: Sequence[Plot] = ()
    """Those that come after the table."""

    def html(self) -> str:
        """Return the page as one file, which needs no other and no network."""
        options = {name: "FILE" if isinstance(one, Mapping) else one for name, one in self.options.items()}
        return (
            _templates()
            .get_template("page.html")
            .render(
                page=self,
                facts=dict([*_facts(self.data, self.money), *self.facts]),
                command=f"huim {self.verb} {as_flags(options)}".strip(),
                rows_at_first=ROWS_AT_FIRST,
            )
        )


def limits(options: Mapping[str, Any], money: Money) -> list[tuple[str, str]]:
    """Return the fact that says which rows were asked for, if not all were."""
    if (least := options.get("min_length")) and (most := options.get("max_length")):
        lengths = least if least == most else f"{least} to {most}"
        options = {**options, "lengths": lengths, "min_length": None, "max_length": None}
    phrases = [
        phrase.format(_spelled(name, options[name]), word=money.word)
        for name, phrase in LIMITS.items()
        if as_list(options.get(name)) and not isinstance(options[name], Mapping)
    ]
    phrases += filter(None, [KINDS.get(options.get("kind", ""))])
    text = "; ".join(phrases)
    return [("Looked for", text[0].upper() + text[1:])] if text else []


def only_the_first(shown: int, size: int, noun: str) -> list[str]:
    """Return the caution that the page does not hold every row, if it does not."""
    caution = f"This page holds the first {shown:,} of {size:,} {plural(noun)}, and so does its download."
    return [caution] * (shown < size)


def filters(*sales: Transactions) -> tuple[str, str]:
    """Return the fact that says how these sales were narrowed."""
    phrases = dict.fromkeys(
        str(one._replace(value=period(one.value, one.value)) if type(one.value) is datetime.date else one)
        for data in sales
        for one in data.filters
    )
    return "Filter", f"Only {'; '.join(phrases)}" if phrases else "None"


def _facts(data: Transactions, money: Money) -> Iterator[tuple[str, str]]:
    yield "Period", period(*data.period) if data.period else "Not given in the data"
    yield "Baskets", f"{len(data):,}"
    yield filters(data)
    yield "Amounts", money.description


def _spelled(name: str, value: Any) -> str:
    if name == "min_support" and (size := support(value, name)).is_share:
        return f"{float(size.value * 100):g}% of the"
    if name == "min_bond" and not str(value).endswith("%"):
        return f"{float(value) * 100:g}%"
    return ", ".join(map(str, as_list(value)))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters["pieces"] = _pieces
    return templates


def _pieces(note: str) -> list[str]:
    """Split a note into prose and flags, by turns."""
    return [with_flags(piece).strip("`") for piece in re.split(r"(`[^`\n]+`)", note)]
