"""Telling what a source is, by its content, and opening it as a table."""

import glob
import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.delimited import SEPARATORS, delimited_table
from huim.readers.formats.frames import frame_table, json_table, lazy_table, polars_errors
from huim.readers.formats.streams import Stream, opened, path_of
from huim.readers.formats.table import Part, Table
from huim.support.wording import listed
from huim.values.distinct import is_text
from huim.values.headers import key_of
from huim.values.labels import label_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".jsonl", ".ndjson", ".json", ".parquet")


def open_table(source: Any, options: ReadOptions, separators: str = SEPARATORS) -> Table:
    """Open a path, a folder, a pattern or a data frame."""
    if isinstance(source, str | os.PathLike):
        source = os.fspath(source)
        if not path_of(source).is_file() and (files := _files_in(source)):
            return _many_files(source, files, options)
    elif table := frame_table(source):
        return table
    elif not hasattr(source, "read"):
        raise InputError(f"Expected a path or a data frame, but found {source!r:.60}.")
    with opened(source) as stream:
        return stream_table(stream.as_utf8(options.get("encoding")), options, separators)


def stream_table(stream: Stream, options: ReadOptions, separators: str = SEPARATORS) -> Table:
    if stream.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from huim.readers.formats.workbooks import workbook_table

        return workbook_table(stream, options)
    if stream.head.startswith(b"PAR1"):
        content = stream.original if isinstance(stream.original, Path) else stream.read()
        return lazy_table(pl.scan_parquet(content, glob=False), stream.name)
    if not stream.head.strip():
        raise InputError(f"{stream.name} is empty.")
    if "json" in stream.suffix or re.match(rb'\s*(\[\s*)?\{\s*["}]', stream.head):
        return json_table(stream)
    if b"\0" in stream.head[:16]:
        raise InputError(
            f"{stream.name} is not text, a workbook or Parquet. If it is UTF-16 with no byte order mark, "
            'give `encoding="utf-16-le"`.'
        )
    return delimited_table(stream, options, separators)


def _files_in(source: str) -> list[Path]:
    """Return the tables in a folder, or the files that match a pattern."""
    path = path_of(source)
    if path.is_dir():
        tables = (file for file in path.rglob("*") if set(TABLE_SUFFIXES) & set(file.suffixes or [""]))
        files = [f for f in tables if not any(part[0] in "._~" for part in f.relative_to(path).parts)]
    elif not path.exists() and re.search(r"[*?[]", source):
        files = [Path(file) for file in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    else:
        return []
    if not (files := sorted(filter(Path.is_file, files))):
        raise InputError(f"There are no tables at {source}.")
    return files


def _many_files(source: str, files: list[Path], options: ReadOptions) -> Table:
    """Put tables with the same columns one under another."""
    name = Path(source).name or source
    parquet = [file for file in files if file.suffix == ".parquet"]
    if parquet and (parquet == files or path_of(source).is_dir()):
        with polars_errors(name):
            return lazy_table(pl.scan_parquet(parquet, hive_partitioning=True, glob=False), name)
    tables = [open_table(file, options) for file in files]
    spellings = [_spellings(table, tables[0]) for table in tables]
    starts = [0]

    def parts() -> list[Part]:
        if len(starts) == 1:
            load(tables[0].headers[:1])
        return [
            Part(file.name, end - start) for file, (start, end) in zip(files, pairwise(starts), strict=True)
        ]

    def load(columns: Sequence[str]) -> pl.DataFrame:
        parts = [t.load([s[c] for c in columns]) for t, s in zip(tables, spellings, strict=True)]
        del starts[1:]
        for part in parts:
            part.columns = list(columns)
            starts.append(starts[-1] + part.height)
        return pl.DataFrame([_stack([part[column] for part in parts]) for column in columns])

    def locate(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return tables[index].locate(row - starts[index])

    return Table(tables[0].headers, load, locate, name, parts=parts)


def _spellings(table: Table, first: Table) -> dict[str, str]:
    """Return how a table spells each of the first table's headers."""
    own = {key_of(header): header for header in table.headers}
    if odd := {key_of(header) for header in first.headers} ^ set(own):
        headers = [header for header in (*first.headers, *table.headers) if key_of(header) in odd]
        raise InputError(f"{first.name} and {table.name} differ in their columns: {listed(headers)}.")
    return {header: header if header in table.headers else own[key_of(header)] for header in first.headers}


def _stack(parts: list[pl.Series]) -> pl.Series:
    if any(map(is_text, parts)):
        parts = [part.cast(pl.String) if is_text(part) else label_text(part) for part in parts]
    return pl.concat([part.to_frame() for part in parts], how="vertical_relaxed").to_series()
