"""What is still to be taken off a line, where no identity between two totals has said so."""

from itertools import starmap

import numpy as np

from huim.errors import InputError
from huim.readers.columns.arithmetic import Lines, rate_fit
from huim.readers.columns.bases import Start
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import CENT, Floats, agree, mostly
from huim.readers.columns.formula import DISCOUNTS, SHARES, TAXES, Term
from huim.readers.columns.questions import ask
from huim.readers.meaning import UNKNOWN, meaning_of
from huim.readers.vocabulary import VAT_RATES
from huim.values import amounts

# The keywords that a role's columns can end up under. Naming one of them settles the role.
KEYWORDS = {"discount": DISCOUNTS, "tax": TAXES, "shipping": ("shipping",), "refund": ("refund",)}
CASES = {
    "discount_amount": "If it is money off the line",
    "unit_discount": "If it is money off each unit",
    "discount": "If 0.1 means 10%",
    "discount_percent": "If 10 means 10%",
}


class Deductions:
    def __init__(self, chooser: Chooser, lines: Lines) -> None:
        self.chooser, self.lines, self.evidence = chooser, lines, lines.evidence
        self.columns = {role: self._columns(role) for role in KEYWORDS}
        """Each role's columns that are not always zero."""

    def _columns(self, role: str) -> list[str]:
        evidence, headers = self.evidence, self.chooser.own(role)
        numeric = [h for h in headers if evidence.is_numeric(h) and h != self.lines.quantity]
        found = [h for h in numeric if evidence.sizes(h).any()]
        if not found and role == "discount":  # One that cannot be read must not pass for none.
            sure = (h for h in headers if not self.chooser.says(h, f"{UNKNOWN} voucher customer"))
            found = [h for h in sure if evidence.sizes(h).any() or evidence.has(h, r"^#[A-Z]|^\W*[1-9].*%")]
        if not found and (numeric or any(map(evidence.is_empty, headers))):
            self.chooser.unsettled.add(role)
        # `base_tax_amount` beside `tax_amount` says the same again.
        plain = [header for header in found if not self.chooser.says(header, UNKNOWN)]
        return [h for h in found if h in plain or not any(self.are_alike(h, other) for other in plain)]

    def are_alike(self, left: str, right: str) -> bool:
        lefts, rights = self.evidence.sizes(left), self.evidence.sizes(right)
        rows = (lefts > 0) | (rights > 0)
        return agree(lefts[rows], rights[rows])

    def forms(self, role: str, column: str) -> list[Term]:
        """Return the ways to read a column that its header and values allow."""
        evidence, says = self.evidence, self.chooser.says
        most, has_percent = evidence.sizes(column).max(), evidence.has(column, "%")
        is_share = (
            has_percent or says(column, "percent rate") or (role == "discount" and self._types() == {True})
        )
        is_money = not is_share and (
            says(column, "amount money cents total unit")
            or bool(amounts.currencies(evidence.distinct(column)))
        )
        if role == "tax":
            keywords = ["tax"] * (not is_share) + ["tax_rate"] * (not is_money and bool(most <= 40))
        elif role == "discount":
            money = ["discount_amount", "unit_discount"][:: -1 if says(column, "unit") else 1]
            shares = ["discount"] * bool(most <= 1) + ["discount_percent"] * bool(
                most <= 100 and not has_percent
            )
            keywords = (shares or ["discount"]) if is_share else money if is_money else money + shares
        else:
            keywords = [] if is_share else [role]
        return [Term(keyword, column) for keyword in keywords]

    def _types(self) -> set[bool]:
        """Return, for each value of a column of discount types, whether it means a share."""
        texts = (text for header in self.chooser.own("discount_type") for text in self.evidence.texts(header))
        meanings = [meaning for meaning in map(meaning_of, texts) if meaning & {"percent", "amount", "fixed"}]
        return {"percent" in meaning for meaning in meanings}

    def all_forms(self) -> list[list[Term]]:
        """Return the forms of the columns that could be in an identity between the amounts of one line."""
        has_orders = self.evidence.n_orders < len(self.evidence)
        forms = [
            self.forms(role, column)
            for role, columns in self.columns.items()
            for column in columns
            if not (has_orders and self.chooser.says(column, "order") and self.is_per_order(column))
        ]
        named = (
            [Term(k, c)] for role in KEYWORDS.values() for k in role for c in self.chooser.named.get(k, ())
        )
        return [ways for ways in (*named, *forms) if ways]

    def is_per_order(self, column: str) -> bool:
        """Whether a column has one amount for the whole order, on one line or again on each."""
        evidence, sizes = self.evidence, self.evidence.sizes(column)
        if self.chooser.says(column, "line unit"):
            return False
        telling = evidence.varies(self.lines.items) & (evidence.largest(sizes) > 0)
        is_stated = self.chooser.says(column, "order")
        if is_stated:
            return not evidence.varies(np.where(sizes > 0, sizes, np.nan)).any()
        on_first = (evidence.per_order(sizes > 0) == 1) & (sizes[evidence.firsts] > 0)
        if evidence.is_on_first_lines(column, always=True):
            return True
        return bool(telling.sum() >= 3) and (
            mostly(on_first[telling], 0.97) or mostly(~evidence.varies(sizes)[telling], 0.97)
        )

    def _open(self, role: str, start: Start) -> list[str]:
        """Return a role's columns that are neither named nor accounted for."""
        if self.chooser.names_any(*KEYWORDS[role]):
            return []
        return [column for column in self.columns[role] if column not in start.settled]

    def _says(self, start: Start, concepts: str) -> bool:
        return any(self.chooser.says(base.column, concepts) for base in start.linked or [start.base])

    def discounts(self, start: Start) -> tuple[list[Term], list[str]]:
        """Return the lines' discounts that are pending, and the columns of money off whole orders."""
        lines, gross = self.lines, self.lines.gross(start.base)
        columns = self._open("discount", start)
        settled = [column for column in self.columns["discount"] if column in start.settled]
        likely = {column: self._likely_forms(column, gross) for column in columns}
        shares = [column for column in columns if all(form.keyword in SHARES for form in likely[column])]
        of_orders = [column for column in columns if column not in shares and self.is_per_order(column)]
        # A column that is set on the same rows as another restates it, and money is the more exact.
        distinct: list[str] = []
        for column in sorted((c for c in columns if c not in of_orders), key=lambda c: c in shares):
            if not any(self._restates(column, other, start) for other in settled + distinct):
                distinct.append(column)
        if not distinct or self._says(start, "discounted") or (start.is_below_another and not settled):
            return [], of_orders
        forms = [likely[column] for column in distinct]
        terms = [ways[0] for ways in forms]
        is_before = self._is_taxed_after(gross, lines.less(gross, terms))
        if is_before is None:
            is_before = lines.steadier(gross, lines.restored(gross, terms))
        if is_before is None or (is_before and self._is_net_total(start)):
            is_before = self._is_before_by_header(start, forms)
        if not is_before:
            return [], of_orders
        if len(self._types()) > 1:
            raise InputError(
                f"{distinct[0]!r} is a share on some rows and money on others. Add a column with each line's "
                'total after it, or to leave it out, give `discount=""`.'
            )
        for ways in forms:
            self._check_form(ways)
        return [ways[0] for ways in forms], of_orders

    def _is_taxed_after(self, gross: Floats, less: Floats) -> bool | None:
        """Tax is a real rate of what was paid, so it tells whether that is the lower amount."""
        for column in (column for column in self.columns["tax"] if not self.is_rate(column)):
            tax = np.where(gross - less > CENT, self.evidence.sizes(column), 0)
            before, after = (max(rate_fit(paid, tax), rate_fit(paid - tax, tax)) for paid in (gross, less))
            if np.count_nonzero(tax) >= 6 and max(before, after) >= 0.95 and abs(before - after) >= 0.3:
                return after > before
        return None

    def _restates(self, column: str, other: str, start: Start) -> bool:
        if self.are_alike(column, other):
            return True
        sizes, others = self.evidence.sizes(column), self.evidence.sizes(other)
        rows = (sizes > 0) | (others > 0)
        for gross in map(self.lines.gross, start.linked or [start.base]):
            for share, money in ((sizes, others), (others, sizes)):
                for whole in (gross, gross + money):
                    if any(agree((whole * share / scale)[rows], money[rows]) for scale in (1, 100)):
                        return True
        return False

    def _is_net_total(self, start: Start) -> bool:
        return len(start.linked) <= 1 and start.base.keyword != "price" and self._says(start, "net")

    def _is_before_by_header(self, start: Start, forms: list[list[Term]]) -> bool:
        base, says, column = start.base, self.chooser.says, forms[0][0].column
        has_price = any(term.keyword == "price" for term in start.linked or [base])
        is_net_price = (
            has_price and self._says(start, "net") and not (self._says(start, "gross list") or start.settled)
        )
        if is_net_price and base.keyword == "price" and not says(base.column, "untaxed"):
            return False
        # `Netto` and `Brutto` are said of the tax as well as of the discount.
        if is_net_price or (not has_price and says(base.column, "gross") and says(base.column, "taxed")):
            raise ask(
                f"{base.column!r} could be before or after {column!r}.",
                *self.choices(forms[0], "still to be taken off"),
                ("If it has been taken off", {"discount": ""}),
            )
        if has_price or says(base.column, "gross list subtotal price"):
            return True
        if not says(base.column, "net"):
            self.chooser.notes.append(f"{base.column!r} is taken to be after {column!r}.")
        return False

    def _likely_forms(self, column: str, whole: Floats) -> list[Term]:
        """Narrow a discount's forms down by its values."""
        forms = {form.keyword: form for form in self.forms("discount", column)}
        rows = (self.evidence.sizes(column) > 0) & (whole > 0)
        sizes, gross = self.evidence.sizes(column)[rows], whole[rows]
        values = np.unique(sizes)
        if not len(values) or not forms.keys() - {"discount_amount", "unit_discount"}:
            return [self._money_form(forms, sizes, gross, rows)]
        if "discount_amount" not in forms:  # Under `%`, a 1 that is common is not a gift.
            return [list(forms.values())[-1 if (sizes == 1).mean() > 0.2 else 0]]
        is_round = not (np.round(values * 200, 6) % 1).any()
        if len(values) >= 3 and not _are_steps(values, 0.05) and _are_round_shares(sizes, gross):
            return [forms["discount_amount"]]
        if "discount" in forms and values[0] < 0.5 and is_round and len(values) <= 30:
            return [forms["discount"]]
        if "discount" not in forms and not _are_steps(values, 0.5):
            return [self._money_form(forms, sizes, gross, rows)]
        if self.is_per_order(column):
            gross = self.evidence.per_order(np.nan_to_num(whole))[self.evidence.orders][rows]
        if "discount" not in forms and "discount_percent" in forms and (sizes > gross + CENT).mean() > 0.05:
            return [forms["discount_percent"]]
        return [form for keyword, form in forms.items() if keyword != "unit_discount"]

    def _money_form(self, forms: dict[str, Term], sizes: Floats, gross: Floats, rows: np.ndarray) -> Term:
        units = self.lines.units[rows]
        several = units > 1
        per_unit = _are_round_shares((sizes * units)[several], gross[several]) and several.sum() >= 5
        if "unit_discount" in forms and per_unit and not _are_round_shares(sizes[several], gross[several]):
            return forms["unit_discount"]
        return next(iter(forms.values()))

    def choices(self, forms: list[Term], also: str = "") -> list[tuple[str, dict[str, str]]]:
        return [(" and is ".join(filter(None, [CASES[form.keyword], also])), dict([form])) for form in forms]

    def _check_form(self, ways: list[Term]) -> None:
        column = ways[0].column
        choices = self.choices(ways)
        if len(ways) > 1 and set(np.unique(self.evidence.sizes(column))) == {0, 1}:
            raise ask(
                f"{column!r} has only 0 and 1.", *choices, ("If it only marks a discount", {"discount": ""})
            )
        if len(ways) > 1:
            raise ask(f"{column!r} could be money or a share of the price.", *choices)

    def taxes(self, start: Start, net: Floats) -> list[Term]:
        """Return the lines' tax, if their amounts after discounts include it."""
        evidence, columns = self.evidence, self._open("tax", start)
        if len(columns) < len(self.columns["tax"]) or start.is_known_untaxed:
            return []
        rates = [column for column in columns if self.is_rate(column)]
        sums = [column for column in columns if column not in rates and not self.is_per_order(column)]
        terms = [Term("tax", column) for column in sums] or [Term("tax_rate", column) for column in rates[:1]]
        if not terms:
            if self._says(start, "taxed") and not columns and not self.chooser.names_any(*TAXES):
                self.chooser.notes.append(f"{start.base.column!r} includes tax, and no column says how much.")
            return []
        tax = sum(map(evidence.sizes, sums), np.zeros(len(net)))
        is_included = self.includes_tax(start, net, tax, terms[0].column, rates[0] if rates else None)
        if is_included is None and len(start.linked) <= 1 and self._says(start, "total paid gross"):
            raise ask(
                f"{start.base.column!r} could be with or without {terms[0].column!r}.",
                ("If it includes the tax", {terms[0].keyword: sums or rates[0]}),
                ("If not", {"tax": ""}),
            )
        if is_included is None and not sums:
            self.chooser.notes.append(f"{start.base.column!r} is taken to be without {rates[0]!r}.")
        return terms if is_included else []

    def includes_tax(
        self, start: Start, net: Floats, tax: Floats, column: str, rate: str | None
    ) -> bool | None:
        """Tell from the headers, or from which way gives real rates. None means that nothing tells."""
        if self._says(start, "untaxed"):
            return False
        if rate and tax.any():
            term, rows = [Term("tax_rate", rate)], tax > 0
            inside = agree((net - self.lines.less(net, term))[rows], tax[rows])
            if inside != agree((self.lines.restored(net, term) - net)[rows], tax[rows]):
                return inside
        # A sales tax is seldom inside a price, but any tax may be inside a total.
        is_total = len(start.linked) <= 1 and self._says(start, "total paid taxed")
        inside_fit, on_top_fit = rate_fit(net - tax, tax, vat_only=not is_total), rate_fit(net, tax)
        is_stated = self._says(start, "taxed") or self.chooser.says(column, "taxed")
        if max(inside_fit, on_top_fit) >= 0.9 and abs(inside_fit - on_top_fit) > (0.5 if is_stated else 0.1):
            return inside_fit > on_top_fit
        if is_stated:
            return True
        if self._says(start, "net"):
            return False
        return False if self._says(start, "gross") and self.columns["discount"] else None

    def is_rate(self, column: str) -> bool:
        forms = [form.keyword for form in self.forms("tax", column)]
        values = np.unique(self.evidence.sizes(column))
        are_rates = np.isin(np.round(values, 3), (0, *VAT_RATES)) | np.isin(
            np.round(values * 100, 3), VAT_RATES
        )
        repeat = len(values) <= 5 and 3 * len(values) <= len(self.evidence)
        return "tax_rate" in forms and ("tax" not in forms or (bool(are_rates.all()) and repeat))

    def shipping(self, start: Start, net: Floats) -> list[Term]:
        """Return the shipping and fees in a line's total: its items' prices are steadier without them."""
        terms = [form for column in self._open("shipping", start) for form in self.forms("shipping", column)]
        if not terms or any(base.keyword == "price" for base in start.linked or [start.base]):
            return []
        if self._says(start, "shipped"):
            return terms
        return [term for term in terms if self._is_inside(term, start, net)]

    def _is_inside(self, shipping: Term, start: Start, net: Floats) -> bool:
        """Discounts that have been taken off would hide an item's price, so they are tried added back."""
        lines, total = self.lines, self.lines.gross(start.base)
        if self._is_taxed_after(net, lines.less(net, [shipping])):
            return True
        goods = lines.less(total, [shipping])
        forms = (form for column in self.columns["discount"] for form in self.forms("discount", column))
        pairs = [(lines.restored(goods, [form]), lines.restored(total, [form])) for form in forms]
        return any(starmap(lines.steadier, [(lines.less(net, [shipping]), net), (goods, total), *pairs]))

    def refunds(self, start: Start, net: Floats) -> list[Term]:
        """Return what was given back on the line itself: its units if they are there, or else the money."""
        evidence, chooser = self.evidence, self.chooser
        if chooser.says(self.lines.quantity or "", "net") or self._is_net_total(start):
            return []
        if start.settled & set(self.columns["refund"]) or chooser.names_any("refund", "refunded_quantity"):
            return []
        headers = chooser.own("refunded_quantity")
        headers = [h for h in headers if not (chooser.keeps_cancelled and chooser.says(h, "cancelled"))]
        units = [header for header in headers if evidence.sizes(header).any()]
        if len(units) < len(headers) and not units:
            chooser.unsettled.add("refund")
        terms = [Term("refunded_quantity", header) for header in units if self.lines.quantity]
        if any(not chooser.says(header, "cancelled") for header in units):
            return terms
        money = [c for c in self.columns["refund"] if not set(np.unique(evidence.sizes(c))) <= {0, 1}]
        for column in money:
            if self.is_per_order(column):
                chooser.notes.append(f"{column!r} does not say which items came back, and is not subtracted.")
            elif mostly((evidence.sizes(column) <= 1.3 * net + CENT)[evidence.sizes(column) > 0]):
                if evidence.is_whole(column) and not chooser.says(column, "amount money total sales"):
                    raise ask(
                        f"{column!r} could be units or money.",
                        ("If it is units", {"refunded_quantity": column}),
                        ("If it is money", {"refund": column}),
                    )
                return [*terms, Term("refund", column)]
        return terms


def _are_steps(values: Floats, step: float) -> bool:
    return not (np.round(values / step, 6) % 1).any()


def _are_round_shares(sizes: Floats, gross: Floats) -> bool:
    """Whether nearly all are 5%, 10%, 15% and so on of their lines."""
    shares = np.round(sizes / gross * 20) / 20
    return mostly((np.abs(shares * gross - sizes) <= 0.0051) & (shares > 0))
