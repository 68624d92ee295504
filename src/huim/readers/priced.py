"""The papers' input, where baskets hold quantities and `prices` holds each item's value."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import polars as pl

from huim.data.assembly import assemble
from huim.data.transactions import Transactions
from huim.errors import InputError
from huim.support.wording import listed
from huim.values.amounts import EXACT
from huim.values.labels import label_text
from huim.values.units import MONEY, to_units, too_large


def unit_values(labels: pl.Series, prices: pl.DataFrame) -> pl.Series:
    """Return each label's value, or null."""
    return label_text(labels).replace_strict(prices["item"], prices["value"], default=None).cast(EXACT)


def unit_profits(labels: pl.Series, prices: pl.DataFrame) -> tuple[Decimal, ...]:
    return tuple(plain_decimals(unit_values(labels, prices)))


def plain_decimals(values: pl.Series) -> list[Decimal]:
    """Return exact values without the zeros that pad them."""
    return list(map(Decimal, values.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".").to_list()))


def priced(quantities: Transactions, prices: pl.DataFrame) -> Transactions:
    """Multiply each entry by its item's value."""
    baskets, catalogue = quantities.baskets, quantities.catalogue
    labels, mixed = catalogue.labels, quantities.attributes.mixed
    values = unit_values(labels, prices)
    if values.has_nulls():
        raise InputError(f"`prices` has no value for {listed(labels.filter(values.is_null()), 10)}.")
    try:
        counts = pl.Series(np.concatenate([baskets.utilities, mixed.units])).cast(EXACT) / 10**catalogue.scale
        units, scale = to_units(
            (counts * values.gather(np.concatenate([baskets.items, mixed.items]))).cast(MONEY)
        )
    except pl.exceptions.PolarsError:
        raise too_large(0) from None
    units, mixed_units = np.split(units, [len(baskets.items)])
    return replace(
        quantities,
        baskets=assemble(baskets.starts, baskets.items.copy(), units, baskets.n_items, scale),
        catalogue=replace(
            catalogue, scale=scale, unit_profits=unit_profits(labels, prices), utility_kind="utility"
        ),
        attributes=quantities.attributes._replace(mixed=mixed._replace(units=mixed_units)),
        notes=("The baskets' numbers are quantities, multiplied by `prices`.",),
        returns=None,
    )
