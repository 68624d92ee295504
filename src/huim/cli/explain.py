"""`huim explain`: one itemset, traced back to its baskets."""

from typing import Any

import click

from huim.cli.flags import Command, Option, flags
from huim.cli.output import HEADING, Output, output_flags
from huim.cli.source import read_source
from huim.cli.terminal import terminal_width
from huim.options import ReadOptions

PARTS = ("measures", "items", "orders", "refunds", "additions")


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@flags(ReadOptions)
@click.option(
    "--show",
    cls=Option,
    heading=HEADING,
    type=click.Choice(PARTS, case_sensitive=False),
    help="Give all of one part. Default: the best of each in a table, and the measures in other formats.",
)
@output_flags()
def command(source: str, items: tuple[str, ...], show: str | None, output: Output, **options: Any) -> None:
    """Show why an itemset earns what it does.

    Gives its measures, the orders that hold it, refunds that were not netted, and the best items to add.
    Each ITEM is a label or a display name, or with --category, a category.
    """
    from huim.api.explaining import explain
    from huim.writers.explanation import SHARES, explanation_text

    explanation = explain(read_source(source, options)[0], items)
    if show is None and output.format == "table":
        with output.opened() as sink:
            for lines in explanation_text(
                vars(explanation), terminal_width() if output.is_screen_table else None
            ):
                sink.write(f"{lines}\n".encode())
    else:
        output.write(getattr(explanation, show or "measures"), SHARES)
