"""What is to be taken off whole orders, checked against their totals."""

from collections.abc import Sequence

import numpy as np

from huim.readers.columns.bases import Bases, Start
from huim.readers.columns.deductions import Deductions
from huim.readers.columns.evidence import CENT, Floats, mostly
from huim.readers.columns.formula import DISCOUNTS, Formula, Term
from huim.readers.columns.questions import ask

MOST = 0.6


class OrderTerms:
    """The sums of the sample's orders, beside the totals that the table gives for them."""

    def __init__(self, bases: Bases, deductions: Deductions, start: Start, formula: Formula) -> None:
        self.deductions, self.start, self.formula = deductions, start, formula
        self.chooser, self.lines, self.evidence = bases.chooser, bases.lines, bases.evidence
        gross = np.nan_to_num(self.lines.gross(start.base))
        self.paid = self.lines.less(gross, [term for term in formula.deductions if term.keyword in DISCOUNTS])
        self.gross, self.net = self.evidence.per_order(gross), self.evidence.per_order(self.paid)
        self.slack = CENT + 0.005 * self.evidence.per_order(np.ones(len(gross)))
        self.totals = {header: self._once(header) for header in bases.of_orders}
        self.other_sums = [self.evidence.per_order(np.nan_to_num(self.lines.gross(b))) for b in bases.bases]
        zero = np.zeros(self.evidence.n_orders)
        self.shipping = [zero, *map(self._of_order, deductions.columns["shipping"])]
        self.shipping.append(sum(self.shipping, zero))
        self.taxes = [zero, *map(self._of_order, deductions.columns["tax"])]

    def _once(self, column: str) -> Floats:
        return self.evidence.largest(np.abs(self.evidence.numbers(column)))

    def _of_order(self, column: str) -> Floats:
        sizes = self.evidence.sizes(column)
        return (
            self.evidence.largest(sizes)
            if self.deductions.is_per_order(column)
            else self.evidence.per_order(sizes)
        )

    def _adds_up(self, sums: Floats, total: Floats, among: Floats, taxes: Sequence[Floats] = ()) -> bool:
        """Whether sums make a total, perhaps with shipping and these taxes, where `among` is not zero."""
        rows = (among > 0) & np.isfinite(total)
        extras = (shipping + tax for shipping in self.shipping for tax in taxes or self.taxes)
        return any(mostly((np.abs(sums + extra - total) <= self.slack)[rows], MOST) for extra in extras)

    def apply(self, discounts: list[str]) -> Formula:
        formula = self.formula
        if not self.chooser.names_any("order_discount", "subtotal"):
            formula = self._with_discounts(discounts)
        if not self.chooser.names_any("order_tax") and not formula.columns_of("tax", "tax_rate"):
            formula = formula.less(*self._tax(formula))
        return formula

    def _with_discounts(self, columns: list[str]) -> Formula:
        formula, says = self.formula, self.chooser.says
        columns = [
            column
            for place, column in enumerate(columns)
            if not (
                says(column, "shipping") or any(self.deductions.are_alike(column, c) for c in columns[:place])
            )
        ]
        off = sum((np.nan_to_num(self._once(column)) for column in columns), np.zeros(len(self.net)))
        if subtotal := self._subtotal(off):
            return formula.less(Term("subtotal", subtotal))
        if not columns:
            return formula
        terms = [Term("order_discount", column) for column in columns]
        if any(self._adds_up(self.net - off, total, off) for total in self.totals.values()):
            return formula.less(*terms)
        if self._is_taken(off):
            return formula
        if any(self._adds_up(self.gross - off, total, off) for total in self.totals.values()):
            # It covers the lines' own discounts.
            others = tuple(term for term in formula.deductions if term.keyword not in DISCOUNTS)
            return Formula(formula.base, formula.quantity, others, formula.sign).less(*terms)
        column = columns[0]
        is_repeated = self.evidence.per_order(self.evidence.sizes(column) > 0).max() > 1
        if not says(column, "order") and is_repeated:
            forms = self.deductions.forms("discount", column)
            raise ask(
                f"{column!r} is the same on all lines of an order.",
                ("If it is money off the whole order", {"order_discount": column}),
                *self.deductions.choices([form for form in forms if form.keyword != "unit_discount"]),
                ("If the amounts are after it", {"discount": ""}),
            )
        return formula.less(*terms)

    def _subtotal(self, off: Floats) -> str | None:
        """Return a total that is never above the lines, and is below them by any discount given."""
        if self.formula.columns_of("tax", "shipping"):  # The lines lose these, and such a total has them.
            return None
        for header, total in self.totals.items():
            known = np.isfinite(total)
            over = (self.net - total)[known]
            slack, rows = self.slack[known], off[known] > 0
            is_bare = self.chooser.says(header, "subtotal") or not any(
                map(np.any, self.shipping + self.taxes)
            )
            if self.chooser.says(header, "paid") or not is_bare or not mostly(over >= -slack, 0.97):
                continue
            if rows.any():
                explained = (np.abs(sums - off - total)[known] <= slack for sums in (self.net, self.gross))
                if mostly(np.any(list(explained), axis=0)[rows], MOST) and (over > slack).any():
                    return header
            elif (over > slack + 0.05).any() and mostly(over <= slack, 0.3) and self._is_plain():
                return header
        return None

    def _is_plain(self) -> bool:
        return not self.chooser.names_any(*DISCOUNTS) and not self.formula.columns_of("tax", "tax_rate")

    def _is_taken(self, off: Floats) -> bool:
        """Whether the lines' amounts are after the order's discount."""
        evidence, says, rows = self.evidence, self.chooser.says, off > 0
        own = [evidence.per_order(evidence.sizes(column)) for column in self.start.settled]
        higher = [self.net + sums for sums in own] + self.other_sums + [self.gross]
        if any(mostly((np.abs(self.net + off - sums) <= self.slack)[rows], MOST) for sums in higher):
            return True
        for header, total in self.totals.items():
            is_final = not says(header, "subtotal gross list")
            if self._adds_up(self.net + off, total, off) or (
                is_final and self._adds_up(self.net, total, off)
            ):
                return True
        before = self.paid * (1 + off / np.where(self.net, self.net, np.nan))[evidence.orders]
        is_after = self.lines.steadier(before, self.paid)
        return says(self.start.base.column, "discounted") if is_after is None else is_after

    def _tax(self, formula: Formula) -> list[Term]:
        """Return the order's tax, if the prices include it."""
        deductions = self.deductions
        columns = [c for c in deductions.columns["tax"] if deductions.forms("tax", c)[0].keyword == "tax"]
        if (
            not columns
            or self.start.is_known_untaxed
            or self.start.settled & set(columns)
            or self.chooser.names_any("tax", "tax_rate")
        ):
            return []
        if not all(map(deductions.is_per_order, columns)) or deductions.is_rate(columns[0]):
            return []
        net = self.net - sum(
            np.nan_to_num(self._once(column)) for column in formula.columns_of("order_discount")
        )
        for column in formula.columns_of("subtotal"):
            net = np.fmin(net, self._once(column))
        tax = np.nan_to_num(self._once(columns[0]))
        if any(self._adds_up(net, total, tax, [tax]) for total in self.totals.values()):
            return []
        finals = [t for h, t in self.totals.items() if not self.chooser.says(h, "subtotal net untaxed")]
        is_included = deductions.includes_tax(self.start, net, tax, columns[0], None)
        if is_included is None:
            is_included = any(self._adds_up(net, total, tax, self.taxes[:1]) for total in finals)
        return [Term("order_tax", columns[0])] if is_included else []
