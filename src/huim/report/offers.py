"""The page of `offers`: what to offer with each item and why, and how the offers did on later baskets."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from huim.data.transactions import Transactions
from huim.report.drawing.ranking import Entry, Ranking, measure
from huim.report.facts import limits, only_the_first
from huim.report.names import names_of
from huim.report.page import Page, Plot
from huim.report.table import Column, Offer, Row, Table
from huim.report.wording import Money, for_everyone, percent, sentence, whole
from huim.support.wording import counted

MOST_OFFERS = 25_000
"""A browser stays quick with this many."""
METHOD = (
    "Each item's offers are those for a cart that holds it alone. Where the sales say too little about "
    "an item, its offers come from its category, and then from the best sellers.",
)


def render(
    offers: pl.DataFrame,
    data: Transactions,
    options: Mapping[str, Any],
    notes: Sequence[str] = (),
    trial: pl.DataFrame | None = None,
) -> str:
    """`offers` has the rows of `Offers`, and `trial` a row for the offers and then one for best sellers."""
    n_items, money = offers["item"].n_unique(), Money.of(data.catalogue, data.total_utility)
    table = _table(offers, data)
    return Page(
        "What to offer",
        "offers",
        f"Here is what to offer with {'each of ' * (n_items > 1)}{counted(n_items, 'item')}."
        if n_items
        else "There are no offers.",
        _lead(table, trial) if n_items else "",
        data,
        money,
        options,
        METHOD,
        notes,
        cautions=[
            *for_everyone(notes, money, not n_items),
            *only_the_first(len(table.rows), n_items, "item"),
        ],
        facts=[
            (
                "Chosen for",
                "The chance of a sale" if options.get("rank") == "hits" else f"Expected {money.word}",
            ),
            *limits(options, data.catalogue, money),
        ],
        plots=[] if trial is None else [_trial(trial, money)],
        table=table,
    ).html()


def _table(offers: pl.DataFrame, data: Transactions) -> Table:
    """Give each item a row, with those in the most baskets first."""
    by_sales = offers.sort("item_count", "item", "rank", descending=[True, False, False])
    lines = by_sales.with_columns(row=pl.col("item").rle_id())
    if len(lines) > MOST_OFFERS:
        lines = lines.filter(pl.col("row") < max(1, lines["row"][MOST_OFFERS]))
    catalogue = data.catalogue
    items, offered = (catalogue.codes_of(lines[side].to_list()) for side in ("item", "offer"))
    names = names_of(catalogue, [*items, *offered])
    reasons = [
        reason.replace(f" with {names[item].caption} ", " with this item ", 1)
        for item, reason in zip(items, lines["reason"], strict=True)
    ]
    rows: dict[int, list[Offer]] = {}
    for item, offer, reason in zip(items, offered, reasons, strict=True):
        rows.setdefault(item, []).append(Offer(names[offer].caption, reason))
    baskets = lines.unique("row", maintain_order=True)["item_count"]
    download = lines.select(
        "row",
        pl.Series("Item", [names[code].caption for code in items], pl.String),
        pl.col("rank").alias("Rank"),
        pl.Series("Offer", [names[code].caption for code in offered], pl.String),
        pl.Series("Reason", reasons, pl.String),
        *(
            []
            if catalogue.names is None
            else [pl.col("item").alias("Item code"), pl.col("offer").alias("Offer code")]
        ),
    )
    return Table(
        "item",
        [Row([item], offers=own) for item, own in rows.items()],
        [
            Column(
                "Baskets",
                "How many baskets (orders) had the item. Those with the most come first.",
                baskets,
                whole,
            )
        ],
        {item: names[item] for item in rows},
        download=download,
    )


def _lead(table: Table, trial: pl.DataFrame | None) -> str:
    if trial is None:
        [code], _, _, (offer, *_) = table.rows[0]
        return sentence("With <b>{}</b>, for example, offer <b>{}</b>.", table.names[code].short, offer.name)
    ours, theirs = trial["hits"]
    return sentence(
        "In {} with one item hidden, one of the offers was that item <b>{}</b> of the time. "
        "With best sellers as the offers, it was {} of the time.",
        counted(trial["carts"][0], "later basket"),
        percent(ours),
        percent(theirs),
    )


def _trial(trial: pl.DataFrame, money: Money) -> Plot:
    measures = [
        measure({"Named the hidden item": (trial["hits"], percent)}),
        measure({f"Its {money.word}, per basket tried": (trial["money"], money.mean)}),
        measure({"Items ever offered": (trial["coverage"], percent)}),
    ]
    caption = (
        "One item was hidden in each later basket, and offers were made for the rest of it. "
        "This shows how well they foresee what people buy, not how much more they would buy."
    )
    entries = [Entry(None, ["These offers"]), Entry(None, ["Best sellers"])]
    return Plot("ranking", "Do the offers beat best sellers?", caption, Ranking(entries, measures))
