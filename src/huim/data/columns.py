"""Arrays of codes and units as Polars columns of labels, names and amounts."""

from collections.abc import Callable
from decimal import Decimal
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

import arro3.core as arrow
import numpy as np
import polars as pl

from huim.data.transactions import Transactions
from huim.errors import OutputError
from huim.search.data import Found, code_type
from huim.support.arrays import Array, Ints

if TYPE_CHECKING:
    import pandas as pd

Column = TypeVar("Column", pl.Series, pl.Expr)
Lookup = Callable[[Ints, Array], pl.Series]

# Making an `Enum` takes time for every label, which a stream of small batches cannot pay each time.
_LOOKUPS: WeakKeyDictionary[Transactions, list[Lookup]] = WeakKeyDictionary()


def to_frame(found: Found, transactions: Transactions) -> pl.DataFrame:
    """Give itemsets their labels and amounts."""
    columns = {
        "itemset": labelled(found.starts, found.items, transactions),
        "length": np.diff(found.starts),
        "utility": amounts(pl.Series(found.utilities), transactions.scale),
        "count": found.counts.astype(np.int64),
        "support": supports(found.counts, transactions),
    }
    if transactions.names is not None:
        columns["names"] = named(found.starts, found.items, transactions)
    return pl.DataFrame(columns)


def lists(starts: Ints, values: Array) -> pl.Series:
    """Return a list for each run of the values, without copying them."""
    return pl.Series(arrow.list_array(arrow.Array.from_numpy(starts), arrow.Array.from_numpy(values)))


def labelled(starts: Ints, items: Array, transactions: Transactions) -> pl.Series:
    """Return a list of labels for each run of item codes."""
    return _lookups(transactions)[0](starts, items)


def named(starts: Ints, items: Array, transactions: Transactions) -> pl.Series:
    """Return a list of display names for each run of item codes, or of labels if the data has no names."""
    return _lookups(transactions)[-1](starts, items)


def amounts(units: Column, scale: int) -> Column:
    """Return the exact amounts that whole numbers of `10 ** -scale` stand for."""
    return units.cast(pl.Decimal(38, 0)) * Decimal(f"1e-{scale}") if scale else units


def supports(counts: Array, transactions: Transactions) -> Array:
    return counts / max(len(transactions), 1)


def to_pandas(frame: pl.DataFrame, exact: bool = True) -> "pd.DataFrame":
    """Return a pandas frame. Amounts with fractions are `Decimal` objects, or floats if not `exact`."""
    if find_spec("pandas") is None:
        raise OutputError("This needs huim's pandas extra. Install it with: pip install pandas")
    return (frame if exact else frame.cast({pl.selectors.decimal(): pl.Float64})).to_pandas()


def _lookups(transactions: Transactions) -> list[Lookup]:
    if transactions not in _LOOKUPS:
        columns = [transactions.labels, transactions.names]
        _LOOKUPS[transactions] = [_lookup(column) for column in columns if column is not None]
    return _LOOKUPS[transactions]


def _lookup(values: pl.Series) -> Lookup:
    """Return a function that makes lists of these values from runs of their positions."""
    if values.dtype.is_integer() and values.dtype not in (pl.Int128, pl.UInt128):
        numbers = values.to_numpy()
        return lambda starts, items: lists(starts, numbers.take(items))
    if values.dtype != pl.String:
        value = pl.element().replace_strict(np.arange(len(values)), values, return_dtype=values.dtype)
        return lambda starts, items: lists(starts, items).list.eval(value)

    enum = pl.Enum(values.unique(maintain_order=True))
    decode, kind = pl.first().list.eval(pl.element().cat.to(enum)), code_type(len(enum.categories))
    places = None if len(enum.categories) == len(values) else values.cast(enum).to_physical().to_numpy()

    def texts(starts: Ints, items: Array) -> pl.Series:
        codes = items if places is None else places.take(items)
        return lists(starts, codes.astype(kind, copy=False)).to_frame().select(decode).to_series()

    return texts
