"""All that was decided about a table. `planning` makes a plan, and `lines` applies it."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from huim.data.catalogue import UtilityKind
from huim.readers.columns.formula import OF_ORDERS, Formula
from huim.readers.columns.orders import OrderKey
from huim.readers.sales.filters import Filters
from huim.readers.sales.kept import Kept
from huim.readers.sales.kinds import Sorter
from huim.readers.sales.labelling import Labeller
from huim.readers.sales.lookups import Lookup
from huim.readers.sales.pricing import Pricer
from huim.readers.sales.repeats import Repeats


@dataclass(frozen=True, kw_only=True)
class Plan:
    """It can be pickled, and applied to one batch of rows after another."""

    order: OrderKey
    labeller: Labeller
    name: str | None
    sorter: Sorter
    pricer: Pricer
    prices: pl.DataFrame | None
    products: Lookup | None
    joins: tuple[Lookup, ...]
    filters: Filters
    repeats: Repeats | None
    """None if repeated lines count."""
    drop_returns: bool
    skip_bad_rows: bool
    kept: Kept
    utility_kind: UtilityKind
    currency: str | None
    category_columns: tuple[str, ...]
    remarks: tuple[str, ...]
    keywords: dict[str, Any]

    @property
    def formula(self) -> Formula:
        return self.pricer.formula

    @property
    def has_signs(self) -> bool:
        """Whether anything tells a return from a sale at a loss."""
        return bool(self.formula.quantity or self.formula.sign or self.sorter.statuses)

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role, by the keyword that would choose it."""
        kept = {"customer": self.kept.customer, "date": self.kept.date}
        columns = self._identities | {role: column for role, column in kept.items() if column}
        for keyword, column in self.formula.terms():
            role = "utility" if keyword == "revenue" else keyword
            columns[role] = f"{columns[role]} + {column}" if role in columns else column
        return columns

    @property
    def _identities(self) -> dict[str, str]:
        order, date = " + ".join(self.order.columns), self.filters.date
        chosen = {"order": order, "item": self.labeller.item, "name": self.name, "date": date}
        return {role: column for role, column in chosen.items() if column}

    @property
    def inputs(self) -> list[str]:
        """The columns that a batch must have."""
        lookups = [*filter(None, [self.products]), *self.joins]
        others = {column for lookup in lookups for column in lookup.details.columns}
        needed = dict.fromkeys([*self.used, *(lookup.column for lookup in lookups)])
        return [column for column in needed if column not in others]

    @property
    def kept_inputs(self) -> list[str]:
        """The columns from which those that are kept about a basket follow."""
        others = {column for join in self.joins for column in join.details.columns}
        needed = dict.fromkeys([*self.kept.columns, *(join.column for join in self.joins)])
        return [column for column in needed if column not in others]

    @property
    def used(self) -> list[str]:
        used = [
            *self.order.columns,
            self.labeller.item,
            self.labeller.fallback,
            self.name,
            *self.pricer.numbers,
            *(status.column for status in self.sorter.statuses),
            *([self.repeats.line_id, self.repeats.file, *self.repeats.columns] if self.repeats else []),
            self.filters.date,
            *self.filters.tested.values(),
            *self.kept.columns,
            *self.kept.categories,
        ]
        return [column for column in dict.fromkeys(used) if column is not None]

    @property
    def needs_whole_orders(self) -> bool:
        """Whether a line's reading is known to depend on the other lines of its order."""
        return bool(self.filters.order_level or self.formula.columns_of(*OF_ORDERS))

    @property
    def notes(self) -> tuple[str, ...]:
        """One line on what was chosen, then any remarks."""
        roles = ", ".join(f"{role} = {column}" for role, column in self._identities.items())
        notes = [f"Read with {roles}, utility = {self.formula}.", *self.remarks]
        if self.order.is_written_once:
            notes.append("Rows with a blank order belong to the order above them.")
        if self.drop_returns and not self.has_signs:
            notes.append("No quantity or revenue tells returns from sales at a loss, so none were dropped.")
        return tuple(notes)
