"""The columns from which a line's revenue could start, and which of them the arithmetic prefers."""

from typing import NamedTuple

import numpy as np

from huim.errors import InputError
from huim.readers.columns.arithmetic import Lines, link
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import CENT, NEARLY_ALL, agree, mostly
from huim.readers.columns.formula import Term
from huim.readers.columns.questions import ask
from huim.readers.meaning import UNKNOWN

MOST_BASES = 8
UNSTATED_TAX = Term("tax", "")
# Where no identity links two columns, the header that says the most about being net wins.
MERITS = ("discounted", "net untaxed", "line", "sales", "amount subtotal", "total paid price")
DOUBTS = ("taxed shipped grand", "gross", "list", UNKNOWN)


class Start(NamedTuple):
    """A base, with what the other columns prove about it."""

    base: Term
    pending: tuple[Term, ...] = ()
    """What must still be taken off it."""
    settled: frozenset[str] = frozenset()
    """The columns of discounts, tax and so on that an identity has accounted for."""
    linked: tuple[Term, ...] = ()
    """The bases that lead to the same amount, this one included."""
    is_below_another: bool = False
    """Another base is higher, and no column says why."""
    is_known_untaxed: bool = False
    """Another base is higher by a tax that has no column."""


class Bases:
    def __init__(self, chooser: Chooser, lines: Lines) -> None:
        self.chooser, self.lines, self.evidence = chooser, lines, lines.evidence
        self._amend_misleading_headers()
        columns = [h for h in self._candidates() if not chooser.says(h, "profit margin utility")]
        self.of_orders = [h for h in columns if self.is_of_the_order(h)]
        """Columns with the order's total."""
        columns = [h for h in columns if h not in self.of_orders]
        columns = [h for h in columns if not any(self._sums_up(h, o) for o in columns if o != h)]
        columns = [h for h in columns if self.evidence.sizes(h).any()] or columns
        self.bases = sorted(map(self._base, columns), key=self._rank)[:MOST_BASES]

    def _candidates(self) -> list[str]:
        headers = dict.fromkeys(self.chooser.own("price") + self.chooser.own("revenue"))
        headers.pop(self.lines.quantity or "", None)
        numeric = [h for h in headers if self.evidence.is_numeric(h) or not len(self.evidence)]
        plain = [h for h in headers if self.chooser.says(h, "price amount total") and not self.is_vague(h)]
        return numeric or [header for header in plain if not self.evidence.is_empty(header)]

    def is_vague(self, header: str) -> bool:
        return self.chooser.says(header, UNKNOWN)

    def _amend_misleading_headers(self) -> None:
        """`VAT incl.` may be the tax, `Promo Price` a price, and `Total Cost` what was paid."""
        keys, sizes = self.chooser.keys, self.evidence.sizes
        candidates = self._candidates()
        for header in candidates:
            if keys[header] - {"amount", "money", UNKNOWN} == {"taxed"} and any(
                mostly(sizes(header) < 0.3 * self.lines.gross(self._base(other))) for other in candidates
            ):
                keys[header] = frozenset({"tax", "taxed"})
        prices = [header for header in candidates if self._base(header).keyword == "price"]
        for header in self.chooser.own("discount") if prices and "discount" not in self.chooser.named else ():
            rows = sizes(header) > 0
            is_price = "price" in keys[header] and mostly((sizes(header) >= sizes(prices[0]) / 2)[rows], 0.7)
            if is_price and not mostly(rows | (sizes(prices[0]) == 0), 0.97):
                raise InputError(
                    f"{header!r} seems to replace {prices[0]!r} on some rows only. Fill it in on the others, "
                    'or to leave it out, give `discount=""`.'
                )
            if is_price:
                keys[header] = frozenset({"price", "unit", "discounted"})
        for header in self.chooser.own("cost") if candidates else ():
            is_vague = keys[header] <= {"total", "cost", "money", "line", "order"} and "total" in keys[header]
            if is_vague and any(
                mostly(sizes(header) > self.lines.gross(self._base(other)) - CENT, 0.97)
                for other in candidates
            ):
                keys[header] = frozenset({"total"})

    def is_of_the_order(self, header: str) -> bool:
        """Whether a column holds the order's amount, on one of its lines or again on each."""
        evidence, says = self.evidence, self.chooser.says
        if says(header, "line unit utility") or (says(header, "price") and not says(header, "total order")):
            return False
        sizes = evidence.sizes(header)
        has_parts = bool(self.chooser.own("price")) or says(header, "total subtotal order")
        if not has_parts and len(np.unique(sizes)) == 1:
            return False
        telling = evidence.varies(self.lines.items) & (evidence.largest(sizes) > 0)
        repeated, once = ~evidence.varies(sizes), evidence.per_order(evidence.filled(header)) == 1
        if not telling.any():  # Summary rows may have been the only ones to have it.
            return False
        is_sparse = has_parts and mostly(once[telling], 0.95)
        return is_sparse or (mostly(repeated[telling], 0.95) and telling.sum() >= (1 if has_parts else 2))

    def _sums_up(self, header: str, other: str) -> bool:
        """Whether a column is the running sum of another."""
        later = np.flatnonzero(np.diff(self.evidence.orders) == 0) + 1
        steps = np.abs(np.diff(self.evidence.numbers(header)))[later - 1]
        return len(later) > 1 and agree(steps, self.lines.gross(self._base(other))[later])

    def _base(self, header: str) -> Term:
        says = self.chooser.says
        is_total = says(header, "total subtotal") or (says(header, "line") and not says(header, "item"))
        if says(header, "unit rate"):
            return Term("price", header)
        if not says(header, "price") or is_total:
            return Term("revenue", header)
        return Term("revenue" if (self.lines.growth(header) or 0) >= 0.5 else "price", header)

    def _rank(self, base: Term) -> tuple[bool, int, bool, int]:
        def first(groups: tuple[str, ...]) -> int:
            return next(
                (n for n, group in enumerate(groups) if self.chooser.says(base.column, group)), len(groups)
            )

        is_sparse = not mostly(self.evidence.filled(base.column), 0.8)
        return is_sparse, len(DOUBTS) - first(DOUBTS[::-1]), base.keyword == "price", first(MERITS)

    def start(self, forms: list[list[Term]], named: Term | None = None) -> Start:
        """Choose among the bases that are linked to the best one, or say what is known of a named one."""
        top = named or self.bases[0]
        others = [base for base in self.bases if base.column != top.column]
        pending: dict[Term, tuple[tuple[Term, ...], tuple[Term, ...]]] = {top: ((), ())}
        for other in others:
            if found := link(self.lines, top, other, forms):
                taxes = [(UNSTATED_TAX,) * (found.taxed == base.column) for base in (top, other)]
                pending[other] = found.left + taxes[0], found.right + taxes[1]
        if not named and (
            lower := next((b for b in others if b not in pending and self._undercuts(b, top)), None)
        ):
            self.bases.remove(top)
            self.bases.sort(key=lambda base: base != lower)
            return self.start(forms)._replace(is_below_another=True)
        # What one link takes off the top is also in each base whose own link does not take it off.
        of_top = {term.column: term for left, _ in pending.values() for term in left}
        left_over = {
            base: (*right, *(term for term in of_top.values() if term not in left))
            for base, (left, right) in pending.items()
        }
        usable = [
            b for b in pending if UNSTATED_TAX not in left_over[b] and self._rank(b)[0] <= self._rank(top)[0]
        ]
        base = named or min(usable or [top], key=lambda base: len(left_over[base]))
        for other, terms in left_over.items() if not named and len(pending) == 2 else ():
            fees = [term.column for term in terms if self.chooser.says(term.column, "fee")]
            if fees and base.keyword != "price" and self.chooser.says(other.column, "gross"):
                raise ask(
                    f"{base.column!r} is {other.column!r} less {fees[0]!r}.",
                    ("If you paid the fee, for what the customer paid", dict([other]) | {"shipping": ""}),
                    ("To leave the fee out", dict([base])),
                )
        unlinked = (
            [] if named or not len(self.evidence) else [other for other in others if other not in pending]
        )
        is_below = [self._check_is_below(base, other, tuple(pending)) for other in unlinked]
        if not named and len(pending) == 1:
            self._check_growth(base)
        return Start(
            base,
            tuple(term for term in left_over[base] if term != UNSTATED_TAX),
            frozenset(term.column for terms in left_over.values() for term in terms if term != UNSTATED_TAX),
            tuple(pending),
            any(is_below),
            any(UNSTATED_TAX in terms for terms in left_over.values()),
        )

    def _undercuts(self, base: Term, other: Term) -> bool:
        """Whether a line's total is often the same as another and otherwise lower, as after a discount."""
        gaps = (self.lines.gross(other) - self.lines.gross(base))[self.evidence.filled(base.column)]
        is_plain = base.keyword == "revenue" and not self.is_vague(base.column) and not self._rank(base)[0]
        is_lower = mostly(gaps > -CENT, 0.99) and mostly(gaps < CENT, 0.2) and (gaps > CENT).any()
        return bool(is_plain and is_lower and not self.chooser.says(other.column, "net discounted"))

    def _check_is_below(self, base: Term, other: Term, linked: tuple[Term, ...]) -> bool:
        """Say whether a base is below an unlinked one, as after a discount. Ask where in doubt."""
        gaps = self.lines.gross(other) - self.lines.gross(base)
        is_below = mostly(gaps[np.abs(gaps) > CENT] > 0)
        rank, their_rank = self._rank(linked[0]), self._rank(other)
        if their_rank[:2] > rank[:2] and (
            their_rank[0] or self.chooser.says(other.column, f"list {UNKNOWN}")
        ):
            return is_below and not self.is_vague(other.column)
        sizes = self.evidence.sizes(base.column)
        may_count = not self.lines.quantity and self.evidence.is_whole(base.column) and sizes.max() < 1000
        if may_count and other.keyword == "price" and not self.evidence.is_whole(other.column):
            raise ask(
                f"Beside {other.column!r}, {base.column!r} could be units or money.",
                ("If it is units", {"quantity": base.column}),
                ("If it is money", dict([base])),
            )
        is_net = self.chooser.says(linked[0].column, "net untaxed discounted")
        if rank == their_rank or not (is_below or is_net or len(linked) > 1):
            raise ask(
                f"The amount could be either of {base.column!r}, {other.column!r}, and no column explains "
                "why they differ.",
                *((f"If it is {term.column!r}", dict([term])) for term in (base, other)),
            )
        return is_below

    def _check_growth(self, base: Term) -> None:
        """A line's amount must grow with the quantity, and a unit's price must not."""
        column, quantity, says = base.column, self.lines.quantity, self.chooser.says
        if base.keyword == "price" or says(column, "total subtotal net") or not quantity:
            return
        growth = self.lines.growth(column)
        if growth is None or says(column, "line utility"):
            return
        if says(column, "price") and growth >= NEARLY_ALL:
            self.chooser.notes.append(
                f"{column!r} looks like a line total: it grows with {quantity!r} for the same item."
            )
        elif says(column, "price") or growth <= 1 - NEARLY_ALL:
            raise ask(
                f"{column!r} {'may' if says(column, 'price') else 'does not'} grow with {quantity!r}.",
                ("If it is one unit's", {"price": column}),
                ("If it is the whole line's", dict([base])),
            )

    def check_whole(self, column: str) -> Term:
        self._check_growth(Term("utility", column))
        return Term("utility", column)
