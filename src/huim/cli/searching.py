"""The flags that `huim mine` and `huim count` share."""

from collections.abc import Mapping
from typing import Any

import click

from huim.cli.flags import F, Option, flags
from huim.errors import QueryError
from huim.options import QueryOptions, ReadOptions, RunOptions
from huim.options.sharding import ShardOptions

RUNNING = "How to run the search"


def search_flags(function: F) -> F:
    """Give a command its FILE, every keyword of `huim.mine`, and the flags for Spark."""
    spark = click.option(
        "--spark",
        cls=Option,
        heading=RUNNING,
        metavar="MASTER_URL",
        help="Run on Spark: local[*], spark://host or sc://host. FILE is then Parquet or CSV.",
    )
    source = click.argument("source", metavar="FILE")
    in_help_order = [
        source,
        flags(QueryOptions),
        flags(ReadOptions),
        flags(RunOptions),
        spark,
        flags(ShardOptions),
    ]
    for decorate in reversed(in_help_order):
        function = decorate(function)
    return function


def check_local(options: Mapping[str, Any]) -> None:
    """Refuse bad options for a search on this machine, before any time goes into reading."""
    from huim.query import check

    for name in ShardOptions.__annotations__:
        if name in options:
            raise QueryError(f"`{name}` goes only with `spark`.")
    check(options)
