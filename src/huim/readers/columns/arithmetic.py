"""Identities among the numeric columns, which tell their roles whatever the headers say.

All of it works on a sample, with floats and without signs.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from huim.readers.columns.evidence import CENT, NEARLY_ALL, Evidence, Floats, mostly
from huim.readers.columns.formula import DISCOUNTS, TERMS, Term
from huim.readers.vocabulary import SALES_TAX_RATES, VAT_RATES
from huim.support.arrays import Codes, Flags

ROWS_PER_COLUMN = 60
MOST_TERMS = 4
MOST_RATES = 4
MOST_TRIALS = 3000


class Lines:
    """The sample's sales, with their items and units."""

    def __init__(self, evidence: Evidence, items: Codes, quantity: str | None) -> None:
        self.evidence, self.items, self.quantity = evidence, items, quantity
        self.units = np.abs(evidence.numbers(quantity)) if quantity else np.ones(len(evidence))

    def gross(self, base: Term) -> Floats:
        values = np.abs(self.evidence.numbers(base.column))
        return values * self.units if base.keyword == "price" else values

    def less(self, values: Floats, terms: Sequence[Term], rows: Flags | slice = slice(None)) -> Floats:
        """Take terms off some rows' values."""
        for keyword, column in sorted(terms, key=lambda term: TERMS.index(term.keyword)):
            factor, off = self._effect(keyword, self.evidence.sizes(column)[rows], self.units[rows])
            values = values * factor - off
        return values

    def restored(self, values: Floats, terms: Sequence[Term]) -> Floats:
        """Return what the values were before these terms were taken off."""
        for keyword, column in sorted(terms, key=lambda term: -TERMS.index(term.keyword)):
            factor, off = self._effect(keyword, self.evidence.sizes(column), self.units)
            values = (values + off) / np.where(factor, factor, np.nan)
        return values

    @staticmethod
    def _effect(keyword: str, sizes: Floats, units: Floats) -> tuple[Floats | float, Floats | float]:
        """Return what a term multiplies a value by, and what it then subtracts."""
        match keyword:
            case "discount":
                return 1 - sizes, 0
            case "discount_percent":
                return 1 - sizes / 100, 0
            case "tax_rate":
                return 1 / (1 + np.where(sizes >= 1, sizes / 100, sizes)), 0
            case "unit_discount":
                return 1, sizes * units
        return 1, sizes

    def steadier(self, left: Floats, right: Floats) -> bool | None:
        """Whether the left gives each item clearly fewer prices than the right, or None if neither does."""
        rows = np.isfinite(left) & np.isfinite(right) & (self.units > 0)
        items, units = self.items[rows], self.units[rows]

        def prices(values: Floats) -> int:
            each = values[rows] / units
            order = np.lexsort((each, items))
            return int(((np.diff(each[order]) > CENT) & (np.diff(items[order]) == 0)).sum())

        lefts, rights = prices(left), prices(right)
        return lefts < rights if abs(lefts - rights) >= max(2, max(lefts, rights) / 4) else None

    def growth(self, column: str) -> float | None:
        """Score how an amount follows the quantity: 1 like a line's total, 0 like a unit's price.

        Each line is compared with its item's nearest line of clearly fewer units. An exact multiple counts 1,
        and the same amount 0. One that is merely larger counts less, and only among many. None means that no
        line tells.
        """
        values = self.evidence.sizes(column)
        rows = np.flatnonzero((values > 0) & (self.units > 0))
        rows = rows[np.lexsort((values[rows], self.units[rows], self.items[rows]))]
        items, units, values = self.items[rows], self.units[rows], values[rows]
        starts = np.searchsorted(items, items)
        is_least = units == units[starts]
        larger = np.flatnonzero(units >= 1.5 * units[starts])
        if not len(larger):
            return None
        # Each larger line meets up to 20 of its item's smallest lines, spread over their prices.
        n_least = np.bincount(starts[is_least], minlength=len(rows))[starts[larger]]
        bases = values[starts[larger, None] + np.arange(20) * n_least[:, None] // 20]
        own, times = values[larger, None], (units / units[starts])[larger, None]
        same, multiple = (own == bases).any(axis=1), (np.abs(own / times / bases - 1) < 0.01).any(axis=1)
        grows = np.median(own / bases, axis=1) > np.sqrt(times[:, 0])
        scores = np.where(same, 0, np.where(multiple, 1, 0.7 * grows))
        scores = scores if len(larger) >= 10 else scores[same | multiple]
        return float(scores.mean()) if len(scores) else None


class Link(NamedTuple):
    """What makes two amounts equal: the terms to take off each."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    taxed: str | None = None
    """The column that is still higher than the other by a tax, which has no column of its own."""


def link(lines: Lines, left: Term, right: Term, forms: Sequence[Sequence[Term]]) -> Link | None:
    """Find the fewest terms that make two amounts equal. `forms` has the ways to read each other column."""
    evidence, lefts, rights = lines.evidence, lines.gross(left), lines.gross(right)
    known = np.isfinite(lefts) & np.isfinite(rights) & ((lefts > 0) | (rights > 0))
    # An identity must also hold on the rows where a rare discount is not zero.
    groups = [known, *(known & (evidence.sizes(ways[0].column) > 0) for ways in forms)]
    groups = [group & (np.cumsum(group) <= ROWS_PER_COLUMN) for group in groups if group.any()]
    if not groups:
        return None
    rows = np.any(groups, axis=0)
    members = np.array([group[rows] for group in groups], np.float64)
    # A unit's price may have been rounded, and so may each term.
    slack = CENT + 0.005 * np.nan_to_num(lines.units[rows]) * ("price" in (left.keyword, right.keyword))
    trials = []
    for _, found in zip(range(MOST_TRIALS), _links(forms), strict=False):
        pair = lines.less(lefts[rows], found.left, rows), lines.less(rights[rows], found.right, rows)
        if (members @ (np.abs(pair[0] - pair[1]) <= slack) >= NEARLY_ALL * members.sum(axis=1)).all():
            return found
        if all(term.keyword in DISCOUNTS for term in found.left + found.right):
            trials.append((found, *pair))
    for found, lefts, rights in trials[:50]:
        for column, high, low in ((left.column, lefts, rights), (right.column, rights, lefts)):
            if mostly(high > low, 0.6) and rate_fit(low, high - low, slack=slack / 2) >= 0.95:
                return found._replace(taxed=column)
    return None


def _links(forms: Sequence[Sequence[Term]]) -> Iterator[Link]:
    for size in range(min(len(forms), MOST_TERMS) + 1):
        for columns in combinations(forms, size):
            for terms, sides in product(product(*columns), product((True, False), repeat=size)):
                left = tuple(term for term, is_left in zip(terms, sides, strict=True) if is_left)
                yield Link(left, tuple(term for term in terms if term not in left))


def rate_fit(net: Floats, tax: Floats, *, vat_only: bool = False, slack: Floats | float = 0.0051) -> float:
    """Return the share of the taxed rows whose tax is one of a few real rates."""
    rows = np.flatnonzero((np.abs(tax) > 0.001) & np.isfinite(net))[:500]
    rates = np.array(VAT_RATES if vat_only else VAT_RATES + SALES_TAX_RATES)[:, None] / 100
    fitting = np.abs(rates * net[rows] - tax[rows]) <= (1 + rates) * np.broadcast_to(slack, net.shape)[rows]
    left = np.ones(len(rows), bool)
    # Any few rows have a few rates.
    for _ in range(min(MOST_RATES, max(1, len(rows) // 3))):
        left &= ~fitting[(fitting & left).sum(axis=1).argmax()]
    return 1 - float(left.mean()) if len(rows) > 1 else 0.0
