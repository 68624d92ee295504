"""The best rows of a result, measured and named for display."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from huim.analysis.columns import captions
from huim.analysis.index import Index
from huim.analysis.measures import measure
from huim.columns import to_frame
from huim.search.data import Found
from huim.transactions import Transactions
from huim.writers.display import SHARES
from huim.writers.table import shown
from huim.writers.visible import ESCAPES

if TYPE_CHECKING:
    from huim.itemsets import Itemsets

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

    @classmethod
    def of(cls, itemsets: Itemsets, rows: int = MOST_ROWS) -> Best:
        transactions = itemsets.transactions
        fitting = max(1, int(np.searchsorted(itemsets.found.starts, MOST_ITEMS, "right")) - 1)
        found = itemsets[: min(rows, fitting)].found
        index = Index(transactions.baskets, found.items, itemsets.stats.threads)
        frame = to_frame(found, transactions).hstack(measure(found, transactions, index))
        numbers = frame.select(name for name, kind in frame.schema.items() if not kind.is_nested())
        utilities = frame["item_utilities"].cast(pl.List(pl.Float64)).to_list()
        parts = [
            sorted(
                map(Part, found.items[start : start + len(row)].tolist(), row), key=lambda part: -part.utility
            )
            for start, row in zip(found.starts, utilities, strict=False)
        ]
        codes = np.unique(found.items)
        names = captions(codes, transactions).str.replace_many(ESCAPES)
        return cls(
            transactions,
            found,
            index,
            numbers,
            shown(numbers, SHARES),
            parts,
            dict(zip(codes.tolist(), names, strict=True)),
        )
