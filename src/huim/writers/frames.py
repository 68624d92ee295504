"""Any frame in any format."""

import io
from collections.abc import Collection, Iterable

import polars as pl

from huim.writers.cells import as_json
from huim.writers.table import table
from huim.writers.targets import Sink


def write_frames(
    frames: Iterable[pl.DataFrame], sink: Sink, format: str, percent: Collection[str] = ()
) -> None:
    """Write frames that have the same columns. The columns in `percent` hold shares."""
    for place, frame in enumerate(frames):
        if format == "table":
            for lines in table(frame, percent, header=place == 0):
                sink.write(f"{lines}\n".encode())
        elif format == "csv":
            cells = [
                as_json(pl.col(n), k).alias(n) for n, k in frame.schema.items() if isinstance(k, pl.List)
            ]
            sink.write(frame.with_columns(cells).write_csv(include_header=place == 0).encode())
        elif format == "jsonl":
            sink.write(frame.write_ndjson().encode())
        elif format == "parquet":
            frame.write_parquet(buffer := io.BytesIO())
            sink.write(buffer.getbuffer())
