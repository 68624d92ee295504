"""The best rows of a result, measured and named for display."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import polars as pl

from huim.analysis.index import Index
from huim.analysis.measures import measured
from huim.data.findings import Findings
from huim.data.transactions import Transactions
from huim.search.data import Found
from huim.writers.display import SHARES
from huim.writers.table import shown
from huim.writers.visible import ESCAPES

MOST_ROWS, MOST_ITEMS = 1_000, 30_000
"""A browser stays quick with this many itemsets, or this many items in all of them."""


class Part(NamedTuple):
    """One item of an itemset."""

    code: int
    utility: float


@dataclass(frozen=True)
class Best:
    transactions: Transactions
    found: Found
    index: Index
    numbers: pl.DataFrame
    """The columns of `Itemsets.measures()` that are not lists."""
    texts: pl.DataFrame
    """The same, as people read them."""
    parts: list[list[Part]]
    """Each itemset's items, by their part of its utility descending."""
    captions: dict[int, str]
    money: Callable[[float | Decimal], str]

    @classmethod
    def of(cls, itemsets: Findings, rows: int = MOST_ROWS) -> Best:
        transactions = itemsets.transactions
        fitting = max(1, int(np.searchsorted(itemsets.found.starts, MOST_ITEMS, "right")) - 1)
        found = itemsets.found.head(min(rows, fitting))
        index = Index(transactions.baskets, found.items, itemsets.stats.threads)
        frame = measured(found, transactions, index)
        numbers = frame.select(name for name, kind in frame.schema.items() if not kind.is_nested())
        utilities = frame["item_utilities"].cast(pl.List(pl.Float64)).to_list()
        parts = [
            sorted(
                map(Part, found.items[start : start + len(row)].tolist(), row), key=lambda part: -part.utility
            )
            for start, row in zip(found.starts, utilities, strict=False)
        ]
        codes = np.unique(found.items)
        names = transactions.catalogue.captions.gather(codes).str.replace_many(ESCAPES)
        money = _money(found, transactions.catalogue.scale)
        captions_by_code = dict(zip(codes.tolist(), names, strict=True))
        return cls(
            transactions, found, index, numbers, _texts(numbers, money), parts, captions_by_code, money
        )


def _money(found: Found, scale: int) -> Callable[[float | Decimal], str]:
    """Return how to write amounts. Fractions of a cent only distract, unless all the amounts are small."""
    is_large = int(abs(found.utilities).max(initial=0)) >= 100 * 10**scale
    return f"{{:,.{min(scale, 2) if is_large else scale}f}}".format


def _texts(numbers: pl.DataFrame, money: Callable[[Decimal], str]) -> pl.DataFrame:
    several = numbers["length"] > 1  # Alone, an item's lift and bond are 1, which tells nothing.
    lift = pl.when(numbers["lift"] > 1e6).then(pl.lit("> 1 million")).otherwise("lift")
    return shown(numbers, SHARES).with_columns(
        utility=pl.Series([money(Decimal(amount)) for amount in numbers["utility"]], dtype=pl.String),
        lift=pl.when(several).then(lift).otherwise(pl.lit("")),
        bond=pl.when(several).then("bond").otherwise(pl.lit("")),
    )
