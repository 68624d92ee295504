"""The list of subcommands, and the one place where errors become messages and exit codes."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from huim import __version__
from huim.cli.terminal import note
from huim.errors import HuimError, LimitError

COMMANDS = (
    "bundles",
    "compare",
    "offers",
    "mine",
    "count",
    "inspect",
    "explain",
    "rules",
    "generate",
    "compile",
)
BAD_INPUT, LIMIT, INTERRUPTED = 2, 3, 130


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"huim.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _logging_as_notes():
                return super().invoke(ctx)
        except BrokenPipeError:
            sys.exit(0)  # As in `huim mine ... | head`: the reader has all that it wants.
        except KeyboardInterrupt:
            _fail("Interrupted.", INTERRUPTED)
        except LimitError as error:
            _fail(f"Stopped: {error}", LIMIT)
        except MemoryError:
            _fail("Stopped: there is not enough memory for this.", LIMIT)
        except (HuimError, OSError) as error:
            _fail(f"Error: {error}", BAD_INPUT)


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="huim %(version)s")
def huim() -> None:
    """Find the product combinations that earn the most.

    Start with: huim bundles sales.csv
    """


def _fail(message: str, code: int) -> NoReturn:
    note(message, color="red")
    sys.exit(code)


class _Notes(logging.Handler):
    """Prints each of the library's messages once, such as the one that every uncompiled kernel sends."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            note(message)


@contextmanager
def _logging_as_notes() -> Iterator[None]:
    log, handler = logging.getLogger("huim"), _Notes()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
