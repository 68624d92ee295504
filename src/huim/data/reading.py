"""The record of how a table was read. It is in users' pickles, so a new field needs a default."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple


class Step(NamedTuple):
    """One step on the way from a table's gross total to its utility."""

    label: str
    rows: int
    amount: Decimal
    """What the step adds to the total, with its sign."""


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
    steps: tuple[Step, ...] = ()
    """The gross total, then each thing that was taken off it. The amounts add up to the total utility."""
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """The keywords that read another file of this layout in the same way. A role that is left out is `""`."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"keywords": {}} | state)
