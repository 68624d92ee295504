"""The answer to a query."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import arro3.core as arrow
import numpy as np
import polars as pl

from huim.search.data import Found
from huim.transactions import Transactions


@dataclass(frozen=True)
class Stats:
    """How an answer was found."""

    algorithm: str
    candidates: int
    seconds: float
    threads: int
    options: Mapping[str, Any]
    """The query options that ask the same, with those that were assumed."""
    assumed: tuple[str, ...] = ()
    """The names of the options that huim assumed."""
    phases: Mapping[str, float] = field(default_factory=dict)
    """Seconds for each phase."""
    pruned: Mapping[str, int] = field(default_factory=dict)
    """For a named algorithm, the joins that each pruning rule saved."""


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """Itemsets by utility descending, then length, then labels."""

    found: Found
    transactions: Transactions
    stats: Stats
    complete: bool = True
    """False if a limit or Ctrl-C cut the search short."""
    notes: tuple[str, ...] = ()
    """What the reader of this answer should know, such as why it is empty."""

    def __len__(self) -> int:
        return self.found.size

    def to_polars(self) -> pl.DataFrame:
        """Return one row per itemset: `itemset`, `length`, `utility`, `count`, `support`, and any `names`."""
        return to_frame(self.found, self.transactions)


def to_frame(found: Found, transactions: Transactions) -> pl.DataFrame:
    """Give itemsets their labels and amounts."""
    codes = pl.Series(
        arrow.list_array(arrow.Array.from_numpy(found.starts), arrow.Array.from_numpy(found.items))
    )
    labels = transactions.labels
    if labels.dtype == pl.String:
        label = pl.element().cat.to(pl.Enum(labels))
    else:
        label = pl.element().replace_strict(np.arange(len(labels)), labels, return_dtype=labels.dtype)
    utility = pl.Series(found.utilities)
    if transactions.scale:
        utility = utility.cast(pl.Decimal(38, transactions.scale)) / 10**transactions.scale
    return pl.DataFrame(
        {
            "itemset": codes.list.eval(label),
            "length": np.diff(found.starts),
            "utility": utility,
            "count": found.counts,
            "support": found.counts / max(len(transactions), 1),
        }
    )
