"""Itemsets in any format."""

from __future__ import annotations

from typing import TYPE_CHECKING

from huim.errors import OutputError
from huim.writers.display import SHARES, description, for_people
from huim.writers.frames import write_frames
from huim.writers.targets import TEXT_FORMATS, Sink

if TYPE_CHECKING:
    from huim.itemsets import Itemsets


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
        write_frames([for_people(frame) if format == "table" else frame], sink, format, SHARES)


def check_measures(format: str, measures: bool) -> None:
    if measures and format == "spmf":
        raise OutputError("SPMF text has no place for `measures`. Write csv, jsonl, parquet or xlsx.")
