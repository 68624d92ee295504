"""Applying a plan to rows: all of a local table's, or one batch of a distributed one's."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from huim.errors import InputError
from huim.readers.columns.formula import COSTS, OF_ORDERS
from huim.readers.columns.numbers import expectation
from huim.readers.columns.orders import codes_of
from huim.readers.priced import unit_values
from huim.readers.sales.kinds import Kind, Kinds
from huim.readers.sales.lookups import joined
from huim.readers.sales.plan import Plan
from huim.readers.sales.spreading import DISCOUNT_ROWS, spread
from huim.readers.sales.tally import Counts, Tally
from huim.support.arrays import Codes, Flags, Ints
from huim.support.threads import at_once
from huim.values.distinct import distinct_rows, distinct_values, gather, trimmed
from huim.values.units import MONEY, PLACES

MANY_ROWS = 50_000

Locate = Callable[[int], str]


class Lines(NamedTuple):
    """Rows as `order`, `item`, `amount`, `returned`, `kept` and any `name`, as it is written."""

    frame: pl.DataFrame
    """This has the returns that were dropped too, with `kept` false."""
    tally: Tally
    about: pl.DataFrame
    """For the same rows, the categories and the kept columns. Those of `join` are there by their key only."""
    spellings: dict[str, str]
    """The labels that differ from a more frequent one only in how they are typed."""

    @property
    def kept(self) -> pl.DataFrame:
        return self.frame if self.frame["kept"].all() else self.frame.filter("kept")


def read_lines(plan: Plan, rows: pl.DataFrame, locate: Locate | None = None, apart: int = 0) -> Lines:
    """Give the rows labels and exact amounts, and leave out those that are no sales or fail the filters.

    `locate` says where a bad row is. The first `apart` rows share no order with the others.
    """
    return _Batch(plan, rows, apart).lines(locate)


class _Batch:
    def __init__(self, plan: Plan, rows: pl.DataFrame, apart: int) -> None:
        self.plan, self.apart, self.unknown = plan, apart, None
        if products := plan.products:
            self.unknown = (
                products.rows_for(rows).is_null() & rows[products.column].is_not_null()
            ).to_numpy()
            rows = products.join(rows, plan.used)
        orders = cache(lambda: plan.order.ids(rows, as_text=plan.labeller.as_text))
        self.rows = plan.filters.filled(rows, orders()) if plan.filters.order_level else rows
        self.orders, (self.items, self.spellings, self.kinds), (distinct, codes) = at_once(
            len(rows) > MANY_ROWS, orders, self._items, self._distinct_numbers
        )
        self.priced, self.codes = self._priced(distinct, codes)
        self.counts = Counts(self.priced, self.codes)
        self.left = np.ones(len(rows), bool)
        """The rows that have not been left out so far."""

    def _items(self) -> tuple[pl.Series, dict[str, str], Kinds]:
        labels = self.plan.labeller.labels(self.rows)
        return *self.plan.labeller.respelled(labels), self.plan.sorter.kinds(self.rows, labels)

    def _distinct_numbers(self) -> tuple[pl.DataFrame, Codes]:
        """Prices and quantities recur, so each combination is priced once."""
        labeller, columns = self.plan.labeller, self.plan.pricer.columns
        if self.plan.prices is not None or not columns:
            columns += [labeller.item, labeller.fallback or labeller.item]
        return distinct_rows(self.rows[list(dict.fromkeys(columns))])

    def _priced(self, distinct: pl.DataFrame, codes: Codes) -> tuple[pl.DataFrame, Codes]:
        plan, kinds = self.plan, pl.zeros(len(distinct), pl.Int8, eager=True)
        if len(special := np.flatnonzero((self.kinds >= Kind.OFFER) & (self.kinds <= Kind.DISCOUNT))):
            pairs, places = distinct_values(
                pl.Series(codes[special].astype(np.int64) * 8 + self.kinds[special])
            )
            codes[special] = len(distinct) + places
            distinct, kinds = (
                pl.concat([distinct, distinct[pairs // 8]]),
                kinds.append((pairs % 8).cast(pl.Int8)),
            )
        prices = None
        if plan.prices is not None:
            prices = unit_values(plan.labeller.labels(distinct), plan.prices)
            if plan.labeller.holds_names and self.spellings:
                usual = plan.labeller.labels(distinct).cast(pl.String).replace(self.spellings)
                prices = prices.fill_null(unit_values(usual, plan.prices))
        return plan.pricer.price(distinct, kinds, prices), codes

    def _order_codes(self) -> Codes:
        codes = codes_of(self.orders)
        if self.apart:
            codes = np.where(
                (np.arange(len(codes)) < self.apart) & (codes >= 0), codes + codes.max() + 1, codes
            )
        return codes

    def _flags(self, of_distinct: pl.Series) -> Flags:
        flags: Flags = of_distinct.to_numpy()
        return flags[self.codes] if flags.any() else np.zeros(len(self.codes), bool)

    def _leave_out(self, reason: str, rows: Flags) -> None:
        if rows.any():
            self.counts.leave_out(reason, rows & self.left)
            self.left &= ~rows

    def lines(self, locate: Locate | None) -> Lines:
        plan, priced = self.plan, self.priced
        returned, is_discount = self._flags(priced["returned"]), self._flags(priced["is_discount"])
        self._leave_out_others(returned, is_discount)
        unread = self._flags(priced["amount"].is_null())
        parts, unread = self._spread(returned, is_discount, unread)

        self.rows = joined(
            self.rows, plan.joins, [*plan.filters.tested.values(), *filter(None, [plan.filters.date])]
        )
        wanted, undated = plan.filters.apply(self.rows, self.left)
        self._leave_out("filtered", ~wanted & ~undated)
        dropped = returned & plan.drop_returns
        if (bad := self.left & (undated | (unread & ~dropped))).any():
            _check_bad_rows(
                plan, self.rows, bad, undated, locate or (lambda row: f"Order {self.orders[row]!r}")
            )
            self._leave_out("bad", bad)
        good = self.left & ~unread
        self._leave_out("dropped", dropped)
        self._count_steps(parts)

        amounts = gather(priced["amount"], self.codes)
        if parts:
            amounts += pl.Series(np.sum(list(parts.values()), axis=0)).cast(MONEY) / 10**PLACES
        names = [self.rows[plan.name].rename("name")] if plan.name else []
        flags = [pl.Series("returned", returned), pl.Series("kept", ~dropped)]
        frame = pl.DataFrame([self.orders, self.items, *names, amounts, *flags])
        about = self.rows.select(
            pl.selectors.by_name(dict.fromkeys([*plan.kept_inputs, *plan.kept.categories]))
        )
        if not good.all():
            frame, about = frame.filter(good), about.filter(good) if about.width else about
        return Lines(frame, self.counts.tally, about, self.spellings)

    def _leave_out_others(self, returned: Flags, is_discount: Flags) -> None:
        """Leave out the rows that are neither sales, returns nor discounts."""
        plan, kinds = self.plan, self.kinds
        if self.orders.has_nulls() or self.items.has_nulls():
            no_item = self.items.is_null().to_numpy() & ~is_discount & (kinds != Kind.NON_SALE)
            unplaced = self.orders.is_null().to_numpy() | no_item
            self.left &= ~unplaced | _has_content(self.rows[plan.inputs], unplaced)
            self._leave_out("unplaced", unplaced)
        if (
            plan.repeats
            and (repeated := plan.repeats.find(self.rows, self._order_codes(), self.items)) is not None
        ):
            self._leave_out("repeated", repeated)
        if kinds.any():
            self._leave_out("non_sales", kinds == Kind.NON_SALE)
            undone = (kinds == Kind.CANCELLED) | (kinds == Kind.REFUNDED)
            self._leave_out("cancelled", undone & ~(returned & np.isin(kinds, list(plan.sorter.reversals))))
        for join in plan.joins:
            if join.column in self.rows:
                keys = self.rows[join.column]
                unmatched = (join.rows_for(self.rows).is_null() & keys.is_not_null()).to_numpy()
                self.counts.add("unjoined", self.counts.times(unmatched & self.left), "amount")
        if self.unknown is not None:
            self.counts.add("unknown", self.counts.times(self.unknown & self.left), "amount")

    def _spread(self, returned: Flags, is_discount: Flags, unread: Flags) -> tuple[dict[str, Ints], Flags]:
        """Spread the orders' deductions, before any filter, so that none changes a line's amount."""
        pricer = self.plan.pricer
        is_discount &= self.left
        if not is_discount.any() and not pricer.formula.columns_of(*OF_ORDERS):
            return {}, unread
        for column in pricer.formula.columns_of("order_discount", "order_tax"):
            unread = unread | pricer.numbers[column].read(self.rows).is_null().to_numpy()
        lines = self.priced["paid", "share"][pl.Series(self.codes)].with_columns(
            self.items,
            order=pl.Series(self._order_codes()).replace(-1, None),
            returned=returned,
            is_discount=is_discount,
            goods=self.left & ~is_discount & ~unread,
        )
        parts, stranded = spread(pricer, self.rows, lines)
        self.counts.tally[DISCOUNT_ROWS] += int(is_discount.sum())
        # A discount with no sale to go to stays a line of its own.
        self._leave_out("unplaced", stranded & self.items.is_null().to_numpy())
        self.counts.add("spread", self.counts.times(is_discount & ~stranded), "amount")
        self.left &= ~is_discount | stranded
        return parts, unread

    def _count_steps(self, parts: dict[str, Ints]) -> None:
        counts, times = self.counts, self.counts.times(self.left)
        of_returns = times * self.priced["returned"].cast(pl.Int64)
        counts.add("sales", times - of_returns, "gross")
        counts.add("returns", of_returns, "revenue")
        for number, (keyword, column) in enumerate(self.plan.pricer.line_terms):
            counts.add(
                f"of {column}", times if keyword in COSTS else times - of_returns, str(number), of_all=False
            )
        for source, part in parts.items():
            counts.tally[f"of {source}"] += int(np.count_nonzero(part[self.left]))
            counts.tally[f"of {source} amount"] += int(pl.Series(part[self.left]).cast(pl.Int128).sum())


def _check_bad_rows(plan: Plan, rows: pl.DataFrame, bad: Flags, undated: Flags, locate: Locate) -> None:
    """Raise an error for the first bad row. One that needs an option is an error even when skipping."""

    def value_at(row: int, column: str) -> str | None:
        value: str | None = trimmed(rows[column].slice(row, 1))[0]
        return value and value[:60]

    numbers = [
        plan.pricer.numbers[column] for _, column in plan.formula.terms() if column in plan.pricer.numbers
    ]
    unread = {number.column: bad & number.read(rows).is_null().to_numpy() for number in numbers}
    for number in numbers:
        if found := number.question(rows, pl.Series(np.flatnonzero(unread[number.column]))):
            (row, question), column = found, number.column
            raise InputError(f"{locate(row)}, column {column!r}: {value_at(row, column)!r} {question}")
    if plan.skip_bad_rows:
        return
    row = int(bad.argmax())
    column, expected = plan.labeller.item, "an item that is in `prices`"
    if undated[row] and plan.filters.date:
        column, expected = plan.filters.date, "a date (see `date_format`)"
    elif columns := [column for column in unread if unread[column][row]]:
        column, expected = columns[0], expectation(value_at(row, columns[0]))
        if plan.products and column in plan.products.details.columns:
            expected += f" in `products` for {rows[plan.products.column][row]!r}"
    found_text = repr(value) if (value := value_at(row, column)) else "nothing"
    such_rows = "this row" if bad.sum() == 1 else f"the {bad.sum():,} such rows"
    remedy = f'To leave out {such_rows}, give `bad_rows="skip"`.'
    if "decimal mark" in expected:
        remedy = "Write all the numbers in one way."
    elif bad.sum() > max(2, len(rows) / 2):
        remedy = f"There are {bad.sum():,} such rows, so check that it is the right column."
    raise InputError(
        f"{locate(row)}, column {column!r}: expected {expected}, but found {found_text}. {remedy}"
    )


def _has_content(rows: pl.DataFrame, among: Flags) -> Flags:
    """Whether each of some rows has anything in it. A blank row is not worth a note."""
    found = among.copy()
    found[among] = np.any([trimmed(column).is_not_null().to_numpy() for column in rows.filter(among)], axis=0)
    return found
