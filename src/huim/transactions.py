"""Baskets of labelled items with exact amounts."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import polars as pl

from huim.search.data import Baskets


@dataclass(frozen=True, eq=False, repr=False)
class Transactions:
    """Baskets that are ready to be mined, any number of times. `huim.read` makes them."""

    baskets: Baskets
    labels: pl.Series
    """Each item code's label. Labels are in their sort order, so codes sort as labels do."""
    scale: int = 0
    """Amounts are whole numbers of `10 ** -scale`."""
    names: pl.Series | None = None
    """Each item code's display name, where the data has names."""
    orders: pl.Series | None = None
    """Each basket's order id as text, where the data has them."""
    source: str | None = None
    """The name of the file that was read."""
    notes: tuple[str, ...] = ()
    """What the reader chose, and what it skipped."""

    def __len__(self) -> int:
        return self.baskets.size

    def __repr__(self) -> str:
        size = f"{len(self):,} baskets, {len(self.labels):,} items"
        return f"<Transactions: {size}, total utility {self.total_utility:,}>"

    @property
    def items(self) -> list[Any]:
        """The items' labels, sorted."""
        return self.labels.to_list()

    @cached_property
    def total_utility(self) -> int | Decimal:
        """The sum of all amounts, with losses netted."""
        return self.amount(int(self.baskets.utilities.sum()))

    def amount(self, units: int) -> int | Decimal:
        """Return the amount that a whole number of units stands for."""
        return Decimal(f"{units}e-{self.scale}") if self.scale else units
