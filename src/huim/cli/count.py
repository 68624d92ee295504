"""`huim count`."""

import sys
from typing import Any

import click

from huim.cli.flags import Command
from huim.cli.searching import check_local, search_flags
from huim.cli.source import read_source
from huim.cli.terminal import say


@click.command(cls=Command)
@search_flags
def command(source: str, spark: str | None, **options: Any) -> None:
    """Count the itemsets that a query would give.

    Nothing is held, so this shows cheaply whether a threshold is too low. No option is assumed.

    \b
    huim count mushroom.txt --min-utility 100000
    """
    options.setdefault("progress", sys.stderr.isatty())
    if spark:
        from huim.cli.on_spark import count as count_on_spark

        say(str(count_on_spark(spark, source, options)))
    else:
        from huim.api.mining import count

        check_local(options)
        transactions, options = read_source(source, options)
        say(str(count(transactions, **options)))
