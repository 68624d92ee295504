"""The numbers in options, read exactly. A float is read by its shortest repr, so 0.28 is 28/100."""

import re
from decimal import Decimal
from fractions import Fraction
from math import ceil, nextafter
from typing import Any, NamedTuple

from huim.errors import QueryError


class Quantity(NamedTuple):
    """A plain number, or a share of some whole."""

    value: Fraction
    is_share: bool

    def of(self, whole: int, unit: int = 1) -> int:
        """Return it in whole units, rounded up."""
        return ceil(self.value * (whole if self.is_share else unit))


def number(value: Any, name: str, expected: str = "a number") -> Fraction:
    """Read a number that is not negative."""
    try:
        # Through `Decimal`, which can tell that 1e999999999 is too large without working it out.
        exact = value if isinstance(value, Fraction) else Decimal(str(value))
        if exact < 0:
            raise QueryError(f"`{name}` cannot be negative, but is {value}.")
        if exact == 0 or 1e-60 < exact < 1e60:
            return Fraction(exact)
    except ArithmeticError:
        pass
    raise QueryError(f"`{name}` must be {expected}, not {value!r:.60}.")


def whole_number(value: Any, name: str, least: int = 1) -> int:
    exact = number(value, name, "a whole number")
    if exact.denominator != 1 or exact < least:
        raise QueryError(f"`{name}` must be a whole number from {least} up, not {value!r}.")
    return int(exact)


def amount(value: Any, name: str) -> Quantity:
    """Read an amount or a percentage."""
    expected = "a plain number such as 1500.50, or a percentage such as 1%"
    if isinstance(value, str) and re.fullmatch(r" *[0-9]{1,18}/[1-9][0-9]{0,17} *", value):
        return Quantity(Fraction(value), is_share=False)
    if isinstance(value, str) and value.rstrip().endswith("%"):
        return Quantity(number(value.rstrip()[:-1], name, expected) / 100, is_share=True)
    return Quantity(number(value, name, expected), is_share=False)


def support(value: Any, name: str) -> Quantity:
    """Read a number of baskets, or a share: a percentage, a number below 1, or 1 written as a fraction."""
    size, is_share = amount(value, name)
    if size > 1 and (is_share or size.denominator != 1):
        raise QueryError(f"`{name}` must be a number of baskets, or a share up to 100%, not {value!r}.")
    is_share = (
        is_share
        or size < 1
        or (size == 1 and (isinstance(value, Fraction) or not str(value).strip().isdigit()))
    )
    return Quantity(_least_meant(size) if is_share else size, is_share)


def share(value: Any, name: str) -> Fraction:
    """Read a number from 0 to 1, or a percentage."""
    size = amount(value, name).value
    if size > 1:
        raise QueryError(f"`{name}` must be from 0 to 1, or a percentage up to 100%, not {value!r}.")
    return _least_meant(size)


def _least_meant(share: Fraction) -> Fraction:
    """Return the least share that a long float stands for, so that `5 / 7` keeps what is in 5 of 7.

    Such a float is a rounded quotient, and half of the time it is rounded up. A short one is exact.
    """
    rounded = float(share)
    if share.denominator < 10**12 or Fraction(repr(rounded)) != share:
        return share
    return (Fraction(rounded) + Fraction(nextafter(rounded, 0))) / 2
