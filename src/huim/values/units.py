"""Exact amounts as whole numbers of their smallest unit."""

import numpy as np
import polars as pl

from huim.errors import InputError
from huim.search.data import MAX_TOTAL
from huim.support.arrays import Ints

PLACES = 6
MONEY = pl.Decimal(38, PLACES)
PLAIN_NUMBER = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?$"


def plain_amounts(text: pl.Series) -> pl.Series:
    """Read numbers as programs write them, rounded half-even to six places. Anything else is null."""
    number = pl.when(pl.first().str.contains(PLAIN_NUMBER)).then(pl.first())
    return text.to_frame().select(number.cast(MONEY, strict=False)).to_series()


def to_units(amounts: pl.Series) -> tuple[Ints, int]:
    """Return integers or decimals as whole numbers of `10 ** -scale`, and the smallest scale that fits."""
    scale = amounts.dtype.scale if isinstance(amounts.dtype, pl.Decimal) else 0
    while (whole := amounts.to_physical().cast(pl.Int64, strict=False)).has_nulls():
        if not scale or not (amounts.round(scale - 1) == amounts).all():
            raise too_large(scale)
        scale -= 1
        amounts = amounts.cast(pl.Decimal(38, scale))
    units = whole.to_numpy(writable=True)
    # In pieces, the first one rules out most scales, and the arithmetic stays in the cache.
    pieces = np.array_split(units, len(units) // 2**14 + 1)
    for spare in range(scale, 0, -1):
        if all(np.array_equal(piece // 10**spare * 10**spare, piece) for piece in pieces):
            units //= 10**spare
            return units, scale - spare
    return units, scale


def rescale(units: Ints, scale: int, new_scale: int) -> None:
    """Bring amounts to a finer scale, in place."""
    if new_scale > scale:
        factor = 10 ** (new_scale - scale)
        if max(int(units.max(initial=0)), -int(units.min(initial=0))) * factor >= MAX_TOTAL:
            raise too_large(new_scale)
        units *= factor


def too_large(scale: int) -> InputError:
    places = f" at {scale} decimal places" if scale else ""
    return InputError(
        f"The amounts, without their signs, add up to {MAX_TOTAL // 10**scale:,} or more, "
        f"which is the limit for exact sums{places}. Round them or use a larger unit."
    )
