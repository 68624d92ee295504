"""Applying a plan to rows: all of a local table's, or one batch of a distributed one's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import polars as pl

from huim.data.catalogue import UtilityKind
from huim.errors import InputError
from huim.readers.columns.formula import Formula
from huim.readers.columns.identity import order_ids
from huim.readers.columns.numbers import Number, expectation
from huim.readers.priced import unit_values
from huim.readers.sales.filters import Filters
from huim.readers.sales.kept import Kept
from huim.readers.sales.lookups import Lookup, joined
from huim.readers.sales.tally import Tally, notes_on, tally_of
from huim.support.threads import at_once
from huim.values.distinct import distinct_rows, gather, trimmed
from huim.values.labels import NO_VALUE, SUMMARY, TOTAL, clean
from huim.values.units import too_large

MANY_ROWS = 50_000

Locate = Callable[[int], str]


class Lines(NamedTuple):
    """Rows as `order`, `item`, `amount`, `returned`, `kept` and any `name`, as it is written."""

    frame: pl.DataFrame
    """This has the returns that were dropped too, with `kept` false."""
    tally: Tally
    about: pl.DataFrame
    """For the same rows, the categories and the kept columns. Those of `join` are there by their key only."""

    @property
    def kept(self) -> pl.DataFrame:
        return self.frame if self.frame["kept"].all() else self.frame.filter("kept")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that was decided about a table. `plan.make_plan` makes one, and it can be pickled."""

    order: list[str]
    fill_orders: bool
    """A blank order is the one above it."""
    item: str
    not_items: str
    """The pattern of the labels that head a sum."""
    name: str | None
    fallback: str | None
    """The column that stands in for a blank item."""
    text_labels: bool
    formula: Formula
    numbers: dict[str, Number]
    """The formula's terms, and `sign`, which is negative on a return."""
    prices: pl.DataFrame | None
    products: Lookup | None
    joins: tuple[Lookup, ...]
    filters: Filters
    drop_returns: bool
    skip_bad_rows: bool
    kept: Kept
    utility_kind: UtilityKind
    currency: str | None
    category_columns: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role, by the keyword that would choose it."""
        terms = {term.replace("whole", "utility"): column for term, column in self.formula.terms().items()}
        kept = {"customer": self.kept.customer, "date": self.kept.date}
        return self._identities | {role: column for role, column in kept.items() if column} | terms

    @property
    def _identities(self) -> dict[str, str]:
        order, date = " + ".join(self.order), self.filters.date
        chosen = {"order": order, "item": self.item, "name": self.name, "date": date}
        return {role: column for role, column in chosen.items() if column}

    @property
    def inputs(self) -> list[str]:
        """The columns that a batch must have."""
        lookups = [*filter(None, [self.products]), *self.joins]
        others = {column for lookup in lookups for column in lookup.details.columns}
        needed = dict.fromkeys([*self._used, *(lookup.column for lookup in lookups)])
        return [column for column in needed if column not in others]

    @property
    def kept_inputs(self) -> list[str]:
        """The columns from which those that are kept about a basket follow."""
        others = {column for join in self.joins for column in join.details.columns}
        needed = dict.fromkeys([*self.kept.columns, *(join.column for join in self.joins)])
        return [column for column in needed if column not in others]

    @property
    def _used(self) -> list[str]:
        numbers = [number.column for number in self.numbers.values()]
        labels = [*self.order, self.item, self.name, self.fallback]
        used = [
            *labels,
            *numbers,
            self.filters.date,
            *self.filters.tested.values(),
            *self.kept.columns,
            *self.kept.categories,
        ]
        return [column for column in dict.fromkeys(used) if column is not None]

    @property
    def order_level(self) -> tuple[str, ...]:
        """Columns that are filled in from an order's first line, so that a batch must hold whole orders."""
        return self.filters.order_level + (tuple(self.order) if self.fill_orders else ())

    @property
    def notes(self) -> tuple[str, ...]:
        """One line on what was chosen, then any remarks."""
        roles = ", ".join(f"{role} = {column}" for role, column in self._identities.items())
        notes = [f"Read with {roles}, utility = {self.formula}.", *self.remarks]
        notes += [
            f"{n.column!r} is negative, and lowers the amount." for n in self.numbers.values() if n.negated
        ]
        if self.fill_orders:
            notes.append("Rows with a blank order belong to the order above them.")
        if self.drop_returns and "sign" not in self.numbers:
            notes.append("No quantity or revenue tells returns from sales at a loss, so none were dropped.")
        return tuple(notes)

    def notes_on(self, tally: Tally) -> tuple[str, ...]:
        """Say what was left out of all the batches, and why."""
        return tuple(notes_on(tally))

    def apply(self, rows: pl.DataFrame, locate: Locate | None = None) -> Lines:
        """Filter the rows, and give them labels and exact amounts. `locate` says where a bad row is."""
        reasons = {}
        if self.products:
            reasons["unknown"] = (
                self.products.rows_for(rows).is_null() & rows[self.products.column].is_not_null()
            )
            rows = self.products.join(rows, self._used)
        frame = self._read_columns(rows)
        placed = frame["order"].is_not_null() & frame["item"].is_not_null()
        rows = self.filters.filled(rows, frame["order"])
        rows = joined(rows, self.joins, [*self.filters.tested.values(), *filter(None, [self.filters.date])])
        wanted, undated = self.filters.apply(rows, placed)
        dropped = frame["returned"] & self.drop_returns
        bad = undated | (wanted & frame["amount"].is_null() & ~dropped)
        if bad.any():
            self._check_bad_rows(rows, bad, undated, locate or (lambda row: f"Order {frame['order'][row]!r}"))

        reasons |= {"filtered": placed & ~wanted & ~undated, "bad": bad, "dropped": wanted & dropped}
        if not placed.all():
            reasons["unplaced"] = _has_content(rows[self.inputs], ~placed)
        if any(number.unsigned for number in self.numbers.values()):
            reasons["turned"] = wanted & frame["returned"] & ~dropped
        tally = tally_of(reasons, frame["amount"])
        good = wanted & frame["amount"].is_not_null()
        frame = frame.select("order", "item", pl.col("^name$"), "amount", "returned", kept=~dropped)
        about = rows.select(pl.selectors.by_name(dict.fromkeys([*self.kept_inputs, *self.kept.categories])))
        if good.all():
            return Lines(frame, tally, about)
        return Lines(frame.filter(good), tally, about.filter(good) if about.width else about)

    def _read_columns(self, rows: pl.DataFrame) -> pl.DataFrame:
        tasks = (partial(read, rows) for read in (self._amounts, self._orders, self._items))
        columns = [column for some in at_once(len(rows) > MANY_ROWS, *tasks) for column in some]
        return pl.DataFrame(columns + ([rows[self.name].rename("name")] if self.name else []))

    def _orders(self, rows: pl.DataFrame) -> list[pl.Series]:
        ids = order_ids(rows, self.order, self.text_labels).rename("order")
        return [ids.forward_fill() if self.fill_orders else ids]

    def _items(self, rows: pl.DataFrame) -> list[pl.Series]:
        items = clean(rows[self.item], as_text=self.text_labels, blank=self.not_items)
        if self.fallback and items.has_nulls():
            blanks = items.is_null().arg_true()
            names = clean(rows[self.fallback].gather(blanks), blank=f"{SUMMARY}|{NO_VALUE}|{TOTAL}")
            if names.count():
                items = clean(items.cast(pl.String).scatter(blanks, names.cast(pl.String)))
        return [items.rename("item")]

    def _amounts(self, rows: pl.DataFrame) -> list[pl.Series]:
        """Return `amount` and `returned`. Prices and quantities recur, so each pair is computed once."""
        columns = [number.column for number in self.numbers.values()]
        if self.prices is not None or not columns:
            columns += [self.item, self.fallback or self.item]
        distinct, codes = distinct_rows(rows[list(dict.fromkeys(columns))])
        terms = pl.DataFrame([pl.repeat(False, len(distinct), eager=True).rename("returned")])
        terms = terms.with_columns(number.read(distinct) for number in self.numbers.values())
        if "sign" in terms:
            terms = terms.with_columns(returned=(pl.col("sign") < 0).fill_null(False))
        if self.prices is not None:
            terms = terms.with_columns(price=unit_values(self._items(distinct)[0], self.prices))
        for term in (term for term, number in self.numbers.items() if number.unsigned):
            terms = terms.with_columns(pl.when("returned").then(-pl.col(term)).otherwise(term).alias(term))
        try:
            return [
                gather(column, codes) for column in terms.select("returned", amount=self.formula.amount())
            ]
        except pl.exceptions.PolarsError:
            raise too_large(0) from None

    def _check_bad_rows(self, rows: pl.DataFrame, bad: pl.Series, undated: pl.Series, locate: Locate) -> None:
        """Raise an error for the first bad row. One that needs an option is an error even when skipping."""

        def value_at(row: int, column: str) -> str | None:
            value: str | None = trimmed(rows[column].slice(row, 1))[0]
            return value and value[:60]

        numbers = [number for term, number in self.numbers.items() if term != "sign"]
        frame = pl.DataFrame([number.read(rows) for number in numbers])
        for number in numbers:
            if found := number.question(rows, (bad & frame[number.term].is_null()).arg_true()):
                (row, question), column = found, number.column
                raise InputError(f"{locate(row)}, column {column!r}: {value_at(row, column)!r} {question}")
        if self.skip_bad_rows:
            return
        row = bad.arg_true()[0]
        column, expected = self.item, "an item that is in `prices`"
        if undated[row] and self.filters.date:
            column, expected = self.filters.date, "a date (see `date_format`)"
        elif unread := [number.column for number in numbers if frame[number.term][row] is None]:
            column, expected = unread[0], expectation(value_at(row, unread[0]))
            if self.products and column in self.products.details.columns:
                expected += f" in `products` for {rows[self.products.column][row]!r}"
        found_text = repr(value) if (value := value_at(row, column)) else "nothing"
        such_rows = "this row" if bad.sum() == 1 else f"the {bad.sum():,} such rows"
        raise InputError(
            f"{locate(row)}, column {column!r}: expected {expected}, but found {found_text}. "
            f'To leave out {such_rows}, give `bad_rows="skip"`.'
        )


def _has_content(rows: pl.DataFrame, among: pl.Series) -> pl.Series:
    """Whether each of some rows has anything in it. A blank row is not worth a note."""
    some = pl.DataFrame([trimmed(column) for column in rows.filter(among)])
    return among.clone().scatter(
        among.arg_true(), some.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    )
