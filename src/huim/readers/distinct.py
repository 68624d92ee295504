"""A column of a million rows has a few thousand distinct values, so text is parsed once for each of those."""

from collections.abc import Callable

import numpy as np
import polars as pl

from huim.arrays import Codes

BLANKS = " \t\r\n\0\xa0\u2007\u200b\u202f\u3000\ufeff"


def per_distinct(column: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert each distinct value once, and return the result for every row. Nulls stay null."""
    values = column.unique(maintain_order=True).drop_nulls()
    converted = convert(values.cast(pl.String) if is_text(values) else values)
    return converted.gather(positions(column, values)).rename(column.name)


def positions(column: pl.Series, values: pl.Series) -> pl.Series:
    """Return each row's position among the distinct values."""
    if values.is_empty():
        return pl.Series(column.name, dtype=pl.UInt32).extend_constant(None, len(column))
    if column.dtype == pl.String:
        return column.cast(pl.Enum(values)).to_physical()
    if isinstance(column.dtype, pl.Enum | pl.Categorical):
        codes = values.to_physical().to_numpy()
        table = np.zeros(int(codes.max()) + 1, np.uint32)
        table[codes] = np.arange(len(codes))
        return pl.Series(table).gather(column.to_physical())
    return column.replace_strict(values, np.arange(len(values), dtype=np.uint32), default=None)


def codes_in(column: pl.Series, values: pl.Series) -> Codes:
    """Return the positions of a column without nulls, as an array that may be changed."""
    return positions(column, values).cast(pl.Int32).to_numpy(writable=True)


def is_text(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Enum | pl.Categorical)


def trimmed(column: pl.Series) -> pl.Series:
    """Return a column as text without outer spaces or padding. What is blank becomes null."""
    text = column.fill_nan(None) if column.dtype.is_float() else column
    return text.cast(pl.String).str.strip_chars(BLANKS).replace("", None)


def matches(text: pl.Series, pattern: str) -> pl.Series:
    """Whether each value matches the whole pattern, in any case. A null does not."""
    return text.str.contains(f"^(?i:{pattern})$").fill_null(False)
