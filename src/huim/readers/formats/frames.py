"""Data frames of pandas, Polars and Arrow, and the files that hold typed columns."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.readers.formats.streams import Stream, to_utf8
from huim.readers.formats.table import Table, row_of_frame
from huim.readers.headers import distinct_headers, has_role
from huim.support.threads import in_threads

JSON_PIECE = 1 << 22


def frame_table(source: Any) -> Table | None:
    """Return a data frame as a table, or None for anything else."""
    library = type(source).__module__.partition(".")[0]
    if library == "pyspark":
        raise InputError(
            "This is a Spark DataFrame. Mine it with huim.spark.mine, or convert it with toArrow()."
        )
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        return _pandas_table(source)
    with polars_errors("The data frame"):
        if isinstance(source, pl.DataFrame | pl.LazyFrame):
            return lazy_table(source.lazy())
        if library == "pyarrow" and hasattr(source, "scanner"):
            return lazy_table(pl.scan_pyarrow_dataset(source))
        if (
            hasattr(source, "__arrow_c_stream__")
            and library != "pandas"
            and not isinstance(source, pl.Series)
        ):
            return lazy_table(pl.DataFrame(source).lazy())
    return None


def records_table(records: Iterable[Any], name: str | None = None) -> Table:
    """Return mappings of column to value, such as `csv.DictReader` yields, as a table."""
    records = list(records)
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError(f"Each row of {name or 'a table'} must map the columns' names to their values.")
    with polars_errors(name or "The records"):
        return lazy_table(
            pl.DataFrame(records, strict=False, infer_schema_length=None).lazy(), name, is_typed=name is None
        )


def lazy_table(rows: pl.LazyFrame, name: str | None = None, is_typed: bool = True) -> Table:
    """Return a table that reads only the columns it is asked for. A list of an order's lines becomes rows."""
    locate: Callable[[int], str] = (lambda row: f"{name}, row {row + 1}") if name else row_of_frame
    with polars_errors(name or "The data frame"):
        schema = rows.collect_schema()
        lists = [column for column, dtype in schema.items() if isinstance(dtype, pl.List)]
        if lines := [column for column in lists if has_role(column, "name") or column.lower() == "lines"]:
            rows, locate = (
                _flatten(rows, lines[0], schema),
                lambda row: f"{name or 'The data'}, item {row + 1}",
            )
        headers = [column for column, dtype in rows.collect_schema().items() if _is_flat(dtype)]

    def load(columns: Sequence[str]) -> pl.DataFrame:
        with polars_errors(name or "The data frame"):
            return rows.select(pl.selectors.by_name(columns)).collect()

    return Table(headers, load, locate, name, is_typed)


def _is_flat(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or isinstance(dtype, pl.Object | pl.Duration | pl.Binary))


def _flatten(rows: pl.LazyFrame, column: str, schema: pl.Schema) -> pl.LazyFrame:
    """Give each element its own row. A field with the name of one of the order's gets the prefix `item`."""
    rows = rows.explode(column)
    inner = rows.collect_schema()[column]
    if not isinstance(inner, pl.Struct):
        return rows
    names = [
        f"item {f.name}" if f.name in schema or f.name in ("name", "title") else f.name for f in inner.fields
    ]
    return rows.with_columns(pl.col(column).struct.rename_fields(names)).unnest(column)


def json_table(stream: Stream) -> Table:
    """Read JSON Lines, or one JSON array of objects."""
    content = to_utf8(stream.read())
    is_array = stream.head.lstrip().startswith(b"[")
    try:
        rows = pl.read_json(content, infer_schema_length=None) if is_array else _json_lines(content)
    except pl.exceptions.PolarsError:  # Python's parser takes NaN, and can say where a fault is.
        lines = [content] if is_array else content.splitlines()
        records = [_record(line, number, stream.name) for number, line in enumerate(lines) if line.strip()]
        return records_table(records[0] if is_array else records, stream.name)
    return lazy_table(rows.lazy(), stream.name, is_typed=False)


def _json_lines(content: bytes) -> pl.DataFrame:
    """Any line may bring a new key or type. Polars looks for those on one thread, so it is given pieces."""
    file = io.BytesIO(content)
    pieces = filter(bytes.strip, iter(lambda: file.read(JSON_PIECE) + file.readline(), b""))
    frames = in_threads(lambda piece: pl.read_ndjson(piece, infer_schema_length=None), pieces)
    return pl.concat(frames, how="diagonal_relaxed")


def _record(line: bytes, number: int, name: str) -> Any:
    try:
        return json.loads(line, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {number + error.lineno} is not JSON: {error.msg}.") from None


def _pandas_table(frame: Any) -> Table:
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    headers = distinct_headers([str(column) for column in frame.columns])

    def load(columns: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame(
            [_from_pandas(frame.iloc[:, headers.index(name)]).rename(name) for name in columns]
        )

    return Table(headers, load, is_typed=True)


def _from_pandas(column: Any) -> pl.Series:
    """Convert a column. One of mixed Python objects, as a spreadsheet's ids often are, becomes text."""
    try:
        series = pl.from_pandas(column)
        if isinstance(series, pl.Series) and _is_flat(series.dtype):
            return series
    except (ImportError, OverflowError, TypeError, ValueError):
        pass
    return pl.Series(map(str, column), dtype=pl.String).set(pl.Series(column.isna().to_numpy()), None)


@contextmanager
def polars_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{name} cannot be read: {str(error).splitlines()[0]}") from error
