"""The list of subcommands, and the one place where errors become messages and exit codes."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from huim.cli.terminal import note
from huim.errors import HuimError, LimitError

COMMANDS = ("mine", "count", "inspect", "explain", "rules", "generate")
BAD_INPUT, LIMIT, INTERRUPTED = 2, 3, 130


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        try:
            command: click.Command = import_module(f"huim.cli.{cmd_name}").command
        except ModuleNotFoundError:  # TODO remove once every command has landed
            return None
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _announcing_compilation():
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
@click.version_option(package_name="huim", message="huim %(version)s")
def huim() -> None:
    """Find the product combinations that earn the most.

    Start with: huim mine sales.csv
    """


def _fail(message: str, code: int) -> NoReturn:
    note(message, color="red")
    sys.exit(code)


class _FirstRecord(logging.Handler):
    said = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.said:
            self.said = True
            note(record.getMessage())


@contextmanager
def _announcing_compilation() -> Iterator[None]:
    """Say that kernels are being compiled, once, however many there are."""
    log, handler = logging.getLogger("huim.compiling"), _FirstRecord()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
