"""What to ask next, when an answer would mislead."""

import json
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from huim.analysis.columns import order_ids
from huim.analysis.index import Index
from huim.analysis.kernels import Details
from huim.analysis.measures import ONE_ITEM_SHARE
from huim.data.findings import Findings
from huim.data.transactions import Transactions
from huim.search.data import Baskets, Found
from huim.support.arrays import Ints

ROWS = 100
"""Advice is about this many of the best rows."""
FEWEST_ROWS, FEWEST_BASKETS = 3, 10
"""With less, every answer rests on a few items and orders."""
REPEATED = 5
"""The number of baskets from which an itemset is no longer a chance event."""
TWO_ORDERS_SHARE = 0.75
"""An itemset rests on its two largest baskets if they bring more than this."""
TIGHT = 0.2
"""The bond from which items count as a bundle."""
SAMPLED_PAIRS = 300


def advice(itemsets: Findings) -> list[str]:
    """Return a note for each way in which the best rows mislead, with the options that avoid it."""
    transactions = itemsets.transactions
    if len(transactions) < FEWEST_BASKETS:
        return []
    best = itemsets.found.head(ROWS)
    few_pairs = _few_pairs(itemsets, best)
    notes = [few_pairs]
    if best.size >= FEWEST_ROWS:
        index = Index(transactions.baskets, best.items, itemsets.stats.threads)
        details = index.details(best.starts, best.items)
        few_orders = _few_orders(itemsets, best, details, has_bundles=few_pairs is None)
        notes.append(few_orders)
        if not (few_pairs or few_orders):
            notes.append(_single_items(itemsets, best) or _loose(itemsets, best, details, index))
        notes.append(_one_item(itemsets, best, details))
    return [note for note in notes if note]


def _few_orders(itemsets: Findings, best: Found, details: Details, has_bundles: bool) -> str | None:
    thin = details.largest + details.second > TWO_ORDERS_SHARE * best.utilities
    if 2 * thin.sum() <= best.size:
        return None
    transactions = itemsets.transactions
    commonest = Counter(details.top_basket[thin].tolist()).most_common(2)
    shared = [basket for basket, rows in commonest if 4 * rows > best.size]
    ids = " and ".join(order_ids(np.array(shared, np.int64), transactions))
    support = max(REPEATED, -(-len(transactions) // 1000), 2 * int(np.median(best.counts[thin])) + 1)
    wanted = {"min_support": support}
    if has_bundles and not {"min_length", "max_length"} & itemsets.stats.options.keys():
        wanted |= {"min_length": 2, "max_length": 4}
    return (
        f"{_rows(thin.sum(), best)} earn most of their utility in one or two orders"
        f"{f', above all order {ids}' if ids else ''}. For what sells again and again, "
        f"add {_options(itemsets, **wanted)}."
    )


def _one_item(itemsets: Findings, best: Found, details: Details) -> str | None:
    transactions = itemsets.transactions
    utilities = np.bincount(best.items, details.parts)
    code = int(utilities.argmax())
    places = np.flatnonzero(best.items == code)
    whole = best.utilities[np.searchsorted(best.starts, places, "right") - 1].sum(dtype=np.float64)
    if 2 * len(places) <= best.size or not 0 < whole < 3 * utilities[code]:
        return None
    if code in transactions.catalogue.codes_of(_asked(itemsets, "include")):
        return None
    label = transactions.catalogue.labels[code]
    excluded = [*(_asked(itemsets, "exclude") or ()), label]
    part = utilities[code] / whole
    reason = "If it is postage or a fee, or to see" if part > ONE_ITEM_SHARE else "To see"
    return (
        f"{_rows(len(places), best)} hold {_described(code, transactions)}, which brings {part:.0%} of their "
        f"utility. {reason} what sells without it, "
        f"add {_options(itemsets, exclude=excluded if len(excluded) > 1 else label)}."
    )


def _loose(itemsets: Findings, best: Found, details: Details, index: Index) -> str | None:
    loose = np.sum(best.counts < TIGHT / 2 * details.with_any)
    if 2 * loose <= best.size or _asked(itemsets, "min_bond") is not None:
        return None
    # The option is of use only if some items do sell together, so try the commonest ones.
    commonest = [code for code, _ in Counter(best.items.tolist()).most_common(12)]
    pairs = np.array(list(combinations(commonest, 2)))
    counts = index.pairs(pairs).counts
    if not np.any((counts >= REPEATED) & (counts >= TIGHT * (index.frequencies[pairs].sum(axis=1) - counts))):
        return None
    return (
        f"{_rows(loose, best)} are of items that mostly sell apart, with a bond under {TIGHT / 2:.0%}. "
        f"For items that really sell together, add {_options(itemsets, min_bond=TIGHT)}."
    )


def _few_pairs(itemsets: Findings, best: Found) -> str | None:
    transactions = itemsets.transactions
    if np.sum((np.diff(best.starts) > 1) & (best.counts >= REPEATED)) >= FEWEST_ROWS:
        return None
    repeats = _pair_counts(transactions.baskets) > 1
    if len(repeats) < FEWEST_BASKETS or repeats.mean() >= 0.15:
        return None
    columns = transactions.reading.category_columns if transactions.reading else ()
    remedy = f"add `item={_literal(columns[0])}`" if columns else "name a category column as the `item`"
    repeating = "almost none" if repeats.mean() < 0.005 else f"about {repeats.mean():.0%}"
    return (
        f"Few pairs repeat: {repeating} of the pairs in a basket are in another basket too. "
        f"To see which kinds of product sell together, {remedy}."
    )


def _single_items(itemsets: Findings, best: Found) -> str | None:
    singles = np.sum(np.diff(best.starts) == 1)
    if 2 * singles <= best.size or _asked(itemsets, "max_length") == 1:
        return None
    return f"{_rows(singles, best)} are single items. For bundles, add {_options(itemsets, min_length=2)}."


def _pair_counts(baskets: Baskets) -> Ints:
    """Draw one pair of items from each of some baskets, and return how many baskets hold each pair."""
    lengths = np.diff(baskets.starts)
    eligible = np.flatnonzero(lengths > 1)
    chosen = eligible[:: len(eligible) // SAMPLED_PAIRS + 1]
    # Multiples of two large primes are random enough here, and NumPy's generators are slow to import.
    first = chosen * 1_000_003 % lengths[chosen]
    second = (first + 1 + chosen * 999_983 % (lengths[chosen] - 1)) % lengths[chosen]
    pairs = baskets.items[np.column_stack([first, second]) + baskets.starts[chosen, None]]
    return Index(baskets, pairs).pairs(pairs).counts


def _rows(count: Any, best: Found) -> str:
    return f"{'All of' if count == best.size else f'{count} of'} the {best.size} best itemsets"


def _described(code: int, transactions: Transactions) -> str:
    label = str(transactions.catalogue.labels[code])
    name = None if transactions.catalogue.names is None else transactions.catalogue.names[code]
    return label if name in (None, label) else f"{label} ({name})"


def _asked(itemsets: Findings, option: str) -> Any:
    return itemsets.stats.options.get(option)


def _options(itemsets: Findings, **wanted: Any) -> str:
    """Spell the options to add. Giving any option ends the overview, so what it assumed is spelled too."""
    stats = itemsets.stats
    kept = {name: stats.options[name] for name in stats.assumed if name not in (*wanted, "top_k")}
    return "`" + ", ".join(f"{name}={_literal(value)}" for name, value in (wanted | kept).items()) + "`"


def _literal(value: Any) -> str:
    """Spell a value as Python does, with no backtick to end the option early."""
    return json.dumps(value, ensure_ascii=False, default=str).replace("`", r"\x60")
