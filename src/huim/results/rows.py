"""Itemsets one at a time, as named tuples."""

from collections import namedtuple
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

import polars as pl


class Itemset(NamedTuple):
    """One row of an answer."""

    itemset: tuple[Any, ...]
    length: int
    utility: int | Decimal
    count: int  # type: ignore[assignment]
    support: float
    names: tuple[str, ...] | None = None


def rows_of(frame: pl.DataFrame) -> Iterator[Any]:
    """Yield each row as an `Itemset`, or as a named tuple of all the columns where there are more."""
    columns = (map(tuple, one.to_list()) if one.dtype == pl.List else one.to_list() for one in frame)
    return map(_row_type(tuple(frame.columns)), *columns)


@cache
def _row_type(columns: tuple[str, ...]) -> Callable[..., Any]:
    if columns == Itemset._fields[: len(columns)]:
        return Itemset
    fields = columns if "names" in columns else (*columns, "names")
    row = namedtuple("Itemset", fields, defaults=[None])  # type: ignore[misc]
    return type("Itemset", (row,), {"__slots__": (), "__reduce__": lambda self: (_row, (columns, *self))})


def _row(columns: tuple[str, ...], *values: Any) -> Any:
    """Unpickle a row whose type has no name to be found by."""
    return _row_type(columns)(*values)
