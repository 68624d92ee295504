"""Columns that the measures, rules and explanations have in common."""

import numpy as np
import polars as pl

from huim.analysis.kernels import ABSENT
from huim.data.transactions import Transactions
from huim.support.arrays import Array


def share(parts: Array, wholes: Array | np.integer) -> pl.Series:
    """Divide, with null where the whole is not positive: a share of a loss would mislead."""
    quotients = np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
    return pl.Series(quotients, nan_to_null=True)


def order_ids(baskets: Array, transactions: Transactions) -> pl.Series:
    """Return the baskets' order ids. Where the data has none, baskets are numbered from #1."""
    numbers = pl.Series(baskets).replace(ABSENT, None)
    if transactions.orders is None:
        return "#" + (numbers + 1).cast(pl.String)
    return transactions.orders.gather(numbers)
