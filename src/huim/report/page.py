"""The one page design. Each verb gives it a sentence, plots and a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from huim.data.transactions import Transactions
from huim.options.spelling import as_flags, with_flags
from huim.report.facts import Fact, about_sales
from huim.report.table import Table
from huim.report.wording import Money
from huim.writers.visible import visible

ROWS_AT_FIRST = 25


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
    facts: Sequence[Fact] = ()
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
                facts=dict([*about_sales(self.data, self.money), *self.facts]),
                command=f"huim {self.verb} {as_flags(options)}".strip(),
                rows_at_first=ROWS_AT_FIRST,
            )
        )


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
