"""Choosing the quantity. A product among the columns also tells what unknown headers hold."""

from itertools import permutations

import numpy as np

from huim.errors import InputError
from huim.readers.columns.arithmetic import Lines
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import CENT, NEARLY_ALL, Evidence, agree, mostly
from huim.readers.columns.questions import ask
from huim.readers.meaning import UNKNOWN
from huim.support.arrays import Codes

MOST_COLUMNS = 12
VAGUE = {"amount", "sales", "total", "order", "number", UNKNOWN}
"""A header of only these may hold units as well as money."""


def unknown_numbers(chooser: Chooser, evidence: Evidence, *also: str) -> list[str]:
    """Return the free columns of numbers whose headers say nothing, or no more than `also`."""
    silent = {"line", "item", "unit", "money", "number", UNKNOWN, *also}
    headers = (h for h in evidence.rows.columns if h not in chooser.taken and h in chooser.keys)
    unknown = [h for h in headers if UNKNOWN in chooser.keys[h] and chooser.keys[h] <= silent]
    unknown = [h for h in unknown if h not in chooser.joined and not evidence.rows[h].dtype.is_temporal()]
    return [header for header in unknown if evidence.is_numeric(header)][:MOST_COLUMNS]


def choose_quantity(chooser: Chooser, evidence: Evidence, items: Codes) -> str | None:
    def is_usable(header: str) -> bool:
        return evidence.has(header, r"^\W*[0-9]") or chooser.keys[header] == {"quantity"}

    values = [
        h for h in dict.fromkeys(chooser.own("price") + chooser.own("revenue")) if evidence.is_numeric(h)
    ]
    unknown = unknown_numbers(chooser, evidence)
    weights = list(filter(evidence.is_numeric, chooser.own("weight")))
    vague = [h for h in values + unknown if chooser.keys[h] <= VAGUE and evidence.is_whole(h)]
    vague.sort(key=lambda header: evidence.sizes(header).sum())
    stated = list(filter(is_usable, chooser.own("quantity")))
    options = chooser.named.get("quantity", stated + weights + (vague if not stated else []))
    for quantity in options:
        if _learn_product(chooser, evidence, quantity, values, unknown):
            return quantity
    if weights and "quantity" not in chooser.named and any(chooser.says(h, "weight") for h in values):
        return weights[0]
    if stated or "quantity" in chooser.named:
        groups = chooser.groups("quantity")
        # Where a price is all there is, it matters whether the units were ordered or shipped.
        staged = [header for header in stated if chooser.says(header, "order shipping billing")]
        if len(staged) > 1 and stated[0] in staged and not chooser.own("revenue"):
            groups = [staged]
        return chooser.best(
            "quantity",
            groups,
            is_usable,
            lambda a, b: agree(evidence.numbers(a), evidence.numbers(b), share=1),
        )
    for quantity in vague:
        lines = Lines(evidence, items, quantity)
        others = (h for h in values if h != quantity and not evidence.is_whole(h))
        if any((lines.growth(header) or 0) >= NEARLY_ALL for header in others):
            return quantity
    return None


def _learn_product(
    chooser: Chooser, evidence: Evidence, quantity: str, values: list[str], unknown: list[str]
) -> bool:
    """Look for quantity x price = total, and amend the meanings of the two. Discounts may spoil most rows."""
    units, found = evidence.sizes(quantity), False
    is_stated = chooser.says(quantity, "quantity") or "quantity" in chooser.named
    paid = [h for h in chooser.own("cost") if chooser.says(h, "total") and evidence.is_numeric(h)]
    for price, total in permutations([h for h in values + unknown + paid if h != quantity], 2):
        if price in paid or (price in unknown and values and total not in values):
            continue
        rows = (units != 1) & (units > 0) & (evidence.sizes(price) > 0) & (evidence.sizes(price) != 1)
        gaps = np.abs(units * evidence.sizes(price) - evidence.sizes(total))
        holds = (gaps <= CENT + 0.005 * units * (not evidence.is_whole(price)))[rows]
        if holds.sum() >= (1 if is_stated and holds.all() else 3) and mostly(holds, 0.3):
            amended = chooser.keys[price] - {"total"}
            chooser.keys[price] = frozenset({"price", "unit"} | (set() if price in unknown else amended))
            if total not in values:
                chooser.keys[total] = frozenset({"total"})
            elif chooser.says(total, "price"):
                chooser.keys[total] = chooser.keys[total] - {"price", "unit"} | {"amount"}
            found = True
    return found


def check_no_quantity(chooser: Chooser, lines: Lines, price: str) -> None:
    """Refuse to take each line as one unit while a column could be the quantity."""
    evidence = lines.evidence
    for header in unknown_numbers(chooser, evidence) + list(
        filter(evidence.is_numeric, chooser.own("weight"))
    ):
        sizes = evidence.sizes(header)
        is_small = 0 < np.median(sizes) <= 50 and (sizes != 1).any()
        by_item = len(np.unique(lines.items + 1j * sizes)) == len(np.unique(lines.items)) < len(sizes) / 2
        by_order = evidence.n_orders < len(sizes) - 10 and not evidence.varies(sizes).any()
        could_count = evidence.is_whole(header) or chooser.says(header, "weight")
        if is_small and could_count and not (by_item or by_order or evidence.counts_lines(header)):
            raise ask(
                f"No column is clearly the quantity that multiplies {price!r}, but {header!r} could be.",
                ("If it is", {"quantity": header}),
                ("If each line is one unit", {"quantity": ""}),
            )
    chooser.notes.append("No column looks like a quantity, so each line is one unit.")


def check_price_basis(chooser: Chooser, lines: Lines, price: str) -> None:
    """Refuse a price that is for another number of units than the quantity counts."""
    evidence, says = lines.evidence, chooser.says
    counts_cases = says(lines.quantity or "", "count") and not says(price, "count")
    for header in evidence.rows.columns:
        is_pack = says(header, "quantity") and says(header, "pack count") and header != lines.quantity
        if counts_cases and is_pack and (evidence.sizes(header) > 1).any():
            raise ask(
                f"{lines.quantity!r} may count packs of {header!r}. If {price!r} is that of a single unit, "
                "add a column with each line's total.",
                ("If it is that of a pack", {"price": price}),
            )
        if chooser.says(header, "basis") and (evidence.sizes(header) > 1).any():
            raise InputError(
                f"{header!r} says that {price!r} is not always that of one unit. "
                "Add a column with each line's total."
            )
