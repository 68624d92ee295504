"""Itemsets in any format but the report, as they are found."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import polars as pl

from huim.data.columns import to_frame
from huim.data.transactions import Transactions
from huim.errors import OutputError
from huim.search.data import Found
from huim.writers.display import SHARES, SIDES, for_people
from huim.writers.frames import write_frames
from huim.writers.targets import TEXT_FORMATS, Sink

_NONE = Found(np.zeros(1, np.int64), np.zeros(0, np.uint8), np.zeros(0, np.int64), np.zeros(0, np.int32))


def write_batches(
    batches: Iterator[Found], transactions: Transactions, sink: Sink, format: str, long: bool
) -> int:
    """Write itemsets as they are found, and return their number."""
    sizes = []

    def tallied(first: Found) -> Iterator[Found]:
        for found in chain([first], batches):
            sizes.append(found.size)
            yield found

    # Waiting for the first batch lets a bad query fail before a header is written.
    stream = tallied(next(batches, _NONE))
    if format in TEXT_FORMATS and not long:
        from huim.writers.text import write_text

        write_text(stream, transactions, sink, format, threads=1)  # The search has the other threads.
    else:
        write_rows(
            (to_frame(found, transactions.catalogue, len(transactions)) for found in stream),
            sink,
            format,
            long,
        )
    return sum(sizes)


def write_rows(frames: Iterable[pl.DataFrame], sink: Sink, format: str, long: bool) -> None:
    """Write one or more frames of itemsets."""
    if long:
        from huim.writers.shapes import long_form

        frames = (long_form(frame, SIDES) for frame in frames)
    elif format == "table":
        frames = (for_people(frame, every_measure=True) for frame in frames)
    write_frames(frames, sink, format, SHARES)


def check_format(format: str, size: int = 0, *, measures: bool = False, long: bool = False) -> None:
    """Refuse what the format has no place for, before any work goes into it."""
    if (measures and format == "spmf") or (long and format in ("spmf", "html")):
        what, wanted = "SPMF text" if format == "spmf" else "The report", "long" if long else "measures"
        raise OutputError(f"{what} has no place for `{wanted}`. Write csv, jsonl, parquet or xlsx.")
    if format == "xlsx":
        from huim.writers.workbook import check_rows

        check_rows(size)
