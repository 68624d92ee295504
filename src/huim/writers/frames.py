"""Any frame in any format."""

import io
import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from huim.writers.cells import as_csv_json, as_csv_text, as_json, is_text
from huim.writers.table import table
from huim.writers.targets import Sink

ROWS_AT_ONCE = 100_000


def write_frames(
    frames: Iterable[pl.DataFrame],
    sink: Sink,
    format: str,
    percent: Collection[str] = (),
    about: Sequence[str] = (),
) -> None:
    """Write one or more frames with the same columns. Those in `percent` hold shares."""
    if format == "parquet":
        _write_parquet(iter(frames), sink)
    elif format == "xlsx":
        from huim.writers.workbook import workbook

        sink.write(workbook(frames, percent, about))
    elif format == "table":
        for lines in table(frames, percent):
            sink.write(f"{lines}\n".encode())
    else:
        for place, frame in enumerate(frames):
            if format == "csv" and place == 0:
                sink.write(_header(frame))
            for rows in frame.iter_slices(ROWS_AT_ONCE):
                sink.write(_TEXTS[format](rows).encode())


def _header(frame: pl.DataFrame) -> bytes:
    return pl.DataFrame(schema=dict.fromkeys(frame.columns, pl.String)).write_csv().encode()


def _csv(frame: pl.DataFrame) -> str:
    kinds = frame.schema.items()
    nested = [as_csv_json(pl.col(name), kind).alias(name) for name, kind in kinds if kind.is_nested()]
    texts = [as_csv_text(pl.col(name)) for name, kind in kinds if is_text(kind)]
    return frame.with_columns(*nested, *texts).write_csv(include_header=False)


def _json_lines(frame: pl.DataFrame) -> str:
    members = [f"{json.dumps(name)}:" + as_json(pl.col(name), kind) for name, kind in frame.schema.items()]
    return _lines(frame, "{" + pl.concat_str(members, separator=",") + "}")


def _lines(frame: pl.DataFrame, line: pl.Expr) -> str:
    return f"{frame.select(line.str.join(chr(10))).item()}\n"


_TEXTS = {"csv": _csv, "jsonl": _json_lines}


def _write_parquet(frames: Iterator[pl.DataFrame], sink: Sink) -> None:
    # Statistics of the lists of labels would take most of the time.
    first, second = next(frames), next(frames, None)
    if second is None:
        first.write_parquet(content := io.BytesIO(), statistics=False)
        sink.write(content.getbuffer())
        return
    # Polars cannot add to a Parquet file, so a stream of frames waits on disk until it ends.
    with TemporaryDirectory() as folder:
        paths, whole = [], Path(folder, "whole.parquet")
        try:
            for place, frame in enumerate(chain([first, second], frames)):
                paths.append(Path(folder, f"{place}.arrow"))
                frame.write_ipc(paths[-1], compression="lz4")
            pl.scan_ipc(paths, glob=False).sink_parquet(whole, statistics=False)
        except pl.exceptions.ComputeError as error:  # This is how it reports a full disk.
            raise OSError(str(error)) from error
        with whole.open("rb") as file:
            shutil.copyfileobj(file, sink)
