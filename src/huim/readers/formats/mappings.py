"""Baskets given as Python objects: mappings of item to utility, or plain collections of items."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from huim.data.assembly import assemble
from huim.data.catalogue import Catalogue
from huim.data.transactions import Transactions, plain_transactions
from huim.errors import InputError
from huim.support.arrays import Ints
from huim.values.labels import encode
from huim.values.units import PLACES, plain_amounts, to_units


def read_mappings(baskets: Iterable[Any]) -> Transactions:
    items: list[Any] = []
    amounts: list[Any] = []
    ends, has_amounts = [0], False
    for basket in baskets:
        if isinstance(basket, dict | Mapping):
            items.extend(basket)
            amounts.extend(basket.values())
            has_amounts = True
        elif isinstance(basket, list | tuple | set | frozenset | np.ndarray | pl.Series):
            items.extend(basket)
            amounts.extend([1] * len(basket))
        else:
            raise InputError(f"Basket {len(ends)} is {basket!r:.60}, not a mapping of item to utility.")
        ends.append(len(items))
    starts = np.array(ends, np.int64)
    labels, codes = encode(_labels(items))
    units, scale = to_units(_amounts(amounts, items, starts))
    catalogue = Catalogue(labels, scale, utility_kind="utility" if has_amounts else "units")
    return plain_transactions(assemble(starts, codes, units, len(labels), scale), catalogue)


def _labels(items: list[Any]) -> pl.Series:
    """Labels keep their type. Where whole numbers and text are mixed, all become text."""
    kinds = set(map(type, items))
    if all(issubclass(kind, str) for kind in kinds):
        return pl.Series(items, dtype=pl.String)
    for kind in kinds:
        if kind is bool or not issubclass(kind, str | Integral):
            example = next(item for item in items if type(item) is kind)
            raise InputError(f"An item must be text or a whole number, but one is {example!r:.60}.")
    if not any(issubclass(kind, str) for kind in kinds):
        numbers = pl.Series(items if kinds == {int} else map(int, items), dtype=pl.Int64, strict=False)
        if not numbers.has_nulls():
            return numbers
    return pl.Series(map(str, items), dtype=pl.String)


def _amounts(amounts: list[Any], items: list[Any], starts: Ints) -> pl.Series:
    kinds = set(map(type, amounts))
    if kinds <= {int} and not (numbers := pl.Series(amounts, dtype=pl.Int64, strict=False)).has_nulls():
        return numbers
    text = pl.Series(amounts if kinds == {float} else list(map(number_text, amounts))).cast(pl.String)
    numbers = plain_amounts(text)
    if numbers.has_nulls():
        at = numbers.is_null().arg_true()[0]
        raise InputError(
            f"Basket {np.searchsorted(starts, at, 'right')}, item {items[at]!r}: "
            f"expected a utility as a number below 10^32, but found {amounts[at]!r:.60}."
        )
    return numbers


def number_text(number: Any) -> str:
    """Write a Python number exactly; a float by its shortest repr."""
    if isinstance(number, Fraction):
        return str(Decimal(f"{round(number * 10**PLACES)}e-{PLACES}"))
    return str(int(number) if isinstance(number, bool | np.bool_) else number).strip()
