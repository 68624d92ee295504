"""Telling which of a formula's columns count cents."""

from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence
from huim.readers.columns.formula import PRICES, SHARES, Formula
from huim.support.wording import listed

NOT_MONEY = ("quantity", "refunded_quantity", "tax_rate", *SHARES)


def columns_in_cents(chooser: Chooser, evidence: Evidence, formula: Formula) -> list[str]:
    """Return those whose header says so, and the whole numbers that go with them."""
    stated, base = [h for h in evidence.rows.columns if chooser.says(h, "cents")], formula.base
    if not stated or not base or base.column == PRICES:
        return []
    if base.keyword == "utility":
        if base.column in stated:
            chooser.notes.append(f"{base.column!r} is in cents, and so are the results.")
        return []
    # `total` beside `price_cents` is in cents too, unless it is far too small for that.
    prices = [header for header in stated if chooser.says(header, "price amount total")]
    is_like_them = evidence.is_whole(base.column) and any(
        0 < evidence.sizes(header).sum() < 10 * evidence.sizes(base.column).sum() for header in prices
    )
    goes_along = base.column in stated or is_like_them
    found = [
        column
        for keyword, column in formula.terms()
        if keyword not in NOT_MONEY and (column in stated or (goes_along and evidence.is_whole(column)))
    ]
    if found:
        chooser.notes.append(f"The cents in {listed(found)} are divided by 100.")
    return found
