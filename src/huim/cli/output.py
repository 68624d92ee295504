"""The flags `-o` and `--format`, and the place that they name."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from huim.cli.flags import Option, switch
from huim.cli.terminal import show_table
from huim.errors import OutputError
from huim.options import FILE_KEYWORDS, as_list
from huim.writers.targets import (
    BINARY,
    FRAME_FORMATS,
    Sink,
    check_target,
    format_of,
    opened,
    reporting_failure,
)
from huim.writers.visible import visible

if TYPE_CHECKING:
    import polars as pl

    from huim.results.base import Result

HEADING = "Where the answer goes"
INPUTS = ("source", "sources", *FILE_KEYWORDS)

long_flag = switch("--long", HEADING, "Give each item a row of its own, with its itemset's id, for BI tools.")


@dataclass(frozen=True)
class Output:
    """A file, or standard output if there is no path, and the format to write there."""

    path: Path | None
    format: str
    is_asked_for: bool = True
    """False if neither flag was given."""

    @property
    def is_screen_table(self) -> bool:
        return self.path is None and self.format == "table"

    @contextmanager
    def opened(self) -> Iterator[Sink]:
        """Yield something to write bytes to. A file takes its place only if the block ends well."""
        if self.path is not None:
            with opened(self.path) as file:
                yield file
        else:
            with reporting_failure("to standard output"):
                yield _StandardOutput()

    def write(self, frame: pl.DataFrame, percent: Collection[str] = ()) -> None:
        """Write any frame. A table shows the columns in `percent` as percentages."""
        if self.is_screen_table:
            show_table(frame, percent)
        else:
            self.write_all([frame], percent)

    def write_result(self, result: Result, **how: bool) -> None:
        """Write a result as its `write` would."""
        from huim.results.base import write_to

        with self.opened() as sink:
            write_to(sink, result, self.format, **how)

    def write_all(self, frames: Iterable[pl.DataFrame], percent: Collection[str] = ()) -> None:
        """Write one or more frames with the same columns, as they come."""
        from huim.writers.frames import write_frames

        with self.opened() as sink:
            write_frames(frames, sink, self.format, percent)


class _StandardOutput:
    """Passes bytes on at once. To a terminal, a label's control codes get through in no format."""

    def write(self, data: Any, /) -> None:
        sys.stdout.buffer.write(visible(bytes(data).decode()).encode() if sys.stdout.isatty() else data)
        sys.stdout.buffer.flush()


def output_flags(
    formats: tuple[str, ...] = FRAME_FORMATS,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command `-o` and `--format`. Its function gets an `output` that is known to be writable."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "-o",
            "--output",
            cls=Option,
            heading=HEADING,
            metavar="FILE",
            help="Write to this file, in the format of its extension.",
        )
        @click.option(
            "--format",
            cls=Option,
            heading=HEADING,
            type=click.Choice(formats, case_sensitive=False),
            help=f"Default: {formats[0]}, or what the extension of -o says.",
        )
        @functools.wraps(function)
        def with_output(output: str | None, format: str | None, **others: Any) -> None:
            function(output=_checked(output, format, formats, others), **others)

        return with_output

    return decorate


def _checked(
    name: str | None, format: str | None, formats: tuple[str, ...], others: dict[str, Any]
) -> Output:
    if name is None or name in ("-", "/dev/stdout"):
        if format in BINARY and sys.stdout.isatty():
            raise OutputError(f"A terminal cannot show {format}. Name a file with -o.")
        return Output(None, format or formats[0], is_asked_for=bool(name or format))
    path = Path(name).expanduser()
    check_target(path, inputs=[file for key in INPUTS for file in as_list(others.get(key))])
    return Output(path, format_of(path, format, formats))
