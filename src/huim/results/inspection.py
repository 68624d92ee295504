"""A first look at some data: how it was read, what is in it, and which thresholds are worth trying."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Unpack

import numpy as np
import polars as pl

from huim.api.mining import mine
from huim.data.columns import amounts
from huim.data.transactions import Transactions
from huim.errors import LimitError
from huim.options import ReadOptions
from huim.options.reading import INSPECTION_SECONDS
from huim.readers import Source, read
from huim.support.arrays import starts_of
from huim.support.forks import fork_safe
from huim.writers.table import table
from huim.writers.visible import visible

SIZES = (10, 100, 1000)
ITEMS_SHOWN = 10
LEFT_OUT = {"unplaced": "with no order or item", "bad": "bad", "filtered": "by filters", "dropped": "returns"}


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What `huim.inspect` found. Printing it shows all of this, with the best rows of `best_items`."""

    source: str | None
    columns: Mapping[str, str]
    """The column of each role, for a table."""
    formula: str | None
    baskets: int
    items: int
    lengths: Mapping[str, float]
    """The `min`, `median`, `mean`, `p99` and `max` of the number of items in a basket."""
    total_utility: int | Decimal
    losses: int | Decimal
    """The sum of the negative amounts, after each basket's lines for one item are added up."""
    refund_baskets: int
    left_out: Mapping[str, int]
    """Rows that were `unplaced` (no order or no item), `bad`, `filtered`, or `dropped` as returns."""
    best_items: pl.DataFrame
    """Every item with its `utility` and `count` of baskets, best first."""
    thresholds: Mapping[int, int | Decimal]
    """The `min_utility` that gives about this many itemsets. If there are fewer than asked, how many."""
    unfinished: tuple[int, ...]
    """The sizes for which the search ran out of time."""
    notes: tuple[str, ...]

    @fork_safe
    def __repr__(self) -> str:
        return "\n".join([*self.description(), *self.suggestions()])

    def description(self, width: int | None = None) -> Iterator[str]:
        """Yield the facts and the best items as text, which fits `width` if it is given."""
        for title, fact in self._facts():
            line = f"{title:<12}{visible(fact)}"
            yield textwrap.fill(line, width, subsequent_indent=" " * 12) if width else line
        if self.items:
            yield "\nBest items"
            yield from table([self.best_items.head(ITEMS_SHOWN).rename({"count": "baskets"})], (), width)

    def suggestions(self) -> Iterator[str]:
        if self.thresholds or self.unfinished:
            yield "\nThresholds to try"
        for size, threshold in self.thresholds.items():
            yield f"`min_utility={threshold}` gives about {size:,} itemset{'s' * (size != 1)}"
        for size in self.unfinished[:1]:
            yield f"The best {size:,} take longer to find. Try `max_length=3`, or a higher `time_limit`."

    def _facts(self) -> Iterator[tuple[str, str]]:
        if self.source:
            yield "File", self.source
        for role in ("order", "item", "name", "date"):
            if role in self.columns:
                yield role.title(), self.columns[role]
        if self.formula:
            yield "Utility", self.formula
        refunds = f", of which {self.refund_baskets:,} hold only refunds" if self.refund_baskets else ""
        yield "Baskets", f"{self.baskets:,}{refunds}"
        yield "Items", f"{self.items:,}"
        if self.lengths:
            text = "{min:,} to {max:,} items; median {median:,}, mean {mean:,.1f}, 99% have at most {p99:,}"
            yield "Lengths", text.format_map(self.lengths)
        yield "Total", f"{self.total_utility:,}"
        yield "Losses", f"{self.losses:,}, netted in the total" if self.losses else "none"
        if self.columns:
            counts = [f"{count:,} {LEFT_OUT[reason]}" for reason, count in self.left_out.items() if count]
            yield "Left out", "rows: " + ", ".join(counts) if counts else "no rows"


@fork_safe
def inspect(
    source: Source, *, time_limit: float = INSPECTION_SECONDS, **options: Unpack[ReadOptions]
) -> Inspection:
    """Read the data and describe it. `time_limit` bounds each of the three searches for a threshold."""
    data = read(source, **options)
    utilities, reading = data.baskets.utilities, data.reading
    thresholds, unfinished = _thresholds(data, time_limit)
    return Inspection(
        source=data.source,
        columns=reading.columns if reading else {},
        formula=reading.formula if reading else None,
        baskets=len(data),
        items=len(data.labels),
        lengths=_lengths(data),
        total_utility=data.total_utility,
        losses=data.amount(int(utilities.sum(where=utilities < 0))),
        refund_baskets=reading.refund_baskets if reading else _count_all_negative(data),
        left_out=reading.left_out if reading else {},
        best_items=_best_items(data),
        thresholds=thresholds,
        unfinished=unfinished,
        notes=data.notes,
    )


def _lengths(data: Transactions) -> dict[str, float]:
    if not len(data):
        return {}
    lengths = np.diff(data.baskets.starts)
    least, median, high, most = np.quantile(lengths, [0, 0.5, 0.99, 1], method="inverted_cdf").tolist()
    return {"min": least, "median": median, "mean": float(lengths.mean()), "p99": high, "max": most}


def _count_all_negative(data: Transactions) -> int:
    starts = data.baskets.starts
    losses = np.diff(starts_of(data.baskets.utilities < 0)[starts])
    return int(np.count_nonzero((losses == np.diff(starts)) & (losses > 0)))


def _best_items(data: Transactions) -> pl.DataFrame:
    baskets = data.baskets
    utilities = np.zeros(baskets.n_items, np.int64)
    np.add.at(utilities, baskets.items, baskets.utilities)
    columns = {
        "item": data.labels,
        **({} if data.names is None else {"name": data.names}),
        "utility": amounts(pl.Series(utilities), data.scale),
        "count": np.bincount(baskets.items, minlength=baskets.n_items),
    }
    return pl.DataFrame(columns).sort("utility", descending=True, maintain_order=True)


def _thresholds(data: Transactions, time_limit: float) -> tuple[dict[int, int | Decimal], tuple[int, ...]]:
    """Return the utility of the k-th best itemset for each size found in time, and the other sizes."""
    mine([{0: 1, 1: 1}], top_k=1)  # so that compiling does not count against the limit
    thresholds: dict[int, int | Decimal] = {}
    for index, size in enumerate(SIZES):
        try:
            found = mine(data, top_k=size, time_limit=time_limit).found
        except LimitError:
            return thresholds, SIZES[index:]
        if found.size:
            thresholds[found.size] = data.amount(int(found.utilities[-1]))
        if found.size < size:
            break
    return thresholds, ()
