"""Itemsets in any format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from huim.data.columns import to_frame
from huim.data.transactions import Transactions
from huim.errors import OutputError
from huim.search.data import Found
from huim.writers.display import SHARES, description, for_people
from huim.writers.frames import write_frames
from huim.writers.targets import TEXT_FORMATS, Sink

if TYPE_CHECKING:
    from huim.results.itemsets import Itemsets

_NONE = Found(np.zeros(1, np.int64), np.zeros(0, np.uint8), np.zeros(0, np.int64), np.zeros(0, np.int32))


def write_itemsets(itemsets: Itemsets, sink: Sink, format: str, measures: bool = False) -> None:
    """Write a whole answer. The report has its measures without being asked."""
    check_measures(format, measures)
    if format == "html":
        from huim.report import render

        sink.write(render(itemsets).encode())
    elif format in TEXT_FORMATS and not measures:
        from huim.writers.text import write_text

        write_text([itemsets.found], itemsets.transactions, sink, format, itemsets.stats.threads)
    elif format == "xlsx":
        from huim.writers.workbook import check_rows, workbook

        check_rows(len(itemsets))
        frame = itemsets.measures() if measures else itemsets.to_polars()
        sink.write(workbook([frame], SHARES, [*description(itemsets), *itemsets.transactions.notes]))
    else:
        frame = itemsets.measures() if measures else itemsets.to_polars()
        write_rows([frame], sink, format)


def write_batches(batches: Iterator[Found], transactions: Transactions, sink: Sink, format: str) -> int:
    """Write itemsets as they are found, and return their number."""
    sizes = []

    def tallied(first: Found) -> Iterator[Found]:
        for found in chain([first], batches):
            sizes.append(found.size)
            yield found

    # Waiting for the first batch lets a bad query fail before a header is written.
    stream = tallied(next(batches, _NONE))
    if format in TEXT_FORMATS:
        from huim.writers.text import write_text

        write_text(stream, transactions, sink, format, threads=1)  # The search has the other threads.
    else:
        write_rows((to_frame(found, transactions) for found in stream), sink, format)
    return sum(sizes)


def write_rows(frames: Iterable[pl.DataFrame], sink: Sink, format: str) -> None:
    """Write one or more frames of itemsets."""
    if format == "table":
        frames = (for_people(frame, every_measure=True) for frame in frames)
    write_frames(frames, sink, format, SHARES)


def check_measures(format: str, measures: bool) -> None:
    if measures and format == "spmf":
        raise OutputError("SPMF text has no place for `measures`. Write csv, jsonl, parquet or xlsx.")
