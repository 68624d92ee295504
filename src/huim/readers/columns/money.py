"""Choosing the formula: profit before revenue, and a question wherever a guess could be wrong."""

from itertools import combinations, pairwise

import numpy as np

from huim.errors import InputError, QueryError
from huim.readers.columns.arithmetic import Lines
from huim.readers.columns.bases import Bases, Start
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.deductions import KEYWORDS, Deductions
from huim.readers.columns.evidence import CENT, Evidence, agree, mostly
from huim.readers.columns.formula import COSTS, DISCOUNTS, PRICES, SHARES, TERMS, Formula, Term
from huim.readers.columns.order_terms import OrderTerms
from huim.readers.columns.quantity import (
    check_no_quantity,
    check_price_basis,
    choose_quantity,
    unknown_numbers,
)
from huim.readers.columns.questions import ask, option
from huim.readers.headers import MONEY_ROLES, has_role
from huim.support.arrays import Codes
from huim.support.wording import listed
from huim.values import amounts

EARNINGS = "profit margin utility"


class MoneyChooser:
    """Works on the sample's sales and returns, without the rows that are left out."""

    def __init__(self, chooser: Chooser, evidence: Evidence, items: Codes) -> None:
        self.chooser, self.evidence, self.given, self.notes = chooser, evidence, chooser.given, chooser.notes
        self.quantity = choose_quantity(chooser, evidence, items)
        self.lines = Lines(evidence, items, self.quantity)
        self.named = [Term(keyword, column) for keyword in TERMS for column in chooser.named.get(keyword, ())]

    def formula(self, *, has_prices: bool) -> Formula:
        if has_prices:
            return self._from_prices()
        if utility := self.given("utility"):
            return self._as_it_is(utility)
        bases = Bases(self.chooser, self.lines)
        named = next(
            (Term(word, column) for word in ("price", "revenue") if (column := self.given(word))), None
        )
        if named and self.chooser.says(named.column, EARNINGS):
            return Formula(named, self.quantity).less(*self.named)
        if not named and not self.named and (profit := self._profit(bases)):
            return Formula(profit, self.quantity, sign=self._revenue_column())
        if not named:
            bases.bases = [base for base in bases.bases if base.keyword not in self.chooser.named]
            bases.bases = bases.bases or [Term("price", price) for price in self._joined("price")[:1]]
        if not named and not bases.bases:
            self._check_no_money(bases)
            return Formula(quantity=self.quantity)
        return self._with_costs(self._revenue(bases, named))

    def _joined(self, role: str) -> list[str]:
        """Return the columns of `products` for a role, unless the user left that out."""
        headers = [] if role in self.chooser.named else self.chooser.all(role)
        return [h for h in headers if h in self.chooser.joined and self.evidence.is_numeric(h)]

    def _revenue_column(self) -> str | None:
        """Return the column whose sign tells a return, beside a profit."""
        headers = (
            h for h in self.chooser.own("revenue") if h != self.quantity and not self.chooser.says(h, "~")
        )
        return next(filter(self.evidence.is_numeric, headers), None)

    def _as_it_is(self, utility: str) -> Formula:
        unused = [word for word in ("revenue", "price", "cost", *SHARES, "unit_discount") if self.given(word)]
        if unused:
            words = " and ".join(f"`{word}`" for word in unused)
            self.notes.append(f"`utility` is the line's whole amount, so {words} is not used.")
        is_revenue = has_role(utility, "revenue", "price") and not self.chooser.says(utility, EARNINGS)
        sign = utility if is_revenue else self._revenue_column()
        formula = Formula(Term("utility", utility), self.quantity, sign=sign)
        return formula.less(*(term for term in self.named if term.keyword not in unused))

    def _from_prices(self) -> Formula:
        if self.given("utility") or self.given("price") or self.given("revenue"):
            raise QueryError("`prices` gives each item's value, so it cannot go with `utility` or `price`.")
        others = filter(self.evidence.is_numeric, self.chooser.own("revenue") + self.chooser.own("profit"))
        if not self.quantity and "quantity" not in self.chooser.named and (other := next(others, None)):
            raise ask(
                f"`prices` needs quantities, and {other!r} may be money.",
                ("If it counts units", {"quantity": other}),
                ("To count each line as one", {"quantity": ""}),
            )
        return Formula(Term("price", PRICES), self.quantity).less(*self.named)

    def _profit(self, bases: Bases) -> Term | None:
        chooser, evidence = self.chooser, self.evidence

        def is_usable(header: str) -> bool:
            is_plain = not bases.is_vague(header) and not chooser.says(header, "margin")
            has_values = not evidence.is_empty(header) if is_plain else evidence.is_numeric(header)
            is_share = evidence.has(header, "%")
            return (has_values or not len(evidence)) and not is_share and not bases.is_of_the_order(header)

        def best(role: str) -> str | None:
            groups = chooser.groups(role)
            return chooser.best(
                "utility",
                groups,
                is_usable,
                lambda a, b: not len(evidence) or agree(evidence.numbers(a), evidence.numbers(b)),
            )

        if profit := best("profit"):
            return bases.check_whole(profit)
        if per_unit := [h for h in chooser.own("price") + self._joined("price") if chooser.says(h, EARNINGS)]:
            return (
                Term("price", per_unit[0])
                if is_usable(per_unit[0]) and "price" not in chooser.named
                else None
            )
        margin = best("margin")
        if not margin or (evidence.sizes(margin) <= 1).all() or chooser.all("cost"):
            return None
        if bases.bases and not amounts.currencies(evidence.distinct(margin)):
            if not mostly(evidence.numbers(margin) <= self.lines.gross(bases.bases[0]) + CENT):
                return None
            raise ask(
                f"{margin!r} could be money or a percentage.",
                ("If it is the line's profit", {"utility": margin}),
                ("To rank by revenue", dict([bases.bases[0]])),
            )
        return bases.check_whole(margin)

    def _revenue(self, bases: Bases, named: Term | None) -> Formula:
        """Return the formula of what the customer paid for a line, without tax and shipping."""
        chooser, lines = self.chooser, self.lines
        deductions = Deductions(chooser, lines)
        start = bases.start(deductions.all_forms(), named)
        base = start.base
        if base.keyword == "price" and not self.quantity and "quantity" not in chooser.named:
            check_no_quantity(chooser, lines, base.column)
        if base.keyword == "price" and not named:
            check_price_basis(chooser, lines, base.column)
        settled = [keywords for keywords in KEYWORDS.values() if chooser.names_any(*keywords)]
        proven = [term for term in start.pending if not any(term.keyword in keywords for keywords in settled)]
        discounts, of_orders = deductions.discounts(start)
        formula = Formula(base, self.quantity, sign=base.column).less(*self.named, *proven, *discounts)
        for find in (deductions.shipping, deductions.taxes, deductions.refunds):
            terms = [term for term in formula.deductions if term.keyword in (*DISCOUNTS, "shipping")]
            formula = formula.less(*find(start, lines.less(lines.gross(base), terms)))
        if of_orders or bases.of_orders or deductions.columns["tax"]:
            formula = OrderTerms(bases, deductions, start, formula).apply(of_orders)
        if not deductions.columns["discount"] and not chooser.names_any(*DISCOUNTS):
            self._check_no_discount(start)
        return formula

    def _check_no_discount(self, start: Start) -> None:
        """Refuse to ignore an unknown column that is often zero, and otherwise a part of the price."""
        if start.base.keyword != "price":
            return
        gross = self.lines.gross(start.base)
        for header in unknown_numbers(self.chooser, self.evidence, "percent"):
            sizes = self.evidence.sizes(header)
            values = np.unique(sizes[sizes > 0])
            is_money = not self.evidence.is_whole(header) and mostly((sizes <= gross + CENT)[sizes > 0], 1)
            is_percent = len(values) > 1 and not (values % 5).any() and values[-1] <= 100
            if mostly(sizes == 0, 0.2) and (is_money or is_percent):
                raise ask(
                    f"{header!r} is not used, but could be a discount.",
                    ("If it is money off the line", {"discount_amount": header}),
                    *[("If 10 means 10% off", {"discount_percent": header})]
                    * bool(is_percent or self.chooser.says(header, "percent")),
                    ("If not", {"discount": ""}),
                )

    def _with_costs(self, formula: Formula) -> Formula:
        chooser, evidence = self.chooser, self.evidence
        if chooser.names_any(*COSTS):
            return formula
        headers = [header for header in chooser.own("cost") if evidence.sizes(header).any()]
        unclear = [header for header in headers if chooser.says(header, "~ order")]
        headers = [header for header in headers if header not in unclear]
        if unclear and not headers:
            self.notes.append(
                f"This is revenue. If {unclear[0]!r} is the goods' cost, name it with `cost` or `line_cost`."
            )
        if self.given("price") and headers:
            self.notes.append(f"This is revenue. For profit, add {option('cost', headers[0])}.")
        elif headers:
            costs = sorted(map(self._cost, headers), key=lambda term: term.keyword != "line_cost")
            totals = [
                evidence.sizes(c) * (self.lines.units if keyword == "cost" else 1) for keyword, c in costs
            ]
            slack = CENT + 0.005 * self.lines.units
            if not all(agree(totals[0], other, slack) for other in totals[1:]):
                raise ask(
                    f"The cost could be any of {listed(headers)}.",
                    *((f"If it is {term.column!r}", dict([term])) for term in costs),
                )
            return formula.less(costs[0])
        if joined := self._joined("cost"):
            return formula.less(Term("cost", joined[0]))
        if not headers and (empty := list(filter(evidence.is_empty, chooser.own("cost")))) and len(evidence):
            self.notes.append(f"This is revenue. {empty[0]!r} is empty.")
        return formula

    def _cost(self, header: str) -> Term:
        says = self.chooser.says
        if says(header, "unit") or not self.quantity or (self.lines.units == 1).all():
            return Term(
                "line_cost" if says(header, "total cogs amount") and not says(header, "unit") else "cost",
                header,
            )
        growth = self.lines.growth(header)
        if says(header, "total cogs amount") or (says(header, "line") and not says(header, "item")):
            if growth is None or growth > 0.1:
                return Term("line_cost", header)
        elif growth is None and self.chooser.all("price"):
            return Term("cost", header)
        elif growth is not None and not 0.3 < growth < 0.6:
            return Term("line_cost" if growth > 0.5 else "cost", header)
        raise ask(
            f"{header!r} could be the cost of one unit or of the whole line.",
            ("If it is one unit's", {"cost": header}),
            ("If it is the whole line's", {"line_cost": header}),
        )

    def _check_no_money(self, bases: Bases) -> None:
        """Refuse to count units while a column looks like money."""
        chooser, evidence = self.chooser, self.evidence
        free = [h for h in evidence.rows.columns if h not in chooser.taken and h != self.quantity]
        suspects = [] if "price" in chooser.named else list(filter(self._looks_like_money, free))
        if not suspects and not self.named:
            self.notes.append("There are no amounts, so the utility counts units, not money.")
            return
        if empty := list(filter(evidence.is_empty, suspects)):
            raise InputError(f'{empty[0]!r} is empty. To count units instead, give `price=""`.')
        reason = f"{listed(bases.of_orders)} repeats the order's total. " if bases.of_orders else ""
        suspects = [header for header in suspects if header not in bases.of_orders]
        sides = self._debit_and_credit(suspects)
        grows = {header: self.lines.growth(header) for header in suspects[:4] if header not in sides}
        raise ask(
            f"{reason}No column is clearly the line's amount."
            + (f" It could be in {listed(suspects)}." if suspects else " Name it with `revenue` or `price`."),
            *(
                (f"If {sales!r} has the sales and {back!r} the returns", {"revenue": sales, "refund": back})
                for sales, back in pairwise(sides)
            ),
            *(
                (f"If {h!r} is the line's total", {"revenue": h})
                for h, growth in grows.items()
                if growth != 0
            ),
            *(
                (f"If {header!r} is one unit's price", {"price": header})
                for header, growth in grows.items()
                if growth != 1 and self.quantity
            ),
            ("To count units", {"price": ""}),
        )

    def _debit_and_credit(self, headers: list[str]) -> list[str]:
        """Return two columns of which each row has just one, the more usual first."""
        is_set = {header: self.evidence.sizes(header) > 0 for header in headers}
        for left, right in combinations(sorted(headers, key=lambda header: -is_set[header].sum()), 2):
            if is_set[right].any() and mostly(is_set[left] != is_set[right]):
                return [] if (is_set[left] & is_set[right]).any() else [left, right]
        return []

    def _looks_like_money(self, header: str) -> bool:
        evidence = self.evidence
        if evidence.is_empty(header):
            return has_role(header, *MONEY_ROLES) and not self.chooser.says(header, "~") and len(evidence) > 0
        plays_a_part = "id date time stamp quantity weight percent other shipping"
        if self.chooser.says(header, plays_a_part) or not evidence.is_numeric(header):
            return False
        if self.chooser.says(header, "price amount total sales paid profit margin cost money"):
            return True
        cents = np.round(evidence.sizes(header) * 100, 6)
        is_decimal = not (cents % 1).any() and bool((cents % 100).any())
        return is_decimal or bool(amounts.currencies(evidence.distinct(header)))
