"""How a line's amount is made from its columns."""

from dataclasses import dataclass, fields

import polars as pl

from huim.values.amounts import EXACT
from huim.values.units import MONEY

PRICES = "prices"


@dataclass(frozen=True)
class Formula:
    """The column of each term, where there is one.

    The amount is `whole x (1 - discount) - quantity x cost`, or without a `whole`
    `quantity x (price x (1 - discount) - cost)`, less `discount_amount` and `line_cost`.
    """

    whole: str | None = None
    quantity: str | None = None
    price: str | None = None
    cost: str | None = None
    discount: str | None = None
    discount_amount: str | None = None
    line_cost: str | None = None

    def terms(self) -> dict[str, str]:
        """Return the columns that the amount depends on, by term."""
        terms = {field.name: column for field in fields(self) if (column := getattr(self, field.name))}
        if self.whole and not self.cost:
            terms.pop("quantity", None)
        return terms

    def amount(self) -> pl.Expr:
        """Compute the amount from exact columns named for the terms, and round it once, half-even."""
        terms = self.terms()
        value = pl.col("whole") if self.whole else pl.col("price") if self.price else None
        if value is not None and self.discount:
            value *= pl.lit(1, EXACT) - pl.col("discount")
        if self.whole and self.cost and self.quantity:
            value = value - pl.col("quantity") * pl.col("cost")
        else:
            if self.cost:
                value = value - pl.col("cost")
            if "quantity" in terms:
                value = pl.col("quantity") if value is None else pl.col("quantity") * value
        if value is None:
            value = pl.repeat(1, pl.len())
        for term in ("discount_amount", "line_cost"):
            if term in terms:
                value -= pl.col(term)
        return value.cast(MONEY)

    def __str__(self) -> str:
        text = self.whole or self.price or ""
        if self.discount:
            text += f" x (1 - {self.discount})"
        if self.whole and self.cost:
            text += f" - {self.quantity} x {self.cost}" if self.quantity else f" - {self.cost}"
        elif not self.whole:
            if self.cost:
                text = f"({text} - {self.cost})" if self.quantity else f"{text} - {self.cost}"
            text = " x ".join(filter(None, [self.quantity, text])) or "1 a line"
        return " - ".join(filter(None, [text, self.discount_amount, self.line_cost]))
