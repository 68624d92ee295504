"""How a line's amount is made from its columns."""

from dataclasses import dataclass, replace
from typing import NamedTuple

PRICES = "prices"

# The keywords of what can be taken off a line, in the order in which it is.
SHARES = ("discount", "discount_percent")
DISCOUNTS = ("unit_discount", *SHARES, "discount_amount")
TAXES = ("tax", "tax_rate")
OF_ORDERS = ("order_discount", "subtotal", "order_tax")
COSTS = ("cost", "line_cost")
TERMS = (*DISCOUNTS, "shipping", *TAXES, *OF_ORDERS, "refund", "refunded_quantity", *COSTS)


class Term(NamedTuple):
    """A column, and the keyword that says what it holds."""

    keyword: str
    column: str


@dataclass(frozen=True)
class Formula:
    """A line's gross amount, and what is taken off it."""

    base: Term | None = None
    """`utility` or `revenue`, or a `price` that the quantity multiplies. With none, units are counted."""
    quantity: str | None = None
    deductions: tuple[Term, ...] = ()
    sign: str | None = None
    """The revenue, which is negative on a return. That is the base, unless the base is a profit."""

    def less(self, *terms: Term) -> "Formula":
        ordered = sorted(dict.fromkeys((*self.deductions, *terms)), key=lambda t: TERMS.index(t.keyword))
        return replace(self, deductions=tuple(ordered))

    def columns_of(self, *keywords: str) -> list[str]:
        return [term.column for term in self.deductions if term.keyword in keywords]

    @property
    def needs_quantity(self) -> bool:
        per_unit = self.columns_of("cost", "unit_discount", "refunded_quantity")
        return bool(per_unit or not self.base or self.base.keyword == "price")

    def terms(self) -> list[Term]:
        """Return the columns that the amount depends on."""
        quantity = Term("quantity", self.quantity) if self.quantity and self.needs_quantity else None
        return [term for term in (quantity, self.base, *self.deductions) if term]

    @property
    def gross(self) -> str:
        """The base as text."""
        return str(replace(self, deductions=()))

    def __str__(self) -> str:
        times = f"{self.quantity} x " if self.quantity else ""
        if not self.base:
            text = self.quantity or "1 a line"
        elif self.base.keyword != "price":
            text = self.base.column
        elif times and [term.keyword for term in self.deductions] == ["cost"]:
            return f"{times}({self.base.column} - {self.deductions[0].column})"
        else:
            text = times + self.base.column
        for keyword, column in self.deductions:
            product = f"({text})" if " - " in text.replace("(1 - ", "") else text
            text = {
                **dict.fromkeys(SHARES, f"{product} x (1 - {column})"),
                **dict.fromkeys(("unit_discount", "cost"), f"{text} - {times}{column}"),
                **dict.fromkeys(("order_discount", "order_tax"), f"{text} - its share of {column}"),
                "subtotal": f"{text} - its share of what is over {column}",
                "tax_rate": f"{product} / (1 + {column})",
                "refunded_quantity": f"{product} x (1 - {column} / {self.quantity or 1})",
            }.get(keyword, f"{text} - {column}")
        return text
