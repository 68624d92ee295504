"""Choosing the columns that are kept about each basket and each item, and saying what the amounts are."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from huim.data.catalogue import UtilityKind
from huim.data.groups import PERIODS
from huim.options import ReadOptions
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence
from huim.readers.columns.formula import COSTS, PRICES, Formula
from huim.readers.columns.questions import ask
from huim.readers.headers import has_role
from huim.support.wording import listed
from huim.values import amounts, dates

FEW_CASHIERS = 30


@dataclass(frozen=True)
class Kept:
    customer: str | None = None
    date: str | None = None
    time: str | None = None
    columns: tuple[str, ...] = ()
    """All that are kept about a basket, those three included."""
    categories: tuple[str, ...] = ()


def choose_kept(chooser: Chooser, evidence: Evidence, date: str | None) -> Kept:
    """A customer or a date that the user did not ask for must not stop the reading, so the best one wins."""

    def filled(role: str) -> list[str]:
        return [header for header in chooser.about_baskets(role) if not evidence.is_empty(header)]

    def may_be_customers(header: str) -> bool:
        """A till's `User` is whoever rang the sale up."""
        has_many = len(evidence.distinct(header)) > min(FEW_CASHIERS, evidence.n_orders / 4)
        return has_many or not chooser.says(header, "user") or chooser.says(header, "customer")

    def has_dates(header: str) -> bool:
        return bool(dates.possible_formats(evidence.distinct(header).head(20)))

    customer, time = chooser.given("customer"), chooser.given("time")
    if "customer" not in chooser.named:
        customer = next(filter(may_be_customers, filled("customer")), None)
    if "date" in chooser.named:
        date = chooser.given("date")
    elif date is None:
        found = filled("date")
        sure = [header for header in found if chooser.says(header, "date stamp")]
        typed = [
            name for name, kind in evidence.rows.schema.items() if isinstance(kind, pl.Date | pl.Datetime)
        ]
        if len(found) == 1 and sure:
            date = sure[0]
        else:
            date = next(filter(has_dates, found), None) or next(iter(sure or typed[: len(typed) == 1]), None)
    if "time" not in chooser.named and date:
        time = next((header for header in filled("time") if header != date), None)
    # Without a date, a column such as `Month` is the only way to split by a period.
    periods = [] if date else [header for header in evidence.rows.columns if header.casefold() in PERIODS]
    columns = filter(
        None, [date, time, customer, *periods, *chooser.named.get("keep", ()), *chooser.of_joins]
    )
    return Kept(customer, date, time, tuple(dict.fromkeys(columns)))


def choose_categories(
    chooser: Chooser, evidence: Evidence, item: str, options: ReadOptions
) -> tuple[str, ...]:
    """Return the named categories, or with `True` the columns that look like one, finest first."""
    if options.get("category") is not True:
        return tuple(dict.fromkeys(chooser.named.get("category", ())))
    if options.get("taxonomy") is not None:
        return ()
    items = evidence.codes(item)
    n_items = len(np.unique(items))
    sizes: dict[int, str] = {}
    for header in chooser.all("category"):
        codes = evidence.codes(header)
        n_pairs, size = len(np.unique((items + 1j * codes)[codes >= 0])), len(np.unique(codes[codes >= 0]))
        if 1 < size < n_items and n_pairs <= 1.1 * n_items:
            sizes.setdefault(size, header)
    return tuple(sizes[size] for size in sorted(sizes, reverse=True))


def utility_kind(formula: Formula, chooser: Chooser) -> UtilityKind:
    base = formula.base
    if base is None or has_role(base.column, "quantity"):
        return "units"
    if formula.columns_of(*COSTS) or chooser.says(base.column, "profit margin"):
        return "profit"
    return "revenue" if base.column == formula.sign else "utility"


def choose_currency(
    chooser: Chooser, evidence: Evidence, formula: Formula, tested: Collection[str]
) -> str | None:
    """Return the currency that the amounts, their header, or a column gives. Several are a question."""
    money = formula.base.column if formula.base else PRICES
    if money == PRICES or utility_kind(formula, chooser) == "units":
        return None
    found = amounts.currencies(evidence.distinct(money).head(100)) or amounts.currencies_in_header(money)
    headers = (
        [] if found or money in chooser.joined else chooser.named.get("currency", chooser.own("currency"))
    )
    for header in headers[:1]:
        found = list(dict.fromkeys(map(str.upper, evidence.texts(header))))
        if len(found) > 1 and not tested:
            usual = evidence.texts(header)[np.bincount(evidence.codes(header) + 1)[1:].argmax()]
            raise ask(
                f"{header!r} has {listed(found)}, which cannot be added up.",
                (f"To read only {usual}", {"where": f"\"{header}\" = '{usual}'"}),
                ("If the amounts have been converted", {"currency": ""}),
            )
        if len(found) > 1 and header not in tested:
            chooser.notes.append(f"{header!r} has {listed(found)}. Check that `where` leaves only one.")
    return found[0] if len(found) == 1 else None
