"""The first rows of an answer, measured, named and coloured once for the table and all the plots."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from huim.analysis.bundles.record import BundleFindings
from huim.analysis.columns import MOST
from huim.analysis.measures import ONE_ITEM_SHARE, measures
from huim.data.findings import Findings
from huim.report.names import MOST_NAMED, Name, listing, names_of
from huim.report.table import MOST_ROWS, Mark, Row
from huim.report.wording import Money

MOST_ITEMS = 30_000
"""A browser stays quick with this many items in all of the rows."""

COLORS = (
    *("#2f6fb3", "#e8833a", "#2e9e78", "#c8475b", "#8566b8", "#d4ab1f"),
    *("#4db8d4", "#e08cc0", "#8a6445", "#8fb93e", "#23406e", "#f0b49e"),
)

ONE_ORDER = Mark("Mostly one order", f"One order brought over {MOST:.0%} of the total.")
ONE_CUSTOMER = Mark(
    "Mostly one customer", f"One customer had over {MOST:.0%} of the baskets, or of the total."
)
CHANCE = Mark(
    "Could be chance",
    "These were not together clearly more often than chance would have it, or one of them only rides along.",
)
ONE_ITEM = Mark("Mostly one item", f"One of the items brought over {ONE_ITEM_SHARE:.0%} of the total.")
MARKS = {
    "rests_on_one_order": ONE_ORDER,
    "rests_on_one_customer": ONE_CUSTOMER,
    "may_be_chance": CHANCE,
    "rests_on_one_item": ONE_ITEM,
}
"""For each measure that flags a row, its mark. The gravest comes first."""
WARNINGS = {
    CHANCE: "could be chance",
    ONE_ORDER: "came mostly from one order",
    ONE_CUSTOMER: "came mostly from one customer",
    ONE_ITEM: "came mostly from one item",
}
"""The marks within a sentence."""


class Part(NamedTuple):
    """One item of an itemset."""

    code: int
    utility: float


@dataclass(frozen=True)
class Best:
    findings: Findings
    """Cut to the rows that are shown."""
    measures: pl.DataFrame
    parts: list[list[Part]]
    """Each itemset's items, by their part of its utility descending."""
    names: dict[int, Name]
    money: Money

    @classmethod
    def of(cls, findings: Findings, rows: int = MOST_ROWS) -> Best:
        fitting = max(1, int(np.searchsorted(findings.found.starts, MOST_ITEMS, "right")) - 1)
        findings = replace(findings, found=findings.found.head(min(rows, fitting)))
        if isinstance(findings, BundleFindings):
            findings = replace(findings, scores=findings.scores.head(len(findings)))
        frame, found, catalogue = measures(findings), findings.found, findings.transactions.catalogue
        utilities = frame["item_utilities"].cast(pl.List(pl.Float64)).to_list()
        parts = [
            sorted(
                map(Part, found.items[start : start + len(row)].tolist(), row), key=lambda one: -one.utility
            )
            for start, row in zip(found.starts, utilities, strict=False)
        ]
        money = Money.of(catalogue, catalogue.amount(int(abs(found.utilities).max(initial=0))))
        return cls(findings, frame, parts, names_of(catalogue, found.items.tolist()), money)

    def __len__(self) -> int:
        return len(self.parts)

    @property
    def is_by_average(self) -> bool:
        return bool(self.findings.stats.options.get("average"))

    @cached_property
    def rows(self) -> list[Row]:
        flags = self.measures.select(*MARKS).rows()
        return [
            Row(
                [part.code for part in parts],
                [mark for mark, is_on in zip(MARKS.values(), row, strict=True) if is_on],
            )
            for parts, row in zip(self.parts, flags, strict=True)
        ]

    @cached_property
    def colors(self) -> dict[int, str]:
        """Each item's one colour. Items that are side by side differ, in the best rows above all."""
        rows = [[part.code for part in self.by_size(row)] for row in range(len(self))]
        rows_of: dict[int, list[int]] = {}
        for number, row in enumerate(rows):
            for code in row[:MOST_NAMED]:
                rows_of.setdefault(code, []).append(number)
        colors: dict[int, str] = {}
        uses: Counter[str] = Counter()
        for code in dict.fromkeys(code for row in rows for code in row):
            first_clash = {
                colors.get(other): number
                for number in reversed(rows_of.get(code, []))
                for other in rows[number][:MOST_NAMED]
            }
            colors[code] = min(COLORS, key=lambda one: (-first_clash.get(one, len(rows)), uses[one]))
            uses[colors[code]] += 1
        return colors

    def by_size(self, row: int) -> list[Part]:
        """Return a row's parts, the largest first, whether it is a gain or a loss."""
        return sorted(self.parts[row], key=lambda part: -abs(part.utility))

    def listing(self, row: int) -> str:
        return listing(self.rows[row].codes, self.names)
