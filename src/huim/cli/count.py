"""`huim count`."""

import sys
from typing import Any

import click

from huim.cli.flags import Command, flags
from huim.cli.source import read_source
from huim.cli.terminal import say
from huim.options import QueryOptions, ReadOptions, RunOptions


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@flags(QueryOptions)
@flags(ReadOptions)
@flags(RunOptions)
def command(source: str, **options: Any) -> None:
    """Count the itemsets that a query would give.

    Nothing is held, so this shows cheaply whether a threshold is too low. No option is assumed.

    \b
    huim count mushroom.txt --min-utility 100000
    """
    from huim.mining import count
    from huim.query import check

    check(options)
    options.setdefault("progress", sys.stderr.isatty())
    transactions, options = read_source(source, options)
    say(str(count(transactions, **options)))
