"""What `huim mine` shows of an answer, and what it says about it."""

import polars as pl

from huim.analysis.advice import advice
from huim.analysis.measures import MARKS
from huim.cli.output import Output
from huim.cli.terminal import note, say, show_table, terminal_width
from huim.data.findings import Findings, Stats
from huim.options.spelling import as_flags
from huim.results.itemsets import Itemsets, captioned
from huim.support.wording import counted
from huim.writers.display import SHARES, for_people, headline, marks_in, shortened

ROWS_ON_SCREEN = 100
NARROW = 100
MOST_MEASURED = 1_000
"""A longer table has no measures unless they are asked for, since they take a pass over the baskets."""


def show_answer(itemsets: Itemsets, output: Output, measures: bool, long: bool) -> None:
    """Write the rows, and then the notes, which so stay in sight."""
    shown = None
    if long or not output.is_screen_table:
        output.write_result(itemsets, measures=measures, long=long)
    elif itemsets:
        shown = _show_rows(itemsets, measures, room=None if output.is_asked_for else terminal_width())
    where = f", written to {output.path}" if output.path else ""
    note(f"{headline(itemsets)}{where}.")
    note_assumptions(itemsets)
    for line in (*itemsets.notes, *advice(itemsets, shown)):
        note(line, color="yellow")


def show_best_so_far(itemsets: Itemsets, output: Output) -> None:
    """Show a cut-off answer as a marked table. It never goes where a whole one was expected."""
    aside = not output.is_screen_table
    rows = captioned(itemsets[:ROWS_ON_SCREEN] if aside else itemsets)
    (note if aside else say)(f"{headline(rows)}.")
    frame = for_people(rows.to_polars(), catalogue=rows.transactions.catalogue)
    show_table(shortened(frame) if terminal_width(aside) else frame, SHARES, err=aside)
    unwritten = f" Nothing was written to {output.path}." if output.path else ""
    note(f"These are only the best so far: better itemsets may be missing.{unwritten}", color="yellow")
    note_assumptions(itemsets)


def show_stats(stats: Stats) -> None:
    phases = ", ".join(f"{phase} {seconds:.3f}" for phase, seconds in stats.phases.items())
    note(f"Algorithm: {stats.algorithm}, on {counted(stats.threads, 'thread')}")
    note(f"Seconds: {stats.seconds:.3f} ({phases})")
    note(f"Candidates: {stats.candidates:,}")
    if stats.peak_memory:
        note(f"Peak memory of the process: {stats.peak_memory / 1e6:,.0f} MB")
    for rule, joins in stats.pruned.items():
        note(f"Joins saved by {rule}: {joins:,}")


def _show_rows(itemsets: Itemsets, measures: bool, room: int | None) -> pl.DataFrame | None:
    """Show the whole table or, given the `room` of a terminal, what is easy to take in there.

    Return the rows' measures, if they were taken.
    """
    is_cut = room is not None and "top_k" not in itemsets.stats.options
    rows = captioned(itemsets[:ROWS_ON_SCREEN] if is_cut else itemsets)
    is_measured = measures or len(rows) <= MOST_MEASURED
    frame = rows.measures() if is_measured else rows.to_polars()
    cells = for_people(frame, measures, rows.transactions.catalogue)
    if room is not None and not measures:
        cells = shortened(cells).drop(["per basket", "bond"] * (room < NARROW), strict=False)
    show_table(cells, SHARES)
    for word in marks_in(frame) if is_measured else ():
        note(f'"Rests on {word}" means that {MARKS[word][1]}.')
    if len(rows) < len(itemsets):
        note(f"Only the first {len(rows):,} are shown. For all, add -o FILE or --format table.", "yellow")
    return frame if is_measured else None


def note_assumptions(itemsets: Findings) -> None:
    if assumed := itemsets.stats.assumed:
        note(f"Assumed: {as_flags({name: itemsets.stats.options[name] for name in assumed})}")
