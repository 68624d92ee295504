"""`huim inspect`: a first look at a file."""

from typing import Any

import click

from huim.cli.flags import Command, flags
from huim.cli.source import read_source
from huim.cli.terminal import note, terminal_width
from huim.options import ReadOptions, those_of
from huim.options.reading import INSPECTION_SECONDS
from huim.options.spelling import as_flags, with_flags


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
@click.option("--save", metavar="FILE", help="Write the reading to this TOML file, for use with --config.")
def command(source: str, time_limit: float, save: str | None, **options: Any) -> None:
    """Show how a file is read, what is in it, and thresholds to try."""
    from huim.api.inspecting import inspect, save_reading

    data, _ = read_source(source, options)
    if save is not None:
        save_reading(data, those_of(ReadOptions, options), save)
        note(f"Saved the reading, but for any `since` and `until`. Use it with {as_flags({'config': save})}")
    inspection = inspect(data, time_limit=time_limit)
    for text in inspection.description(terminal_width()):
        click.echo(text)
    for text in inspection.suggestions():
        click.echo(with_flags(text))
