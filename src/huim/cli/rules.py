"""`huim rules`: what to offer with what."""

import sys
from typing import Any

import click

from huim.cli.flags import Command, flags
from huim.cli.output import Output, output_flags
from huim.cli.source import read_source
from huim.cli.terminal import note, terminal_width
from huim.options import QueryOptions, ReadOptions, RunOptions
from huim.options.rules import RuleFilters

ROWS_ON_SCREEN = 100
WIDE = 110
"""The columns that a terminal needs to show a rule's two sides apart."""


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@flags(RuleFilters)
@flags(QueryOptions)
@flags(ReadOptions)
@flags(RunOptions)
@output_flags()
def command(source: str, output: Output, **options: Any) -> None:
    """Find what to offer with what.

    Mines itemsets as `huim mine` does, and splits each into rules: if a basket has the antecedent, offer the
    consequent. --max-results and --time-limit apply to the itemsets and to the rules.
    """
    from huim.analysis.cross_selling import SHARES
    from huim.api.cross_selling import mine_rules
    from huim.cli.answer import note_assumptions
    from huim.support.wording import counted
    from huim.writers.display import headline

    options.setdefault("progress", sys.stderr.isatty())
    itemsets, rules = mine_rules(*read_source(source, options))
    is_cut = output.is_screen_table and sys.stdout.isatty() and not output.is_asked_for
    shown = rules[:ROWS_ON_SCREEN] if is_cut else rules
    if shown or not output.is_screen_table:
        is_narrow = output.is_screen_table and (terminal_width() or WIDE) < WIDE
        output.write(shown.summary(is_narrow) if output.format == "table" else shown.to_polars(), SHARES)
    where = f", written to {output.path}" if output.path else ""
    note(f"{counted(len(rules), 'rule')}, out of {headline(itemsets)}{where}.")
    if len(shown) < len(rules):
        note(f"Shown: the first {len(shown)}. For all, add -o FILE or --format table.", "yellow")
    note_assumptions(itemsets)
    for line in (*itemsets.notes, *(rules.notes if itemsets else ()), *itemsets.advice()):
        note(line, "yellow")
