"""`huim compile`."""

import click

from huim.cli.terminal import note, say
from huim.support.wording import counted


@click.command()
@click.option(
    "--cpu",
    metavar="LEVEL",
    help="The least processor that the code must run on: avx2 (x86-64-v3), avx512 (x86-64-v4), sse4"
    " (x86-64-v2), generic, or native for this very model. By default avx2, where this machine has it.",
)
@click.option(
    "--folder",
    metavar="FOLDER",
    help="Where to put the code. By default HUIM_CACHE_DIR, or else a folder in the Python environment.",
)
def command(cpu: str | None, folder: str | None) -> None:
    """Compile ahead of time, for images and clusters.

    Later runs, on any processor of the level, find the code and start at once.
    """
    from huim.api.compiling import compile

    done = compile(cpu=cpu, folder=folder)
    say(f"{done.folder} holds {counted(done.kernels, 'kernel')} for {done.cpu} processors.")
    if folder is not None:
        note(f"Runs find them where HUIM_CACHE_DIR is {folder}.")
