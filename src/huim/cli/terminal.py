"""Text for the terminal. Whatever the data holds, it is shown and never obeyed."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from huim.options.spelling import with_flags
from huim.writers.targets import reporting_failure
from huim.writers.visible import visible

if TYPE_CHECKING:
    import polars as pl


def note(message: str, color: str | None = None) -> None:
    """Write to standard error, with the options in backticks spelled as flags."""
    with suppress(OSError):  # That nobody reads the notes is no reason to stop.
        # While a progress bar is up, `sys.stderr` is its stand-in, which prints above the bar.
        click.secho(visible(with_flags(message)), file=sys.stderr, fg=color)


def say(text: str = "", bold: bool = False) -> None:
    """Write a line of the answer to standard output."""
    click.secho(visible(text), bold=bold or None)


def show_table(frame: pl.DataFrame, percent: Collection[str] = (), err: bool = False) -> None:
    """Write every row of a frame as a table. The columns in `percent` hold shares."""
    from huim.writers.table import table

    for lines in table([frame], percent, terminal_width(err)):
        with reporting_failure("the table"):
            click.echo(lines, err=err)


def terminal_width(err: bool = False) -> int | None:
    """Return the terminal's width, or None if the text goes elsewhere."""
    return shutil.get_terminal_size().columns if (sys.stderr if err else sys.stdout).isatty() else None
