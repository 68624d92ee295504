"""`huim offers`: what to offer with every item, or with a cart."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from huim.cli.flags import Command, Option, flags
from huim.cli.output import Output, output_flags
from huim.cli.source import read_source
from huim.cli.terminal import note, say, show_table
from huim.errors import OutputError
from huim.options import ReadOptions
from huim.options.offering import OfferOptions
from huim.writers.targets import FRAME_FORMATS

if TYPE_CHECKING:
    from huim.results.offers import Offers

ITEMS_ON_SCREEN = 10


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@click.option(
    "--cart",
    cls=Option,
    heading="What to offer",
    metavar="ITEM",
    multiple=True,
    help="Make offers for a cart with this item, and no table. Repeatable, or a list with commas.",
)
@flags(OfferOptions)
@flags(ReadOptions)
@output_flags((*FRAME_FORMATS, "html"))
def command(source: str, cart: tuple[str, ...], output: Output, **options: Any) -> None:
    """Find the best offers for every item, or for a cart.

    Each offer comes with its reason. It is never in the cart, and never a fee such as postage. Where too
    little was bought with the cart, offers come from its category and then from the best sellers.
    """
    from huim.api.offering import checked, learned, reading_options, with_table
    from huim.results.offers import Trial

    asked = checked(options)
    if cart and output.format == "html":
        raise OutputError("The page shows every item's offers. For a cart, choose another format.")
    transactions, _ = read_source(source, reading_options(source, options))
    offers = learned(transactions, asked)
    if cart:
        _show_cart(offers, cart, output)
    else:
        _show_table(with_table(offers), output)
    for line in offers.notes:
        note(line, "yellow")
    if isinstance(trial := offers.trial, Trial):
        from huim.writers.display import origin

        aside = not output.is_screen_table
        tell = note if aside else say
        tell("")
        tell(f"Tried on {origin(trial.transactions)}, with one item of each hidden:")
        show_table(trial.frame, ("hits", "coverage"), err=aside)
        tell(" ".join(trial.notes))


def _show_table(offers: Offers, output: Output) -> None:
    from huim.writers.offers import by_item, headline

    rows = offers.frame
    is_cut = output.is_screen_table and sys.stdout.isatty() and not output.is_asked_for
    if is_cut:
        rows = rows.filter(rows["item"].rle_id() < ITEMS_ON_SCREEN)
        if rows.height:
            show_table(by_item(rows), ("confidence",))
    else:
        output.write_result(offers)
    note(headline(offers) + (f", written to {output.path}." if output.path else "."))
    if rows.height < len(offers):
        note(
            f"Shown: the {ITEMS_ON_SCREEN} commonest items. For all, add -o FILE or --format table.", "yellow"
        )


def _show_cart(offers: Offers, typed: tuple[str, ...], output: Output) -> None:
    from huim.support.wording import listed

    cart = [item for text in typed for item in offers.carts.split(text)]
    rows = offers.recommend(cart, offers.options["per_item"])
    if output.format == "table":
        rows = rows.select(offer="offer_name" if "offer_name" in rows.columns else "offer", reason="reason")
        rows = rows.cast({"offer": str})
    output.write(rows)
    if unknown := [item for item in cart if not offers.carts.matching(item)]:
        note(f"Passed over, since the data has no such item: {listed(unknown)}.", "yellow")
