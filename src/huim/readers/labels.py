"""The text of labels, their order, and their codes."""

import numpy as np
import polars as pl

from huim.arrays import Codes


def sort_labels(labels: pl.Series) -> pl.Series:
    """Sort distinct labels: by value if all are digits, otherwise by the code points of their text."""
    text = pl.first().cast(pl.String)
    digits = text.str.strip_chars_start("0")
    by_value = labels.cast(pl.String).str.contains("^[0-9]+$").all()
    return labels.to_frame().sort([digits.str.len_bytes(), digits, text] if by_value else text).to_series()


def codes_in(values: pl.Series, labels: pl.Series) -> Codes:
    """Return each value's position among the labels."""
    if values.is_empty():
        return np.empty(0, np.int32)
    if labels.dtype == pl.String:
        codes = values.cast(pl.Enum(labels)).to_physical().cast(pl.Int32)
    else:
        codes = values.replace_strict(labels, np.arange(len(labels), dtype=np.int32))
    return codes.to_numpy(writable=True)


def encode(values: pl.Series) -> tuple[pl.Series, Codes]:
    """Return the sorted labels, and each value's code."""
    labels = sort_labels(values.unique())
    return labels.rename("item"), codes_in(values, labels)
