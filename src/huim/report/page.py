"""The report's page: what it says, and the template that lays it out."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import polars as pl
from plotly.offline import get_plotlyjs

from huim.analysis.advice import advice
from huim.analysis.measures import ONE_ITEM, ONE_ORDER
from huim.data.findings import Findings
from huim.options.spelling import as_flags, with_flags
from huim.query.numbers import support
from huim.report.bars import bars
from huim.report.best import Best
from huim.report.network import network
from huim.report.plots import BARS, NETWORK_ITEMS
from huim.report.scatter import scatter
from huim.report.style import NARROW, WIDE, Figure
from huim.writers.visible import visible


class Column(NamedTuple):
    title: str
    meaning: str
    text: str
    """The measure to show."""
    key: str
    """The measure to sort by."""


COLUMNS = (
    Column("Utility", "What these items earned in the baskets that hold all of them.", "utility", "utility"),
    Column(
        "Of total",
        "That utility as a share of what all items earned. Rows overlap, so do not add them up.",
        "share",
        "utility",
    ),
    Column("Baskets", "How many baskets (orders) hold all of the items.", "count", "count"),
    Column(
        "Per basket",
        "What the items earn together in one such basket, on average.",
        "utility_per_basket",
        "utility_per_basket",
    ),
    Column(
        "Lift",
        "How many times more often they are bought together than by chance. 1 means no connection. "
        "Compare only rows with the same number of items.",
        "lift",
        "log10_lift",
    ),
    Column("Bond", "Of the baskets with any of the items, the share that has all of them.", "bond", "bond"),
    Column(
        "Top order",
        "The share of the utility that comes from the largest single order.",
        "top_basket_share",
        "top_basket_share",
    ),
)

# How the query reads in words. The flags beside it are the whole of it.
PHRASES = {
    "top_k": "the best {}",
    "min_length": "at least {} items",
    "max_length": "at most {} items",
    "min_support": "in at least {} baskets",
    "min_utility": "utility of at least {}",
    "min_bond": "bond of at least {}",
    "include": "with {}",
    "exclude": "without {}",
    "kind": "{} itemsets",
}


def page(itemsets: Findings) -> str:
    best, transactions = Best.of(itemsets), itemsets.transactions
    options = {
        name: "FILE" if isinstance(value, Mapping) else value
        for name, value in itemsets.stats.options.items()
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["pieces"] = _pieces
    return templates.get_template("page.html").render(
        data=transactions,
        total=best.money(Decimal(transactions.total_utility)),
        size=len(itemsets),
        selected_from=itemsets.selected_from,
        complete=itemsets.complete,
        notes=[*itemsets.notes, *advice(itemsets)],
        phrases=list(_phrases(options)),
        flags=as_flags(options),
        columns=COLUMNS,
        rows=list(_rows(best)),
        captions=best.captions,
        labels=dict(
            zip(best.captions, transactions.catalogue.labels.gather(list(best.captions)), strict=True)
        ),
        one_order=ONE_ORDER,
        one_item=ONE_ITEM,
        figures={"wide": _figures(best, WIDE), "narrow": _figures(best, NARROW)},
        plotly=get_plotlyjs(),
    )


def _pieces(note: str) -> list[str]:
    """Split a note into prose and flags, by turns."""
    return [with_flags(piece) for piece in re.split(r"(`[^`\n]+`)", note)]


def _phrases(options: dict[str, Any]) -> Iterator[str]:
    for name, phrase in PHRASES.items():
        if (value := options.get(name)) is not None:
            if name == "min_support" and (size := support(value, name)).is_share:
                value = f"{float(size.value * 100):g}% of the"
            yield phrase.format(", ".join(map(str, value)) if isinstance(value, list | tuple) else value)


def _rows(best: Best) -> Iterator[dict[str, Any]]:
    keys = best.numbers.with_columns(pl.col("utility").cast(pl.Float64))
    for parts, numbers, texts in zip(best.parts, keys.to_dicts(), best.texts.to_dicts(), strict=True):
        yield {"codes": [part.code for part in parts], "numbers": numbers, "texts": texts}


def _figures(best: Best, characters: int) -> dict[str, Figure]:
    return {
        "bars": bars(best, BARS, characters),
        "scatter": scatter(best, characters),
        "network": network(best, NETWORK_ITEMS, characters),
    }
