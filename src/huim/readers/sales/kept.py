"""Choosing the columns that are kept about each basket and each item, and saying what the amounts are."""

import re
from dataclasses import dataclass

from huim.data.catalogue import UtilityKind
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence
from huim.readers.columns.formula import PRICES, Formula
from huim.readers.headers import MONEY_ROLES, has_role
from huim.values import amounts, dates


@dataclass(frozen=True)
class Kept:
    customer: str | None = None
    date: str | None = None
    columns: tuple[str, ...] = ()
    """All that are kept about a basket, those two included."""
    categories: tuple[str, ...] = ()


def choose_kept(chooser: Chooser, evidence: Evidence, date: str | None) -> Kept:
    """A customer or a date that the user did not ask for must not stop the reading, so the best one wins."""
    customer = chooser.given("customer")
    if "customer" not in chooser.named:
        customer = next((h for h in chooser.about_baskets("customer") if not evidence.is_empty(h)), None)
    if "date" in chooser.named:
        date = chooser.given("date")
    elif date is None and (found := [h for h in chooser.about_baskets("date") if not evidence.is_empty(h)]):
        readable = (header for header in found if dates.possible_formats(evidence.distinct(header).head(20)))
        date = found[0] if len(found) == 1 else next(readable, found[0])
    columns = filter(None, [date, customer, *chooser.named.get("keep", ()), *chooser.of_joins])
    return Kept(
        customer, date, tuple(dict.fromkeys(columns)), tuple(dict.fromkeys(chooser.named.get("category", ())))
    )


def utility_kind(formula: Formula) -> UtilityKind:
    money = formula.whole or formula.price
    if money is None or has_role(money, "quantity"):
        return "units"
    if formula.cost or formula.line_cost or re.search("profit|margin|gewinn", money.casefold()):
        return "profit"
    return (
        "revenue"
        if money != PRICES and "utility" not in money.casefold() and has_role(money, *MONEY_ROLES)
        else "utility"
    )


def currency_of(formula: Formula, chooser: Chooser, evidence: Evidence) -> str | None:
    """Return the currency that the amounts, their header, or a column of its own gives, if it is just one."""
    money = formula.whole or formula.price
    if money is None or money == PRICES or utility_kind(formula) == "units":
        return None
    found = amounts.currencies(evidence.distinct(money).head(100)) or amounts.currencies_in_header(money)
    for header in [] if found else chooser.all("currency")[:1]:
        found = evidence.text(header).drop_nulls().str.to_uppercase().unique().to_list()
    return found[0] if len(found) == 1 else None
