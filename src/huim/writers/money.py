"""Amounts as people read them: to their currency's places. Files for programs keep every digit."""

from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import TypeVar

import polars as pl

from huim.data.catalogue import Catalogue

Column = TypeVar("Column", pl.Series, pl.Expr)

# ISO 4217's minor units, where they are not 2.
_WHOLE = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF ₩ ₫ ₲ 円 원"
_THOUSANDTHS = "BHD IQD JOD KWD LYD OMR TND"
PLACES = dict.fromkeys(_WHOLE.split(), 0) | dict.fromkeys(_THOUSANDTHS.split(), 3)
YEN_OR_YUAN = ("¥", "￥")

AMOUNTS = (
    "utility",
    "own_utility",
    "top_basket_utility",
    "typical_utility",
    "item_utilities",
    "gain",
    "holdout_gain",
)
"""The columns of results that hold sums of money."""


def places(catalogue: Catalogue) -> int:
    """Return the currency's decimal places. What is not known to be money keeps the places of the data."""
    if catalogue.utility_kind == "units":
        return catalogue.scale
    if catalogue.currency and catalogue.currency not in YEN_OR_YUAN:
        return PLACES.get(catalogue.currency.upper(), 2)
    is_money = catalogue.currency or catalogue.utility_kind != "utility"
    return 2 if is_money and catalogue.scale else catalogue.scale


def rounded(amounts: Column, catalogue: Catalogue) -> Column:
    """Return a column of amounts as decimals with the currency's places."""
    exact = amounts.cast(pl.Decimal(38, max(catalogue.scale, places(catalogue)) + 1), strict=False)
    return exact.round(places(catalogue), "half_away_from_zero").cast(pl.Decimal(38, places(catalogue)))


def in_currency(frame: pl.DataFrame, catalogue: Catalogue) -> pl.DataFrame:
    """Round a result's sums of money, unless all are so small that it would leave little of them."""
    if "utility" not in frame.columns or not (frame["utility"].cast(pl.Float64).abs() >= 1).any():
        return frame
    return frame.with_columns(
        pl.col(name).list.eval(rounded(pl.element(), catalogue))
        if isinstance(frame.schema[name], pl.List)
        else rounded(pl.col(name), catalogue)
        for name in AMOUNTS
        if name in frame.columns
    )


def text(
    amount: int | float | Decimal, catalogue: Catalogue, symbol: bool = False, digits: int | None = None
) -> str:
    """Spell one amount, as `1,234.50`, or with its `symbol` as `£1,234.50` or `1,234.50 CHF`.

    `digits` stands in for the currency's places.
    """
    with localcontext(rounding=ROUND_HALF_UP):
        number = f"{Decimal(str(amount)):z,.{places(catalogue) if digits is None else digits}f}"
    currency = catalogue.currency if symbol and catalogue.utility_kind != "units" else None
    if not currency:
        return number
    if currency[-1].isalpha() or currency.endswith("."):
        return f"{number} {currency}"
    return "-" * number.startswith("-") + currency + number.removeprefix("-")
