"""`huim bundles`: what really sells together."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from huim.cli.flags import Command, flags, switch
from huim.cli.output import HEADING, Output, long_flag, output_flags
from huim.cli.source import read_source
from huim.cli.terminal import note, say, show_table
from huim.errors import Interrupted, LimitError
from huim.options import ReadOptions
from huim.options.bundles import BundleQueryOptions, BundleRunOptions
from huim.writers.targets import ITEMSET_FORMATS

if TYPE_CHECKING:
    from huim.results.bundles import Bundles


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@flags(BundleQueryOptions)
@flags(ReadOptions)
@flags(BundleRunOptions)
@switch("--measures", HEADING, "Add lift, bond, each item's part and the other measures.")
@long_flag
@output_flags(ITEMSET_FORMATS)
def command(source: str, output: Output, measures: bool, long: bool, **options: Any) -> None:
    """Find the items that really sell together.

    Gives the 20 bundles that earn the most beyond chance, each family once. Each is tested, with basket size
    and repeat customers allowed for. FILE is a sales export or an SPMF file; - is standard input.

    \b
    huim bundles sales.csv
    huim bundles sales.csv --across Department -o report.html
    huim bundles sales.csv --by Store --top-k 5 --holdout 30%
    """
    from huim.analysis.bundles.question import blaming_by_and_across, question_of, reading_for
    from huim.api.bundling import bundles
    from huim.writers.bundles import headline, holdout_lines, legend
    from huim.writers.itemsets import check_format

    check_format(output.format, long=long)
    question_of(options)
    if sys.stderr.isatty():
        options.setdefault("progress", True)
    with blaming_by_and_across(options):
        transactions, options = read_source(source, options | reading_for(source, options))
    try:
        best = bundles(transactions, **options)
    except (LimitError, Interrupted) as stop:
        if stop.partial:
            _show_the_first(stop.partial, output)
        raise
    if measures or long or not output.is_screen_table:
        output.write_result(best, measures=measures, long=long)
    elif best:
        _show(best)
        for line in ("", *legend(best)):
            note(line)
    note(headline(best) + (f", written to {output.path}." if output.path else "."))
    for line in holdout_lines(best):
        note(line)
    for line in best.notes:
        note(line, "yellow")


def _show(bundles: Bundles, err: bool = False) -> None:
    """Show a table, or one under each group's name."""
    from huim.support.wording import counted
    from huim.writers.bundles import for_people

    for number, (_, part) in enumerate(bundles.parts()):
        if bundles.by:
            title = f"{part.transactions.filters[-1]} ({counted(len(part.transactions), 'basket')})"
            for line in [""] * (number > 0) + [title]:
                note(line) if err else say(line, bold=True)
        show_table(for_people(part), err=err)


def _show_the_first(bundles: Bundles, output: Output) -> None:
    """Show a cut-off answer as a marked table. It never goes where a whole one was expected."""
    from huim.writers.bundles import headline

    aside = not output.is_screen_table
    (note if aside else say)(f"{headline(bundles)}.")
    _show(bundles, err=aside)
    unwritten = f" Nothing was written to {output.path}." if output.path else ""
    note(f"These are the first of the answer, and more may follow them.{unwritten}", "yellow")
