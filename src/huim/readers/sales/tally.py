"""Counting the rows that were left out or changed, so that the notes can account for all of them."""

from collections import Counter
from decimal import Decimal

import polars as pl

from huim.support.wording import counted
from huim.values.units import PLACES

Tally = Counter[str]
"""Rows by reason, and under `<reason> amount` their sum in millionths. Those of batches add up."""

LEFT_OUT = {
    "unplaced": "Skipped {} with no order or no item.",
    "bad": "Skipped {} with a bad or missing value.",
    "filtered": "The filters left out {}.",
    "dropped": "Dropped the returns: {}.",
}
CHANGED = {
    "turned": "Made the amount negative on {} with a negative quantity.",
    "unknown": "`products` has no entry for {}.",
}


def tally_of(reasons: dict[str, pl.Series], amounts: pl.Series) -> Tally:
    tally: Tally = Counter()
    for reason, rows in reasons.items():
        if count := int(rows.sum()):
            tally[reason] = count
            tally[f"{reason} amount"] = int(amounts.filter(rows).to_physical().sum())
    return tally


def notes_on(tally: Tally) -> list[str]:
    def rows(reason: str) -> str:
        worth = Decimal(f"{tally[f'{reason} amount']}e-{PLACES}")
        shown = f"{worth:,.0f}" if worth == int(worth) else f"{worth:,.2f}"
        return counted(tally[reason], "row") + (f" worth {shown}" if worth else "")

    return [
        sentence.format(rows(reason)) for reason, sentence in (LEFT_OUT | CHANGED).items() if tally[reason]
    ]
