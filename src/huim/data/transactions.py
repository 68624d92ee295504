"""Baskets of labelled items with exact amounts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import polars as pl

from huim.errors import QueryError
from huim.search.data import Baskets
from huim.support.wording import counted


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


@dataclass(frozen=True, eq=False, repr=False)
class Transactions:
    """Baskets that are ready to be mined, any number of times. `huim.read` makes them."""

    baskets: Baskets
    labels: pl.Series
    """Each item code's label. Labels are in their sort order, so codes sort as labels do."""
    scale: int = 0
    """Amounts are whole numbers of `10 ** -scale`."""
    names: pl.Series | None = None
    """Each item code's display name, where the data has names. An item without one shows its label."""
    orders: pl.Series | None = None
    """Each basket's order id as text, where the data has them."""
    source: str | None = None
    """The name of the file that was read."""
    notes: tuple[str, ...] = ()
    """What the reader chose, and what it skipped."""
    unit_profits: tuple[Decimal, ...] | None = None
    """Each item code's unit value, where a `prices` table was given."""
    returns: pl.DataFrame | None = None
    """The lines that were returns, where the data tells: `order`, `item` (its code), `units`, and `basket`,
    which is null if they were dropped."""
    categories: tuple[str, ...] = ()
    """Other columns that could be the item and look like a category, finest first."""
    reading: Reading | None = None
    path: str | None = None
    """The whole path of the file that was read."""

    def __post_init__(self) -> None:
        for array in (self.baskets.starts, self.baskets.items, self.baskets.utilities):
            array.flags.writeable = False

    def __len__(self) -> int:
        return self.baskets.size

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'basket')}, {counted(len(self.labels), 'item')}"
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

    def codes_of(self, labels: Iterable[Any]) -> list[int]:
        """Return the code of each label or display name. `39` and `"39"` are the same label."""
        codes = []
        for label in labels:
            matches = self.codes_matching(label)
            if len(matches) != 1:
                raise QueryError(self._why_no_code(label, matches))
            codes.append(matches[0])
        return codes

    def codes_matching(self, label: Any) -> list[int]:
        """Return the code that has this label, or else all that have it as their name. It may be none."""
        text = str(int(label) if isinstance(label, float) and label.is_integer() else label)
        code = self._codes_by_label.get(text, self._codes_by_label.get(text.strip()))
        return self._codes_by_name.get(text.strip(), []) if code is None else [code]

    @cached_property
    def _codes_by_label(self) -> dict[str, int]:
        return {str(label): code for code, label in enumerate(self.items)}

    @cached_property
    def _codes_by_name(self) -> dict[str, list[int]]:
        codes: dict[str, list[int]] = {}
        for code, name in enumerate([] if self.names is None else self.names.to_list()):
            codes.setdefault(name, []).append(code)
        return codes

    def _why_no_code(self, label: Any, matches: list[int]) -> str:
        if matches:
            labels = ", ".join(map(repr, self.labels.gather(matches[:10])))
            return f"{len(matches)} items are named {label!r}. Give one of their labels: {labels}."
        from difflib import get_close_matches

        known = {text.casefold(): text for text in (*self._codes_by_name, *self._codes_by_label)}
        wanted = str(label).strip().casefold()
        close = get_close_matches(wanted, known, 3) or [text for text in known if wanted in text][:3]
        hint = f" Did you mean {' or '.join(repr(known[text]) for text in close)}?" if close else ""
        return f"The data has no item {label!r}.{hint}"
