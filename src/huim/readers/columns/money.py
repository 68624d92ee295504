"""Choosing the formula: profit before revenue, and a question wherever a guess could be wrong."""

import re
from dataclasses import replace

from huim.errors import InputError, QueryError
from huim.readers.columns.chooser import Chooser, option
from huim.readers.columns.evidence import Evidence, agree
from huim.readers.columns.formula import PRICES, Formula
from huim.readers.headers import MONEY_ROLES, ROLES, has_role
from huim.support.wording import listed
from huim.values import amounts

MONEY_WORDS = "price|amount|total|sales|revenue|profit|cost|value|paid|spen[dt]|margin|income"
PER_UNIT = "unit|each|peritem|einzel|stuck|external|standard"
NEARLY_ALL = 0.9


class MoneyChooser:
    def __init__(self, chooser: Chooser, evidence: Evidence, item: str, has_prices: bool) -> None:
        self.chooser, self.evidence, self.item, self.has_prices = chooser, evidence, item, has_prices
        self.given, self.notes = chooser.given, chooser.notes
        self.quantity = self._pick("quantity", "quantity")

    def formula(self) -> Formula:
        if self.has_prices:
            return self._from_prices()
        if utility := self.given("utility"):
            if unused := [f"`{word}`" for word in ("price", "cost", "discount") if self.given(word)]:
                self.notes.append(
                    f"`utility` is the line's whole amount, so {' and '.join(unused)} is not used."
                )
            return self._as_given(Formula(utility, self.quantity), "discount_amount", "line_cost")
        spelled = any(map(self.given, ("price", "cost", "discount", "discount_amount", "line_cost")))
        if not spelled and (profit := self._profit()):
            return Formula(profit, self.quantity)
        formula = self._revenue()
        if not formula.whole and not formula.price:
            self._check_no_money(spelled)
            return formula
        formula = self._with_costs(formula)
        self._note_unused(formula)
        return formula

    def revenue_column(self, formula: Formula) -> str | None:
        """Return the column whose sign tells a return where there is no quantity."""
        own = formula.whole or formula.price
        if not self._is_profit(own) and not self.has_prices:
            return own
        return next(filter(self._is_usable, self.chooser.all("revenue") + self.chooser.all("gross")), None)

    def _pick(self, keyword: str, role: str, *, joined: bool = False) -> str | None:
        def same(left: str, right: str) -> bool:
            return agree(self.evidence.numbers(left), self.evidence.numbers(right))

        return self.chooser.best(keyword, self.chooser.groups(role, joined=joined), self._is_usable, same)

    def _is_usable(self, header: str) -> bool:
        if header in self.chooser.joined:
            return self.evidence.is_numeric(header)
        if has_role(header, "quantity"):
            key = self.chooser.keys[header]
            return key in ("quantity", "qty") or self.evidence.has(header, r"^\W*[0-9]")
        if has_role(header, "discount", "discount_amount") or self.evidence.rows.is_empty():
            return True
        is_vague = self.chooser.keys[header] in ("rate", "value", "sale", "margin")
        usable = self.evidence.is_numeric(header) if is_vague else not self.evidence.is_empty(header)
        return usable and not self._is_of_the_order(header)

    def _is_of_the_order(self, header: str) -> bool:
        """Whether a column holds the order's amount, on its first line or again on each."""
        key = self.chooser.keys[header]
        if re.search(f"^line|utility|{PER_UNIT}", key) or key in ("price", "itemprice", "cost"):
            return False
        has_price = any(self.chooser.all("price"))
        if not has_price and self.evidence.numbers(header).n_unique() == 1:
            return False
        has_parts = has_price or "total" in key
        if self.evidence.is_on_first_lines(header, always=True) and has_parts:
            return True
        return self.evidence.orders_repeating(header, self.item) >= (1 if has_parts else 2)

    def _has_currency(self, header: str) -> bool:
        in_header = re.search(r"[$€£¥₹]|(?<![a-z])(usd|eur|gbp|cad|aud|inr)\b", header.lower())
        return bool(in_header or amounts.currencies(self.evidence.distinct(header)))

    def _is_profit(self, header: str | None) -> bool:
        return bool(re.search("profit|margin|utility", self.chooser.keys.get(header or "", "")))

    def _growth(self, header: str) -> float | None:
        return self.evidence.growth(header, self.item, self.quantity) if self.quantity else None

    def _as_given(self, formula: Formula, *keywords: str) -> Formula:
        return replace(formula, **{keyword: self.given(keyword) for keyword in keywords})

    def _from_prices(self) -> Formula:
        if self.given("utility") or self.given("price"):
            raise QueryError("`prices` gives each item's value, so it cannot go with `utility` or `price`.")
        quantity = self.quantity or self._pick("quantity", "revenue") or self._pick("quantity", "profit")
        if quantity != self.quantity:
            raise InputError(
                f"`prices` needs quantities, and {quantity!r} may be money. If it counts units, give "
                f'{option("quantity", quantity or "")}. To count each line as one, give `quantity=""`.'
            )
        formula = Formula(quantity=quantity, price=PRICES)
        return self._as_given(formula, "cost", "discount", "discount_amount", "line_cost")

    def _profit(self) -> str | None:
        profit = self._pick("utility", "profit")
        if profit:
            return self._check_whole(profit) if self.chooser.keys[profit] != "utility" else profit
        margin = self._pick("utility", "margin")
        if not margin or self.evidence.has(margin, "%") or (self.evidence.numbers(margin).abs() <= 1).all():
            return None
        if self.chooser.all("cost") or self.chooser.all("line_cost"):
            return None
        others = [header for role in MONEY_ROLES for header in self.chooser.all(role) if header != margin]
        if others and not self._has_currency(margin):
            keyword = "price" if has_role(others[0], "price") else "utility"
            raise InputError(
                f"{margin!r} could be money or a percentage. If it is the line's profit, give "
                f"{option('utility', margin)}. To rank by revenue, give {option(keyword, others[0])}."
            )
        return self._check_whole(margin)

    def _check_whole(self, header: str) -> str:
        """Refuse a line's amount that stays the same when the quantity grows."""
        growth = None if re.search("line|total|net|ext", self.chooser.keys[header]) else self._growth(header)
        if growth is not None and growth <= 1 - NEARLY_ALL and self.evidence.is_set_by(header, self.item):
            raise InputError(
                f"{header!r} does not grow with {self.quantity!r}, so it may be one unit's. "
                f"If so, give {option('price', header)}. If not, give {option('utility', header)}."
            )
        return header

    def _revenue(self) -> Formula:
        """Return the formula of what the customer paid for a line."""
        if self.given("price"):
            return self._with_discounts(Formula(quantity=self.quantity, price=self.given("price")))
        net = self._pick("utility", "revenue")
        whole = net or self._pick("utility", "gross")
        price = self._price(whole)
        by_unit = Formula(quantity=self.quantity, price=price)
        if whole is None:
            return self._by_price(price) if price else by_unit
        if price and self._check_is_product(whole, price):
            discounted = self._with_discounts(by_unit)
            return Formula(whole, self.quantity) if discounted == by_unit else discounted
        if self._is_profit(price):
            return by_unit
        formula = Formula(self._check_whole(whole), self.quantity)
        return (
            self._as_given(formula, "discount", "discount_amount") if net else self._with_discounts(formula)
        )

    def _price(self, whole: str | None) -> str | None:
        try:
            return self._pick("price", "price") or (
                None if whole else self._pick("price", "price", joined=True)
            )
        except InputError:
            if whole:  # which of the prices is meant does not matter beside the line's amount
                return None
            raise

    def _check_is_product(self, whole: str, price: str) -> bool:
        """Whether the line's amount is just quantity times price, and so comes before any discount."""
        numbers = self.evidence.numbers
        if self.quantity:
            return agree(numbers(whole), numbers(self.quantity) * numbers(price))
        counts_units = self.chooser.keys[whole] == "amount" and (numbers(whole) % 1 == 0).all()
        if counts_units and not agree(numbers(whole), numbers(price)):
            raise InputError(
                f"Beside {price!r}, {whole!r} could be units or money. "
                f"Give {option('quantity', whole)} or {option('utility', whole)}."
            )
        return agree(numbers(whole), numbers(price))

    def _by_price(self, price: str) -> Formula:
        growth = None if re.search(PER_UNIT, self.chooser.keys[price]) else self._growth(price)
        if growth is None or growth < 0.5:
            return self._with_discounts(Formula(quantity=self.quantity, price=price))
        finding = f"{price!r} looks like a line total: it grows with {self.quantity!r} for the same item."
        if growth < NEARLY_ALL:
            raise InputError(
                f"{finding} If so, give {option('utility', price)}; if not, {option('price', price)}."
            )
        self.notes.append(f"{finding} If it is a unit's price, give {option('price', price)}.")
        return self._with_discounts(Formula(price, self.quantity))

    def _with_discounts(self, formula: Formula) -> Formula:
        if "discount" in self.chooser.named or "discount_amount" in self.chooser.named:
            return self._as_given(formula, "discount", "discount_amount")
        share, money = self._pick("discount", "discount"), self._pick("discount_amount", "discount_amount")
        if share and not money and self._has_currency(share):
            share, money = None, share
        if share and self.evidence.has(share, "^(?i:yes|no|true|false|y|n)$"):
            share = None
        if share and set(self.evidence.numbers(share).unique()) == {0, 1}:
            raise InputError(
                f"{share!r} has only 0 and 1. If 1 means free, give {option('discount', share)}. "
                'If it only marks a discount, give `discount=""`.'
            )
        if money and not self.chooser.keys[money].startswith("line"):
            first_only = self.evidence.is_on_first_lines(money, always=True)
            if first_only or self.evidence.orders_repeating(money, self.item) >= 3:
                raise InputError(
                    f"{money!r} seems to belong to the whole order. If it is each line's, give "
                    f'{option("discount_amount", money)}. To leave it out, give `discount_amount=""`.'
                )
        # With both, one restates the other, and the money is the more exact.
        if share and money:
            share, money = (share, None) if self.evidence.is_zero(money) else (None, money)
        return replace(formula, discount=share, discount_amount=money)

    def _with_costs(self, formula: Formula) -> Formula:
        if "cost" in self.chooser.named or "line_cost" in self.chooser.named:
            return self._as_given(formula, "cost", "line_cost")
        if self._is_profit(formula.price):
            return formula
        cost = line_cost = None
        if not self.given("price"):
            cost, line_cost = self._pick("cost", "cost"), self._pick("line_cost", "line_cost")
        numbers = self.evidence.numbers
        if line_cost and formula.whole and agree(numbers(line_cost), numbers(formula.whole)):
            line_cost = None
        if line_cost:
            return replace(formula, line_cost=line_cost)
        if (
            cost
            and not re.search(f"{PER_UNIT}|price", self.chooser.keys[cost])
            and self._is_line_cost(cost, formula)
        ):
            return replace(formula, line_cost=cost)
        return replace(formula, cost=cost or self._pick("cost", "cost", joined=True))

    def _is_line_cost(self, cost: str, formula: Formula) -> bool:
        if not self.quantity or (self.evidence.numbers(self.quantity).abs() == 1).all():
            return False
        growth = self._growth(cost)
        if growth is None and (formula.price or self.chooser.all("price")):
            return False
        if growth is None or 0.3 < growth < 0.6:
            raise InputError(
                f"{cost!r} could be the cost of one unit or of the whole line. "
                f"Give {option('cost', cost)} or {option('line_cost', cost)}."
            )
        return growth > 0.5

    def _check_no_money(self, spelled: bool) -> None:
        """Refuse to count units while a column looks like money."""
        others = [h for h in self.evidence.rows.columns if h not in self.chooser.taken and h != self.quantity]
        suspects = [] if "price" in self.chooser.named else [h for h in others if self._looks_like_money(h)]
        if suspects or spelled:
            if empty := list(filter(self.evidence.is_empty, suspects)):
                raise InputError(f'{empty[0]!r} is empty. To count units instead, give `price=""`.')
            of_orders = [h for h in suspects if self.evidence.orders_repeating(h, self.item)]
            reason = f"{listed(of_orders)} repeats the order's total. " if of_orders else ""
            options = f" It could be in {listed(suspects)}." if suspects and not of_orders else ""
            count = option("utility", self.quantity) if self.quantity else '`price=""`'
            raise InputError(
                f"{reason}No column is clearly the line's amount.{options} Name the whole line's "
                f"with `utility` or one unit's with `price`. To count units instead, give {count}."
            )
        self.notes.append("There are no amounts, so the utility counts units, not money.")

    def _looks_like_money(self, header: str) -> bool:
        key = self.chooser.keys[header]
        if self.evidence.is_empty(header):
            return has_role(header, *MONEY_ROLES) and not self.evidence.rows.is_empty()
        if not self.evidence.is_numeric(header) or has_role(
            header, *(set(ROLES) - {*MONEY_ROLES, "cost", "line_cost"})
        ):
            return False
        if re.search(MONEY_WORDS, key) or self._has_currency(header):
            return True
        cents = self.evidence.numbers(header) * 100
        return bool(((cents - cents.round()).abs() < 1e-6).all() and (cents.round() % 100 != 0).any())

    def _note_unused(self, formula: Formula) -> None:
        used = set(formula.terms().values())
        if formula.price and not formula.quantity and "quantity" not in self.chooser.named:
            self.notes.append("No column looks like a quantity, so each line is one unit.")
        if formula.price and not formula.discount:
            for header in self.evidence.rows.columns:
                if "discount" in header.lower() and header not in used and not self.evidence.is_zero(header):
                    self.notes.append(f"{header!r} is not subtracted.")
        is_revenue = not (formula.cost or formula.line_cost or self._is_profit(formula.price))
        if is_revenue and "cost" not in self.chooser.named:
            for keyword in ("cost", "line_cost"):
                for header in self.chooser.all(keyword)[:1]:
                    why = f"{header!r} is empty." if self.evidence.is_empty(header) else ""
                    self.notes.append(
                        f"This is revenue. {why or f'For profit, add {option(keyword, header)}.'}"
                    )
