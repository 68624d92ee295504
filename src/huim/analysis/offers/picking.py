"""Picking a cart's offers: what was bought with it, then what goes with its categories, then best sellers."""

from typing import NamedTuple

import numpy as np

from huim.analysis.offers.candidates import (
    CANDIDATES,
    Workspace,
    bar,
    describe,
    forget_votes,
    gather_votes,
    log_amount,
    shortlist,
)
from huim.analysis.offers.fallback import FEWEST_TOGETHER, Fallback, enough_of
from huim.analysis.offers.heap import sort_best_first
from huim.analysis.offers.history import History, count_together, holding
from huim.analysis.offers.scorer import Scorer, log_chance
from huim.compiled import compiled, kernel
from huim.data.catalogue import NO_CATEGORY
from huim.support.arrays import Array, Codes, Ints

UNUSED, TOGETHER, CATEGORY, BEST_SELLER = range(4)
BASES = {TOGETHER: "bought together", CATEGORY: "category", BEST_SELLER: "best seller"}

# The offer is in `count` of the `baskets` that have the `source`: an item of the cart, or a category.
PICK_FIELDS = "basis", "offer", "source", "count", "baskets"
PICK = np.dtype([(name, np.int32) for name in PICK_FIELDS])

SLOW_SELLER = 20
"""An item that was bought with others at most this often seldom meets the same one twice."""
DOUBT = 10
"""Baskets added to an item's own in choosing an offer's reason, so that 40 of 80 beats 2 of 2."""


class Model(NamedTuple):
    history: History
    scorer: Scorer
    fallback: Fallback
    counts: Codes  # how many baskets have each item
    n_baskets: int
    groups: Codes  # no offer shares its group with an item of the cart


@kernel
def pick(model: Model, starts: Ints, items: Codes, n: int, work: Workspace, picks: Array) -> None:
    """Write up to `n` picks for each cart."""
    for number in range(len(starts) - 1):
        cart, own = items[starts[number] : starts[number + 1]], picks[number * n : (number + 1) * n]
        bar(cart, model.groups, work, True)
        size = _pick_together(model, cart, work, own)
        size = _pick_by_category(model, cart, work, own, size)
        _pick_best_sellers(model, work, own, size)
        bar(cart, model.groups, work, False)


@kernel
def pick_best_sellers(
    model: Model, starts: Ints, items: Codes, n: int, work: Workspace, picks: Array
) -> None:
    """Like `pick`, for a shop that only offers its best sellers."""
    for number in range(len(starts) - 1):
        cart = items[starts[number] : starts[number + 1]]
        bar(cart, model.groups, work, True)
        _pick_best_sellers(model, work, picks[number * n : (number + 1) * n], 0)
        bar(cart, model.groups, work, False)


@compiled
def _pick_together(model: Model, cart: Codes, work: Workspace, picks: Array) -> int:
    history, size = model.history, 0
    if len(cart) == 1 and len(holding(history, cart[0])) < FEWEST_TOGETHER:
        return 0
    voted = gather_votes(history, cart, work)
    candidates = shortlist(history, voted, model.groups, max(CANDIDATES, 2 * len(picks)), work)
    for at, item in enumerate(candidates):
        describe(history, len(cart), item, work, work.clues)
        work.scores[at] = log_chance(model.scorer, work.clues) + log_amount(history, item, work.clues)
    forget_votes(voted, work.votes)
    sort_best_first(candidates, work.scores)
    for item in candidates:
        source, count = _best_reason(model, cart, item)
        if count:
            _write(picks[size], TOGETHER, item, source, count, model.counts[source])
            if (size := size + 1) == len(picks):
                break
    return size


@compiled
def _best_reason(model: Model, cart: Codes, offer: int) -> tuple[int, int]:
    """Return the cart's item whose baskets most often have the offer, and how many do: 0 if too few."""
    best, best_count, best_share = 0, 0, 0.0
    for item in cart:
        baskets = model.counts[item] + DOUBT
        if min(model.counts[item], model.counts[offer]) > best_share * baskets:
            count = count_together(model.history, item, offer)
            if count >= _fewest(model, item) and count > best_share * baskets:
                best, best_count, best_share = item, count, count / baskets
    return best, best_count


@compiled
def _fewest(model: Model, item: int) -> int:
    """Return how many baskets an offer must share with the item."""
    has_category = len(model.fallback.categories) > 0 and model.fallback.categories[item] != NO_CATEGORY
    n_baskets = len(holding(model.history, item))
    if FEWEST_TOGETHER <= n_baskets <= SLOW_SELLER and not has_category:
        return 1
    return enough_of(n_baskets)


@compiled
def _pick_by_category(model: Model, cart: Codes, work: Workspace, picks: Array, size: int) -> int:
    """Go up the levels. At each, the cart's items take turns to give the next of their category's list."""
    lists = model.fallback
    for level in range(0, len(lists.categories), len(model.counts)):
        turn, has_more = 0, True
        while has_more and size < len(picks):
            has_more = False
            for item in cart:
                category = lists.categories[level + item]
                if category != NO_CATEGORY and lists.starts[category] + turn < lists.starts[category + 1]:
                    at, has_more = lists.starts[category] + turn, True
                    offer = lists.offers[at]
                    if size < len(picks) and _is_free(model, work, picks[:size], offer):
                        _write(
                            picks[size], CATEGORY, offer, category, lists.counts[at], lists.baskets[category]
                        )
                        size += 1
            turn += 1
    return size


@compiled
def _pick_best_sellers(model: Model, work: Workspace, picks: Array, size: int) -> None:
    others = picks[:size]
    for offer in model.fallback.best_sellers:
        if size == len(picks):
            break
        if _is_free(model, work, others, offer):
            _write(picks[size], BEST_SELLER, offer, 0, model.counts[offer], model.n_baskets)
            size += 1


@compiled
def _is_free(model: Model, work: Workspace, picks: Array, offer: int) -> bool:
    is_free = not work.is_barred[model.groups[offer]]
    for at in range(len(picks)):
        is_free &= picks[at].offer != offer
    return is_free


@compiled
def _write(pick: np.record, basis: int, offer: int, source: int, count: int, baskets: int) -> None:
    pick.basis, pick.offer, pick.source, pick.count, pick.baskets = basis, offer, source, count, baskets
