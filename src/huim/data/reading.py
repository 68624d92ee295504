"""The record of how a table was read. It is in users' pickles, so a new field needs a default."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """How a table was read."""

    columns: Mapping[str, str]
    """The column of each role, by its keyword."""
    formula: str
    left_out: Mapping[str, int]
    """Rows that were `unplaced` (no order or no item), `bad`, `filtered`, or `dropped` as returns."""
    refund_baskets: int
    """Baskets that hold only returns."""
    category_columns: tuple[str, ...] = ()
    """Columns that look like a category, finest first."""
