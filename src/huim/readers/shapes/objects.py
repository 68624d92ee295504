"""Telling what a Python object holds: lines of sales, a matrix, or baskets."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.cells import COLLECTIONS, NESTED, is_blank
from huim.readers.formats.documents import records_in
from huim.readers.formats.frames import frame_table, is_pandas, lazy_table
from huim.readers.formats.patterns import UNNAMED_LINES, is_order_id, looks_like_lines
from huim.readers.formats.records import cursor_table, records_table, rows_table
from huim.readers.formats.table import Table, holds_sales
from huim.readers.headers import header_score
from huim.readers.shapes.matrices import array_matrix, sparse_frame_matrix
from huim.readers.shapes.unfolded import Unfolded

FIRST = 200
"""How many records are looked at."""
ONE_HOT = ({"0", "1"}, {"0.0", "1.0"}, {"False", "True"})

Held = Table | Unfolded | Sequence[Any]


def held_by(source: Any, options: ReadOptions) -> Held:
    """Return a table, a matrix that is unfolded already, or ready baskets."""
    shape = options.get("shape")
    may_be_sparse = is_pandas(source) and shape in (None, "matrix") and not _names_columns(options)
    if found := (sparse_frame_matrix(source) if may_be_sparse else None) or frame_table(source):
        return found
    if hasattr(source, "tocoo") and len(source.shape) == 2:
        return array_matrix(source)
    if hasattr(source, "fetchall") and hasattr(source, "description"):
        return cursor_table(source)
    if isinstance(source, np.ndarray) and source.ndim in (1, 2):
        return _in_array(np.asarray(source), options)
    if isinstance(source, Mapping) and any(isinstance(value, NESTED) for value in source.values()):
        return _in_mapping(source, options)
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping | np.ndarray):
        raise InputError(f"Expected a path, a data frame or a list of baskets, but found {source!r:.60}.")
    return _in_records(source if isinstance(source, list) else list(source), options)


def _in_array(array: Any, options: ReadOptions) -> Held:
    if array.dtype.names:
        return lazy_table(pl.from_numpy(array).lazy())
    if array.ndim == 2 and not _names_columns(options) and _is_matrix(array, options.get("shape")):
        return array_matrix(array)
    return _in_records(array.tolist(), options)


def _names_columns(options: ReadOptions) -> bool:
    return bool(options.get("order") or options.get("item"))


def _in_mapping(source: Mapping[Any, Any], options: ReadOptions) -> Held:
    """Read columns by their names, baskets by their ids, or an API's answer with the orders under a key."""
    values = [list(value) if isinstance(value, COLLECTIONS) else value for value in source.values()]
    records, _ = records_in(dict(zip(source, values, strict=True)), options, "The mapping")
    if len(records) == 1 and all(
        isinstance(v, list) and not any(isinstance(one, NESTED) for one in v) for v in values
    ):
        raise InputError(
            "A mapping of lists could be columns or baskets. "
            "Give a data frame of the columns, or a list of the baskets."
        )
    return records_table(records)


def _is_matrix(array: Any, shape: str | None) -> bool:
    """Whether an array's rows hold a number for each item, rather than the items' own numbers."""
    if shape or array.dtype.kind not in "biuf" or not array.size:
        return shape == "matrix"
    top = np.nan_to_num(array[:FIRST].astype(float))
    if np.isin(top, (0, 1)).all():
        return bool(array.shape[1] > 1)
    # No list of items has the item 0 twice, and padding leaves its gaps at a row's end.
    is_absent, zeros = top == 0, (array[:FIRST] == 0).sum(axis=1)
    has_gaps = (is_absent[:, :-1] & ~is_absent[:, 1:]).any()
    if has_gaps and zeros.max() != 1 and is_absent.any(axis=0).mean() > 0.75:
        return True
    if (zeros > 1).sum() > max(1, len(top) / 5):
        raise InputError(
            'The rows could have a column for each item, which is `shape="matrix"`, or list item numbers of '
            'which 0 is one, which is `shape="baskets"`. If 0 only pads the rows, put NaN in its place.'
        )
    return False


def _in_records(records: list[Any], options: ReadOptions) -> Held:
    first = records[0] if records else None
    if fields := _fields(first):
        rows = [dataclasses.astuple(r) for r in records] if dataclasses.is_dataclass(first) else records
        return rows_table(fields, rows)
    if isinstance(first, Mapping):
        return records_table(records) if _are_rows(records[:FIRST], options) else records
    if all(isinstance(row, list | tuple | np.ndarray) for row in records[:FIRST]) and records:
        return _in_rows(records, options)
    return records_table(records) if _names_columns(options) else records


def _fields(record: Any) -> list[str]:
    """Return the columns of a named tuple, a data class or a database's row."""
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record)]
    if names := getattr(record, "_fields", None) or getattr(record, "__fields__", None):
        return list(names)
    return list(record.keys()) if type(record).__module__ == "sqlite3" else []


def _are_rows(records: list[Any], options: ReadOptions) -> bool:
    """Whether mappings are a table's rows, rather than baskets of item to utility."""
    shape = options.get("shape")
    if not all(isinstance(record, Mapping) for record in records):
        return False
    keys = [str(key) for key in records[0]]
    values = [value for record in records for value in record.values()]
    if shape in ("lines", "matrix") or _names_columns(options) or any(isinstance(v, NESTED) for v in values):
        return True
    if shape == "baskets":
        return False
    first = records[0].keys()
    if holds_sales(keys, options) or (header_score(keys, []) >= 2 and all(first & r.keys() for r in records)):
        return True
    if len(keys) < 2 or keys != list(first) or any(record.keys() != first for record in records):
        return False
    has_words = any(isinstance(value, str) and not value.lstrip("-+. ")[:1].isdigit() for value in values)
    if has_words or (len(records) > 2 and _is_one_hot(values)):
        return True
    ids = [record[keys[0]] for record in records]
    if len(ids) >= 8 and is_order_id(ids):
        raise InputError(
            f"Every record has the keys {keys!r:.80}. If they are lines of sales, name the columns with "
            '`order` and `item`. If each is a basket of item to utility, give `shape="baskets"`.'
        )
    return False


def _is_one_hot(values: list[Any]) -> bool:
    """Whether these are the cells of a matrix. Among other numbers, 0 is a utility like any."""
    return any(map(is_blank, values)) or {str(value) for value in values} in ONE_HOT


def _in_rows(rows: list[Any], options: ReadOptions) -> Held:
    """Read rows of values. They are lists of items unless they show that their places have a meaning."""
    shape, width = options.get("shape"), len(rows[0])
    is_table = shape in ("lines", "matrix") or _names_columns(options)
    if shape == "baskets" or not (is_table or all(len(row) in (0, width) for row in rows)):
        return rows
    filled = [row for row in rows if len(row)]
    top = [["" if is_blank(cell) else str(cell) for cell in row[:50]] for row in filled[:FIRST]]
    if len(top) > 1 and all(isinstance(cell, str) for cell in filled[0]) and _is_header(top, options):
        return rows_table(filled[0], filled[1:])
    is_numbers = all(isinstance(cell, Number | np.bool_) for row in filled[:FIRST] for cell in row[:50])
    # Pairs of 0 and 1 may well be baskets of the items 0 and 1.
    is_wide = bool(top) and (width > 2 or top[0][0] in ("True", "False") or shape == "matrix")
    is_even = all(len(row) == width for row in rows)
    if is_numbers and is_wide and is_even and _is_matrix(np.array(rows[:FIRST]), shape):
        return array_matrix(np.array(rows))
    if is_table:
        return rows_table([""] * width, filled)
    if top and "" not in top[0][:2] and looks_like_lines(top):
        raise InputError(f"The rows, such as {tuple(filled[0])!r:.80}, {UNNAMED_LINES}")
    return rows


def _is_header(rows: list[list[str]], options: ReadOptions) -> bool:
    first, cells = rows[0], {cell for row in rows[1:] for cell in row}
    is_matrix = options.get("shape") == "matrix" or cells <= {"0", "1", "True", "False"}
    is_sales = holds_sales(first, options) or header_score(first, []) >= 2
    return is_sales or (is_matrix and not cells & set(first))
