"""Applying a plan to rows: all of a local table's, or one batch of a distributed one's."""

import datetime
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import polars as pl

from huim.errors import InputError
from huim.readers import amounts, dates
from huim.readers.chooser import option
from huim.readers.distinct import matches, per_distinct, trimmed
from huim.readers.filters import passes
from huim.readers.formula import Formula
from huim.readers.identity import order_ids
from huim.readers.labels import NO_VALUE, SUMMARY, clean
from huim.readers.priced import unit_values
from huim.readers.products import Products
from huim.readers.threads import in_threads
from huim.readers.units import MONEY, PLACES, too_large

OPTIONAL_TERMS = ("discount", "discount_amount")
MANY_ROWS = 50_000

Locate = Callable[[int], str]


class Number(NamedTuple):
    """How a column of numbers is written."""

    column: str
    mark: str | None
    """The decimal mark, if it is known before all values are seen."""
    in_points: bool = False
    """The header says that 12 means 12%."""
    follows_quantity: bool = False
    """A line's total, which some exports leave positive on a return."""

    def read(self, term: str, rows: pl.DataFrame) -> pl.Series:
        """Return exact values, with null for a bad or missing one. A blank discount is zero."""

        def convert(values: pl.Series) -> pl.Series:
            if len(signs := amounts.currencies(values)) > 1:
                raise InputError(
                    f"{self.column!r} mixes currencies ({', '.join(signs)}). Convert them to one."
                )
            numbers = amounts.parse(values, self.mark, percent=term == "discount")
            if term == "discount":
                if self.in_points:
                    numbers = numbers.zip_with(matches(trimmed(values), ".*%.*"), numbers / 100)
                numbers = numbers.scatter((~numbers.is_between(0, 1)).arg_true(), None)
            if term in OPTIONAL_TERMS:
                blank = matches(trimmed(values).fill_null("-"), r"-|null|\\N|none")
                numbers = numbers.scatter(blank.arg_true(), 0)
            return numbers

        column = rows[self.column]
        numbers = per_distinct(column, convert).rename(term)
        return numbers.scatter(column.is_null().arg_true(), 0) if term in OPTIONAL_TERMS else numbers


class Lines(NamedTuple):
    """Rows as `order`, `item`, `amount`, `returned`, `kept` and, where there is one, `name`."""

    frame: pl.DataFrame
    """This has the returns that were dropped too, with `kept` false."""
    tally: Counter[str]
    """Rows that were left out, by reason, and under `<reason> amount` their sum in millionths."""

    @property
    def kept(self) -> pl.DataFrame:
        return self.frame if self.frame["kept"].all() else self.frame.filter("kept")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that was decided about a table. `huim.readers.plan.make_plan` makes one, and it can be pickled."""

    order: list[str]
    fill_orders: bool
    item: str
    name: str | None
    fallback: str | None
    """The column that stands in for a blank item."""
    text_labels: bool
    formula: Formula
    numbers: dict[str, Number]
    """The formula's terms, and `sign`, which is negative on a return."""
    prices: pl.DataFrame | None
    products: Products | None
    condition: pl.Expr | None
    tested: dict[str, str]
    """The column for each name in the condition."""
    date: str | None
    date_format: str | None
    since: datetime.date | None
    until: datetime.date | None
    order_level: tuple[str, ...]
    """Columns to fill in from the first line of each order."""
    decimal: str | None
    drop_returns: bool
    skip_bad_rows: bool
    categories: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role, by the keyword that would choose it."""
        terms = {
            "utility" if term == "whole" else term: column for term, column in self.formula.terms().items()
        }
        chosen = {"order": " + ".join(self.order), "item": self.item, "name": self.name, "date": self.date}
        return {role: column for role, column in (chosen | terms).items() if column}

    @property
    def inputs(self) -> list[str]:
        """The columns that a batch must have."""
        if self.products is None:
            return self._used
        own = [column for column in self._used if column not in self.products.details.columns]
        return list(dict.fromkeys([*own, self.products.column]))

    @property
    def _used(self) -> list[str]:
        numbers = [number.column for number in self.numbers.values()]
        used = [*self.order, self.item, self.name, self.fallback, self.date, *numbers, *self.tested.values()]
        return [column for column in dict.fromkeys(used) if column is not None]

    @property
    def notes(self) -> tuple[str, ...]:
        """One line on what was chosen, then any remarks."""
        roles = [
            f"{role} = {self.columns[role]}"
            for role in ("order", "item", "name", "date")
            if role in self.columns
        ]
        return f"Read with {', '.join(roles)}, utility = {self.formula}.", *self.remarks

    def notes_on(self, tally: Counter[str]) -> tuple[str, ...]:
        """Say what was left out of all the batches, and why."""

        def rows(reason: str) -> str:
            worth = Decimal(tally[f"{reason} amount"]).scaleb(-PLACES).normalize()
            count = f"{tally[reason]:,} row{'' if tally[reason] == 1 else 's'}"
            return (
                f"{count} worth {worth:,.{max(2, -int(worth.as_tuple().exponent)) if worth % 1 else 0}f}"
                if worth
                else count
            )

        sentences = {
            "unplaced": "Skipped {} with no order or no item.",
            "bad": "Skipped {} with a bad or missing value.",
            "filtered": "The filters left out {}.",
            "dropped": "Dropped {} of returns.",
            "turned": "Made the amount negative on {} with a negative quantity.",
            "unknown": "`products` has no entry for {}.",
        }
        notes = [sentence.format(rows(reason)) for reason, sentence in sentences.items() if tally[reason]]
        if self.fill_orders:
            notes.append("Rows with a blank order belong to the order above them.")
        if self.drop_returns and "sign" not in self.numbers:
            notes.append("No quantity or revenue tells returns from sales at a loss, so none were dropped.")
        return tuple(notes)

    def apply(self, rows: pl.DataFrame, locate: Locate | None = None) -> Lines:
        """Filter the rows, and give them labels and exact amounts. `locate` says where a bad row is."""
        tally: Counter[str] = Counter()
        if self.products:
            found = self.products.rows_for(rows).count()
            tally["unknown"] = rows[self.products.column].count() - found
            rows = self.products.join(rows, self._used)
        frame = self._read_columns(rows)
        placed = frame["order"].is_not_null() & frame["item"].is_not_null()
        if self.order_level:
            by_order = pl.all().exclude("\0").first(ignore_nulls=True).over("\0")
            sparse = pl.DataFrame(
                [frame["order"].rename("\0"), *(_blank_as_null(rows[c]) for c in self.order_level)]
            )
            rows = rows.with_columns(sparse.select(by_order))
        wanted, undated = self._filter(rows, placed)
        frame = self._with_amounts(frame, wanted, tally)
        dropped = frame["returned"] & self.drop_returns
        bad = undated | (wanted & frame["amount"].is_null() & ~dropped)
        if bad.any():
            self._check_bad_rows(rows, frame, bad, undated, locate)
        reasons = {"filtered": placed & ~wanted & ~undated, "bad": bad, "dropped": wanted & dropped}
        if not placed.all():
            reasons["unplaced"] = ~placed & _has_content(rows[self.inputs], ~placed)
        for reason, left_out in reasons.items():
            if count := int(left_out.sum()):
                tally[reason] = count
                tally[f"{reason} amount"] = int(frame["amount"].filter(left_out).to_physical().sum())
        frame = frame.select(
            "order", "item", *(["name"] if self.name else []), "amount", "returned", kept=~dropped
        )
        good = wanted & frame["amount"].is_not_null()
        return Lines(frame if good.all() else frame.filter(good), tally)

    def _read_columns(self, rows: pl.DataFrame) -> pl.DataFrame:
        def read(role: str) -> pl.Series:
            if role == "order":
                ids = order_ids(rows, self.order)
                return ids.forward_fill() if self.fill_orders else ids
            if role == "item":
                return self._items(rows)
            return (
                clean(rows[self.name], blank=NO_VALUE)
                if role == "name" and self.name
                else self.numbers[role].read(role, rows)
            )

        same = next(
            (t for t, n in self.numbers.items() if t != "sign" and n[:2] == self.numbers.get("sign", ())[:2]),
            None,
        )
        roles = [
            "order",
            "item",
            *(["name"] if self.name else []),
            *(t for t in self.numbers if t != "sign" or not same),
        ]
        columns = in_threads(read, roles) if len(rows) > MANY_ROWS else map(read, roles)
        frame = pl.DataFrame(dict(zip(roles, columns, strict=True)))
        return frame.with_columns(sign=pl.col(same)) if same else frame

    def _items(self, rows: pl.DataFrame) -> pl.Series:
        items = clean(rows[self.item], as_text=self.text_labels, blank=SUMMARY)
        if self.fallback and items.has_nulls():
            blanks = items.is_null().arg_true()
            names = clean(rows[self.fallback].gather(blanks), blank=f"{SUMMARY}|{NO_VALUE}|totals?:?")
            if names.count():
                return clean(items.cast(pl.String).scatter(blanks, names.cast(pl.String)))
        return items

    def _filter(self, rows: pl.DataFrame, placed: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Return the rows that pass the filters, and those that cannot be judged for want of a date."""
        wanted, undated = placed, placed & False
        if self.condition is not None:
            columns = [rows[column].filter(placed).rename(name) for name, column in self.tested.items()]
            passed = passes(self.condition, columns, self.decimal, self.date_format)
            wanted = placed.clone().scatter(placed.arg_true(), passed)
        if self.date:
            days = per_distinct(rows[self.date], lambda values: dates.parse_days(values, self.date_format))
            within = days.is_between(self.since or datetime.date.min, self.until or datetime.date.max)
            wanted, undated = wanted & within.fill_null(False), wanted & days.is_null()
        return wanted, undated

    def _with_amounts(self, frame: pl.DataFrame, wanted: pl.Series, tally: Counter[str]) -> pl.DataFrame:
        returned = (frame["sign"] < 0).fill_null(False) if "sign" in frame else wanted & False
        if self.prices is not None:
            frame = frame.with_columns(
                price=per_distinct(frame["item"], partial(unit_values, prices=self.prices))
            )
        for term, number in self.numbers.items():
            if (
                number.follows_quantity
                and (on_returns := frame[term].filter(returned)).sum() > 0
                and not (on_returns < 0).any()
            ):
                frame = frame.with_columns(pl.when(returned).then(-pl.col(term)).otherwise(term).alias(term))
                tally["turned"] = int((returned & wanted).sum())
        # Square and Shopify write discounts as negative money.
        if (
            "discount_amount" in frame
            and ((on_sales := frame["discount_amount"].filter(~returned)) <= 0).all()
            and on_sales.sum() < 0
        ):
            frame = frame.with_columns(-pl.col("discount_amount"))
        try:
            return frame.with_columns(amount=self.formula.amount().cast(MONEY), returned=returned)
        except pl.exceptions.PolarsError:
            raise too_large(0) from None

    def _check_bad_rows(
        self,
        rows: pl.DataFrame,
        frame: pl.DataFrame,
        bad: pl.Series,
        undated: pl.Series,
        locate: Locate | None,
    ) -> None:
        """Raise an error for the first bad row. One that only needs an option is an error even when skipping."""

        def place(row: int, column: str) -> tuple[str, str | None]:
            where = locate(row) if locate else f"Order {frame['order'][row]!r}"
            return f"{where}, column {column!r}", trimmed(rows[column].slice(row, 1))[0]

        terms = [term for term in self.formula.terms() if term in self.numbers]
        for term in terms:
            column, at = self.numbers[term].column, (bad & frame[term].is_null()).arg_true()
            values = rows[column].gather(at)
            if (
                len(unclear := at.filter(amounts.is_open(values)))
                and not self.numbers[term].mark
                and not amounts.decimal_mark(rows[column])
            ):
                where, value = place(unclear[0], column)
                raise InputError(
                    f"{where}: the mark in {value!r} could set off thousands or decimals. "
                    'Give the decimal mark: `decimal="."` or `decimal=","`.'
                )
            if term == "discount" and len(too_big := at.filter(amounts.parse(values).is_not_null())):
                where, value = place(too_big[0], column)
                raise InputError(
                    f"{where}: a `discount` is a share from 0 to 1, or has a % sign, but this is {value!r}. If it is "
                    f'money, give {option("discount_amount", column)}. To leave it out, give `discount=""`.'
                )
        if self.skip_bad_rows:
            return
        row = bad.arg_true()[0]
        term = next((term for term in terms if frame[term][row] is None), "")
        if undated[row] and self.date:
            (where, value), expected = place(row, self.date), "a date (see `date_format`)"
        elif term:
            (where, value), expected = place(row, self.numbers[term].column), "a number"
            if self.products and self.numbers[term].column in self.products.details.columns:
                expected += f" in `products` for {rows[self.products.column][row]!r}"
            elif (
                value
                and amounts.parse(pl.Series([value])).count() + amounts.is_open(pl.Series([value])).sum()
            ):
                expected += " with the same decimal mark as the others (see `decimal`)"
        else:
            (where, value), expected = place(row, self.item), "an item that is in `prices`"
        count = int(bad.sum())
        raise InputError(
            f"{where}: expected {expected}, but found {'nothing' if value is None else f'{value!r:.60}'}. "
            f'To leave out {"this row" if count == 1 else f"the {count:,} such rows"}, give `bad_rows="skip"`.'
        )


def _blank_as_null(column: pl.Series) -> pl.Series:
    return column.clone().scatter(trimmed(column).is_null().arg_true(), None)


def _has_content(rows: pl.DataFrame, among: pl.Series) -> pl.Series:
    """Whether each of some rows has anything in it. A blank row is not worth a note."""
    some = pl.DataFrame([trimmed(column) for column in rows.filter(among)])
    return among.clone().scatter(
        among.arg_true(), some.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    )
