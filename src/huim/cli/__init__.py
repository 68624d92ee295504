"""The `huim` command: flags and terminal output, with no logic of its own.

Each subcommand is the `command` of the module with its name, and imports nothing heavy until it runs.
"""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from huim.cli.first_run import share_the_compiling
from huim.cli.group import INTERRUPTED, huim


def main() -> NoReturn:
    """Run the command as a process of its own, which is tuned to start and end quickly."""
    gc.set_threshold(500_000)  # Imports make many objects and little garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and nothing here needs them.
    _reopen_standard_output()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that drafts are removed.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt_once)
    status: list[int] = []
    atexit.register(_skip_teardown, status)  # Registered first, so it runs last.
    share_the_compiling(sys.argv[1:])
    try:
        # Click would expand patterns on Windows, quoted ones too. The readers expand those that name files.
        huim.main(prog_name="huim", windows_expand_args=False)
    except SystemExit as end:
        if isinstance(end.code, int):
            status.append(end.code)
        if end.code == INTERRUPTED:
            _skip_teardown(status)  # now, since Python would first wait for busy threads
        raise


def _reopen_standard_output() -> None:
    """Make it buffered, since an unbuffered write to a full disk can end short without an error."""
    if sys.stdout is None:
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    else:
        sys.stdout = os.fdopen(1, "w", encoding=sys.stdout.encoding, errors="backslashreplace", closefd=False)


def _interrupt_once(*_: object) -> None:
    """Polars raises `KeyboardInterrupt` too. A second one would cut short the removal of drafts."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def _skip_teardown(status: list[int]) -> None:
    """End the process without taking every module apart, which takes longer than a small search."""
    if status:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status[0])
