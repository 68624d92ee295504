"""JSON and JSON Lines."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.frames import lazy_table, polars_errors
from huim.readers.formats.nested import MOST_KEYS, names_items, tidy_frame
from huim.readers.formats.patterns import UNNAMED_LINES, looks_like_lines
from huim.readers.formats.streams import Stream
from huim.readers.formats.table import Table, holds_sales
from huim.readers.formats.text import to_utf8
from huim.readers.headers import has_role
from huim.support.threads import in_threads
from huim.support.wording import listed

JSON_PIECE = 1 << 22
SAFE_DEPTH = 32
WINDOWS, WINDOW = 256, 1024
SMALL = 1 << 15
"""Text this short cannot take much memory, whatever its keys."""

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def json_table(stream: Stream, options: ReadOptions) -> Table:
    content, decoding = to_utf8(stream.read())
    keywords = {"encoding": decoding.encoding} if decoding else {}
    notes = [decoding.note(stream.name)] if decoding else []
    if (rows := _read_quickly(content)) is None:
        records = _parse(content, stream.name)
        if len(records) == 1 and isinstance(document := records[0], list | dict):
            records, key = records_in(document, options, stream.name)
            keywords |= {"table": key} if key else {}
        with polars_errors(stream.name):
            rows = tidy_frame(records, stream.name)
    table = lazy_table(rows.lazy(), stream.name, is_typed=False)
    return table._replace(notes=lambda: [*notes, *table.notes()], keywords=keywords)


def _read_quickly(content: bytes) -> pl.DataFrame | None:
    """Read JSON Lines or an array of objects with Polars, if it is regular enough for that.

    Deep nesting overflows Polars' stack, and it makes every key a column as long as the table. Python's
    parser has neither fault, takes NaN, and can say where an error is.
    """
    is_array = re.match(rb"\s*\[\s*\{", content)
    is_lines = re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", content)
    if not (is_array or is_lines) or _depth(content) > SAFE_DEPTH or _keys(content) > MOST_KEYS:
        return None
    with suppress(pl.exceptions.PolarsError):
        rows = pl.read_json(content, infer_schema_length=None) if is_array else _json_lines(content)
        maps_items = (
            isinstance(kind, pl.Struct) and key.endswith("s") and names_items(key)
            for key, kind in rows.schema.items()
        )
        return None if any(maps_items) else rows
    return None


def _depth(content: bytes) -> int:
    steps = np.frombuffer(content.translate(_STEPS, _NOT_BRACKETS), np.int8)
    return int(steps.cumsum(dtype=np.int32).max(initial=0))


def _keys(content: bytes) -> float:
    """Estimate the number of distinct keys. One that a sample has once stands for more in the rest."""
    if len(content) < SMALL:
        return 0
    step = max(WINDOW, len(content) // WINDOWS)
    sample = b"".join(
        content[at : at + WINDOW] + b"\n" * (step > WINDOW) for at in range(0, len(content), step)
    )
    counts = list(Counter(re.findall(rb'"([^"\n]*)" ?:', sample)).values())
    return len(counts) + counts.count(1) * (len(content) / len(sample) - 1)


def _json_lines(content: bytes) -> pl.DataFrame:
    """Any line may bring a new key or type. Polars looks for those on one thread, so it is given pieces."""
    file = io.BytesIO(content)
    pieces = filter(bytes.strip, iter(lambda: file.read(JSON_PIECE) + file.readline(), b""))
    frames = in_threads(lambda piece: pl.read_ndjson(piece, infer_schema_length=None), pieces)
    return pl.concat(frames, how="diagonal_relaxed")


def _parse(content: bytes, name: str) -> list[Any]:
    """Return the values that stand one after another in the text."""
    text, values, at = content.decode(), [], 0
    decoder, start = json.JSONDecoder(parse_constant=lambda _: None), re.compile(r"\S")
    while found := start.search(text, at):
        try:
            value, at = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            line = text.count("\n", 0, min(error.pos, len(text.rstrip()))) + 1
            raise InputError(f"{name}, line {line} is not JSON: {error.msg}.") from None
        except RecursionError:
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"{name}, line {line}: the JSON is nested too deeply to be read.") from None
        except ValueError as error:  # an integer of thousands of digits
            raise InputError(f"{name} cannot be read: {error}.") from None
        values.append(value)
    return values


def records_in(document: Any, options: ReadOptions, name: str) -> tuple[list[Any], str | None]:
    """Return the records of one document, and the key that they were under."""
    if isinstance(document, list):
        return _under_header(document, options, name), None
    lists = dict(_lists_in(document, ""))
    if wanted := options.get("table"):
        if wanted not in lists:
            raise InputError(f"{name} has no `table` {wanted!r}. Its lists are {listed(lists) or 'none'}.")
        return _under_header(lists[wanted], options, name), wanted
    if (records := _unkeyed(document, options)) is not None:
        return records, None
    is_order = any(
        has_role(str(key), "order") and not isinstance(v, list | dict) for key, v in document.items()
    )
    if not lists or is_order or ("id" in document and any(map(names_items, lists))):
        return [document], None
    likely = [key for key, records in lists.items() if _holds_orders(records, options)] or list(lists)
    if len(likely) > 1:
        raise InputError(f"{name} has several lists: {listed(likely)}. Choose one with `table`.")
    return _under_header(lists[likely[0]], options, name), likely[0]


def _under_header(rows: list[Any], options: ReadOptions, name: str) -> list[Any]:
    """Return an array's records. Arrays within it are baskets, unless they are the rows of a table."""
    if not rows or not all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows):
        return rows
    top = [list(map(str, row[:50])) for row in rows[:200]]
    if holds_sales(top[0], options) and len(set(map(str, rows[0]))) == len(rows[0]):
        return [dict(zip(map(str, rows[0]), row, strict=True)) for row in rows[1:]]
    if options.get("order") or options.get("shape") in ("lines", "matrix"):
        return [{f"column {place}": cell for place, cell in enumerate(row, 1)} for row in rows]
    if not options.get("shape") and looks_like_lines(top):
        raise InputError(f"The rows of {name}, such as {rows[0]!r:.80}, {UNNAMED_LINES}")
    return rows


def _lists_in(document: Mapping[Any, Any], path: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield the lists of records, each with its keys joined by dots."""
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield f"{path}{key}", [one.get("node", one) if isinstance(one, dict) else one for one in value]
        elif isinstance(value, dict) and path.count(".") < 3:
            yield from _lists_in(value, f"{path}{key}.")


def _holds_orders(records: list[Any], options: ReadOptions) -> bool:
    first = records[0] if isinstance(records[0], dict) else {}
    has_lines = any(isinstance(value, list | dict) and names_items(key) for key, value in first.items())
    return has_lines or holds_sales(list(first), options)


def _unkeyed(document: Mapping[Any, Any], options: ReadOptions) -> list[Any] | None:
    """Return the records of a document whose keys are its columns, or its orders' ids."""
    keys, values = [str(key) for key in document], list(document.values())
    if {"columns", "data"} <= set(keys):  # pandas' `orient="split"`
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if not values or not all(isinstance(value, list | tuple | set | dict) for value in values):
        return None
    if holds_sales(keys, options) and len(set(map(len, values))) == 1:
        columns = [list(value.values()) if isinstance(value, dict) else value for value in values]
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
    if not all(re.search("[0-9]", key) for key in keys):
        return None
    return [
        {
            "order": key,
            **(value if isinstance(value, dict) and any(map(names_items, value)) else {"items": value}),
        }
        for key, value in zip(keys, values, strict=True)
    ]
