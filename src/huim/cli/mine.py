"""`huim mine`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from huim.cli.flags import Command, switch
from huim.cli.output import HEADING, Output, long_flag, output_flags
from huim.cli.searching import RUNNING, check_local, search_flags
from huim.cli.source import read_source
from huim.cli.terminal import note
from huim.errors import Interrupted, LimitError, OutputError
from huim.writers.targets import ITEMSET_FORMATS

if TYPE_CHECKING:
    from huim.data.transactions import Transactions


@click.command(cls=Command)
@search_flags
@switch("--stats", RUNNING, "Say how long each phase took, the candidates, and the peak memory.")
@switch("--measures", HEADING, "Add lift, bond, each item's part and the other measures.")
@switch("--stream", HEADING, "Write any number of itemsets as they are found, unsorted, in little memory.")
@long_flag
@output_flags(ITEMSET_FORMATS)
def command(
    source: str,
    output: Output,
    spark: str | None,
    stats: bool,
    measures: bool,
    long: bool,
    stream: bool,
    **options: Any,
) -> None:
    """Find the itemsets that earn the most.

    FILE is a sales export (CSV, Excel, Parquet or JSON Lines) or an SPMF file; - is standard input. With no
    options, the answer is an overview of the best earners.

    \b
    huim mine sales.csv
    huim mine sales.csv --top-k 20 --min-length 2 -o report.html
    huim mine mushroom.txt --min-utility 100000 --format spmf
    """
    _check_output(
        output, measures, long, stats, piecemeal="--spark" if spark else "--stream" if stream else None
    )
    rows_meet_bar = stream and output.path is None and sys.stdout.isatty()
    options.setdefault("progress", sys.stderr.isatty() and not rows_meet_bar)
    if spark:
        _mine_on_spark(spark, source, options, output, long)
        return
    check_local(options)
    transactions, options = read_source(source, options)
    if stream:
        _stream(transactions, options, output, long)
    else:
        _mine(transactions, options, output, measures, long, stats)


def _check_output(output: Output, measures: bool, long: bool, stats: bool, piecemeal: str | None) -> None:
    """Refuse now what could not be written after the search."""
    if piecemeal and (measures or stats or output.format == "html"):
        wanted = "--measures" if measures else "--stats" if stats else "A report"
        raise OutputError(f"{wanted} needs the whole answer at once. Leave out {piecemeal}.")
    if long:
        from huim.writers.itemsets import check_format

        check_format(output.format, long=long)


def _mine(
    transactions: Transactions,
    options: dict[str, Any],
    output: Output,
    measures: bool,
    long: bool,
    stats: bool,
) -> None:
    from huim.api.mining import mine
    from huim.cli.answer import show_answer, show_best_so_far, show_stats

    try:
        itemsets = mine(transactions, **options)
    except (LimitError, Interrupted) as stop:
        if stop.has_best and stop.partial:
            show_best_so_far(stop.partial, output)
        raise
    show_answer(itemsets, output, measures, long)
    if stats:
        show_stats(itemsets.stats)


def _stream(transactions: Transactions, options: dict[str, Any], output: Output, long: bool) -> None:
    from huim.api.mining import batches
    from huim.support.wording import counted
    from huim.writers.itemsets import write_batches
    from huim.writers.spmf import tags_for

    with output.opened() as sink:
        size = write_batches(*batches(transactions, **options), sink, output.format, tags_for(options), long)
    note(counted(size, "itemset") + (f", written to {output.path}." if output.path else "."))


def _mine_on_spark(master: str, source: str, options: dict[str, Any], output: Output, long: bool) -> None:
    from huim.cli.on_spark import run
    from huim.writers.itemsets import write_rows
    from huim.writers.spmf import tags_for

    with run(master, source, options) as frames, output.opened() as sink:
        write_rows(frames, sink, output.format, tags_for(options), long)
