"""`huim inspect`: a first look at a file."""

from typing import Any

import click

from huim.cli.flags import Command, flags
from huim.cli.source import read_source
from huim.cli.terminal import terminal_width
from huim.options import ReadOptions
from huim.options.reading import INSPECTION_SECONDS
from huim.options.spelling import with_flags


@click.command(cls=Command)
@click.argument("source", metavar="FILE")
@flags(ReadOptions)
@click.option(
    "--time-limit",
    type=float,
    default=INSPECTION_SECONDS,
    metavar="SECONDS",
    help=f"The longest that each search for a threshold may take. Default: {INSPECTION_SECONDS:g}.",
)
def command(source: str, time_limit: float, **options: Any) -> None:
    """Show how a file is read, what is in it, and thresholds to try."""
    from huim.api.inspecting import inspect

    inspection = inspect(read_source(source, options)[0], time_limit=time_limit)
    for text in inspection.description(terminal_width()):
        click.echo(text)
    for text in inspection.suggestions():
        click.echo(with_flags(text))
