"""`huim rules`: what to offer with what."""

import sys
from typing import Any

import click

from huim.cli.flags import Command, flags
from huim.cli.output import Output, long_flag, output_flags
from huim.cli.source import read_source
from huim.cli.terminal import note, terminal_width
from huim.options import QueryOptions, ReadOptions, RunOptions
from huim.options.rules import RuleFilters
from huim.writers.targets import FRAME_FORMATS

ROWS_ON_SCREEN = 100
WIDE = 110
"""The columns that a terminal needs to show a rule's two sides apart."""


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@flags(RuleFilters)
@flags(QueryOptions)
@flags(ReadOptions)
@flags(RunOptions)
@long_flag
@output_flags((*FRAME_FORMATS, "spmf"))
def command(source: str, output: Output, long: bool, **options: Any) -> None:
    """Find what to offer with what.

    Mines itemsets as `huim mine` does, and splits each into rules: if a basket has the antecedent, offer the
    consequent. Without a threshold or --top-k, these are the best 100 itemsets that have a rule which passes.
    --max-results and --time-limit apply to the itemsets and to the rules.
    """
    from huim.analysis.advice import advice
    from huim.api import cross_selling
    from huim.cli.answer import note_assumptions
    from huim.support.wording import counted
    from huim.writers.display import headline

    options.setdefault("progress", sys.stderr.isatty())
    transactions, options = read_source(source, options)
    rules = cross_selling.rules(transactions, **options)
    itemsets = rules.itemsets
    assert itemsets is not None
    is_cut = output.is_screen_table and sys.stdout.isatty() and not output.is_asked_for
    shown = rules[:ROWS_ON_SCREEN] if is_cut else rules
    if long or not output.is_screen_table:
        output.write_result(shown, long=long)
    elif shown:
        output.write(shown.summary(narrow=(terminal_width() or WIDE) < WIDE), ("confidence",))
    where = f", written to {output.path}" if output.path else ""
    note(f"{counted(len(rules), 'rule')}, out of {headline(itemsets)}{where}.")
    if len(shown) < len(rules):
        note(f"Shown: the first {len(shown)}. For all, add -o FILE or --format table.", "yellow")
    note_assumptions(itemsets)
    for line in dict.fromkeys([*itemsets.notes, *(rules.notes if itemsets else ()), *advice(itemsets)]):
        note(line, "yellow")
