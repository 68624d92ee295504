"""A column of a million rows has a few thousand distinct values, so text is parsed once for each of those."""

from collections.abc import Callable

import numpy as np
import polars as pl

from huim.compiled import kernel
from huim.support.arrays import Codes, Ints

BLANKS = " \t\r\n\0\xa0\u2007\u200b\u202f\u3000\ufeff"
MANY = 20_000


def distinct_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, Codes]:
    """Return the distinct rows in order of appearance, and each row's position among them."""
    codes = np.empty(len(rows), np.int32)
    for seed in range(8):  # two different rows may have the same 64-bit hash, but hardly twice
        hashes = rows.to_series().hash(seed) if rows.width == 1 else rows.hash_rows(seed)
        distinct = rows[pl.Series(_number(hashes.to_numpy().view(np.int64), codes))].rechunk()
        if all(gather(distinct[column.name], codes).equals(column) for column in rows):
            return distinct, codes
    raise AssertionError(f"equal rows of {rows.schema} do not compare as equal")


def count_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the distinct rows, with their number in `len`. This trusts the hash, so it is not for ids."""
    codes = np.empty(len(rows), np.int32)
    firsts = _number(rows.hash_rows().to_numpy().view(np.int64), codes)
    return rows[pl.Series(firsts)].with_columns(len=np.bincount(codes))


def _number(hashes: Ints, codes: Codes) -> Codes:
    """Fill in the codes, and return the first row of each. Small tables are quick, so they go first."""
    size = 1 << min(len(hashes).bit_length(), 15)
    while True:
        firsts = np.empty(size, np.int32)
        if (count := _number_hashes(hashes, np.zeros(4 * size, np.int64), firsts, codes)) >= 0:
            return firsts[:count]
        needed = size * len(hashes) // (int(firsts[-1]) + 1)
        size = min(8 * size, 1 << needed.bit_length())


def distinct_values(column: pl.Series) -> tuple[pl.Series, Codes]:
    if isinstance(column.dtype, pl.Enum) and not column.has_nulls():  # Its numbers need no hashing.
        numbers = column.to_physical().to_numpy()
        firsts = np.full(int(numbers.max(initial=0)) + 1, len(numbers), np.int32)
        firsts[numbers[::-1]] = np.arange(len(numbers) - 1, -1, -1, dtype=np.int32)  # The last write stays.
        order = np.argsort(firsts, kind="stable")[: np.count_nonzero(firsts < len(numbers))]
        places = np.empty(len(firsts), np.int32)
        places[order] = np.arange(len(order))
        return gather(column, firsts[order]), places[numbers]
    if len(column) > MANY and column.dtype == pl.String and 4 * len(_runs(column.head(1000))) < 1000:
        starts = _runs(column)  # as of an order's id, which is then hashed once and not on each line
        distinct, codes = distinct_rows(column.gather(starts).to_frame())
        return distinct.to_series(), np.repeat(codes, np.diff(starts, append=len(column)))
    distinct, codes = distinct_rows(column.to_frame())
    return distinct.to_series(), codes


def _runs(column: pl.Series) -> Ints:
    """Return where each run of equal values starts."""
    return np.append(0, column[1:].ne_missing(column[:-1]).arg_true().to_numpy().astype(np.int64) + 1)


def gather(values: pl.Series, codes: Codes) -> pl.Series:
    return values.gather(pl.Series(codes.view(np.uint32)))


def per_distinct(column: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert each distinct value once, null included, and return the result for every row."""
    values, codes = distinct_values(column)
    return gather(convert(values.cast(pl.String) if is_text(values) else values), codes).rename(column.name)


def codes_in(column: pl.Series, labels: pl.Series) -> Codes:
    """Return each row's position among labels that are already known."""
    positions = pl.int_range(len(labels), dtype=pl.Int32, eager=True)
    known = labels.cast(pl.String) if is_text(labels) else labels
    found = per_distinct(
        column, lambda values: values.replace_strict(known, positions, return_dtype=pl.Int32)
    )
    return found.cast(pl.Int32).to_numpy(writable=True)


def is_text(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Enum | pl.Categorical)


def trimmed(column: pl.Series) -> pl.Series:
    """Return a column as text without outer spaces or padding. What is blank becomes null."""
    text = column.fill_nan(None) if column.dtype.is_float() else column
    text = text.cast(pl.String).str.strip_chars(BLANKS)
    return text.scatter((text == "").arg_true(), None)


def matches(text: pl.Series, pattern: str) -> pl.Series:
    """Whether each value matches the whole pattern, in any case. A null does not."""
    return text.str.contains(f"^(?i:{pattern})$").fill_null(False)


@kernel
def _number_hashes(hashes: Ints, slots: Ints, firsts: Codes, codes: Codes) -> int:
    """Give equal hashes one code, in order of appearance, and note the first row of each.

    `slots` is zeroed and a power of two long, and holds pairs of a hash and its code plus one.
    Return the number of codes, or -1 if `firsts` is too short.
    """
    count, mask = 0, len(slots) - 2
    for row in range(len(hashes)):
        slot = (hashes[row] ^ (hashes[row] >> 32)) & mask
        while slots[slot + 1] and slots[slot] != hashes[row]:
            slot = (slot + 2) & mask
        if not slots[slot + 1]:
            if count == len(firsts):
                return -1
            firsts[count] = row
            count += 1
            slots[slot], slots[slot + 1] = hashes[row], count
        codes[row] = slots[slot + 1] - 1
    return count
