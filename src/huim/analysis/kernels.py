"""Loops over an index from items to baskets.

A "holder" is a basket that has every item of an itemset. A "posting" is one item in one basket.
A bitmap has a bit for each basket, and is a whole number of vectors long.
"""

from typing import NamedTuple

from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import LANES, both, count_bits, either, load, lowest_bit, store
from huim.search.data import Baskets
from huim.support.arrays import Array, Codes, Ints

ABSENT = -1


class Postings(NamedTuple):
    """Item `i` has the postings `starts[i]:starts[i + 1]`, in basket order.

    A common item also has a bitmap of its baskets, which finds a posting without a search.
    """

    starts: Ints
    baskets: Codes
    utilities: Ints
    totals: Ints
    """Each item's utility in all its baskets."""
    bitmaps: Ints
    """Where each item's bitmap begins in `words`, or `ABSENT`."""
    words: Ints
    firsts: Ints
    """For each word that has a bit set, the posting of its lowest one."""


class Sets(NamedTuple):
    """Itemset `i` is `items[starts[i]:starts[i + 1]]`. A kernel works on the rows `first:stop`."""

    starts: Ints
    items: Codes
    first: int
    stop: int


class Tally(NamedTuple):
    """Each itemset's number of holders, and its utility in them."""

    counts: Ints
    utilities: Ints


class Details(NamedTuple):
    """More about each itemset, which takes longer to find."""

    top_basket: Ints
    """The first of the holders in which it earns the most, or `ABSENT`."""
    largest: Ints
    """Its utility there."""
    second: Ints
    """Its greatest utility in another holder, or 0 if it has no gain in any."""
    with_any: Ints
    """The number of baskets with at least one of the items."""
    parts: Ints
    """Each item's utility in the holders, laid out as the itemsets' items are."""


class HolderSpace(NamedTuple):
    holders: Codes
    amounts: Ints
    """The itemset's utility in each holder."""
    seen: Ints
    """A bitmap of baskets, all zero between uses."""


@kernel
def fill_postings(data: Baskets, postings: Postings, ends: Ints) -> None:
    """Fill the room that `postings.starts` leaves for each item. `ends` begins as a copy of it."""
    for basket in range(len(data.starts) - 1):
        for entry in range(data.starts[basket], data.starts[basket + 1]):
            item = data.items[entry]
            posting = ends[item]
            if posting == postings.starts[item + 1]:
                continue
            ends[item] += 1
            postings.baskets[posting] = basket
            postings.utilities[posting] = data.utilities[entry]
            postings.totals[item] += data.utilities[entry]
            if postings.bitmaps[item] != ABSENT:
                word = postings.bitmaps[item] + (basket >> 6)
                postings.firsts[word] = posting - count_bits(postings.words[word])
                postings.words[word] |= 1 << (basket & 63)


@kernel
def fill_tally(postings: Postings, sets: Sets, scratch: HolderSpace, tally: Tally) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        count, utility = _frequency(postings, itemset[0]), postings.totals[itemset[0]]
        if len(itemset) > 1:
            count, utility = _find_holders(postings, itemset, scratch), 0
            for item in itemset:
                utility += _add_utilities(postings, item, scratch.holders[:count], scratch.amounts)
        tally.counts[row], tally.utilities[row] = count, utility


@kernel
def fill_details(postings: Postings, sets: Sets, scratch: HolderSpace, details: Details) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        holders = scratch.holders[: _find_holders(postings, itemset, scratch)]
        for place in range(sets.starts[row], sets.starts[row + 1]):
            details.parts[place] = _add_utilities(postings, sets.items[place], holders, scratch.amounts)
        details.top_basket[row], details.largest[row], details.second[row] = _best(holders, scratch.amounts)
        details.with_any[row] = _count_with_any(postings, itemset, scratch.seen)


@kernel
def fill_holders(postings: Postings, itemset: Codes, scratch: HolderSpace) -> int:
    """Put the holders and their amounts in `scratch`, and return their number."""
    count = _find_holders(postings, itemset, scratch)
    for item in itemset:
        _add_utilities(postings, item, scratch.holders[:count], scratch.amounts)
    return count


@kernel
def copy_unmoved(starts: Ints, items: Array, rows: Ints, moved: Ints, copy: Array) -> None:
    """Copy the itemsets in `rows`, but for the places in `moved`: the same number for each, ascending."""
    size, skipped = 0, 0
    for number, row in enumerate(rows):
        last = (number + 1) * (len(moved) // len(rows))
        for place in range(starts[row], starts[row + 1]):
            if skipped < last and moved[skipped] == place:
                skipped += 1
            else:
                copy[size] = items[place]
                size += 1


@compiled
def _find_holders(postings: Postings, itemset: Codes, scratch: HolderSpace) -> int:
    """Put the holders in `scratch`, with amounts of zero, and return their number."""
    rarest, all_have_bitmaps = itemset[0], True
    for item in itemset:
        rarest = item if _frequency(postings, item) < _frequency(postings, rarest) else rarest
        all_have_bitmaps &= postings.bitmaps[item] != ABSENT
    if all_have_bitmaps and _frequency(postings, rarest) > len(scratch.seen):
        count = _intersect_bitmaps(postings, itemset, scratch)
    else:
        count = _frequency(postings, rarest)
        for place, basket in enumerate(_baskets_of(postings, rarest)):
            scratch.holders[place] = basket
        for item in itemset:
            if item != rarest:
                count = _keep_holders_of(postings, item, scratch.holders[:count])
    for place in range(count):
        scratch.amounts[place] = 0
    return count


@inlined
def _intersect_bitmaps(postings: Postings, itemset: Codes, scratch: HolderSpace) -> int:
    seen, count = scratch.seen, 0
    _mark_bitmap(postings, itemset[0], seen)
    for item in itemset[1:]:
        for word in range(0, len(seen), LANES):
            store(seen, word, both(load(seen, word), load(postings.words, postings.bitmaps[item] + word)))
    for word in range(len(seen)):
        bits, seen[word] = seen[word], 0
        while bits:
            scratch.holders[count] = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


@inlined
def _keep_holders_of(postings: Postings, item: int, baskets: Codes) -> int:
    """Move the baskets that have this item to the front, and return their number."""
    count = 0
    for basket in baskets:
        baskets[count] = basket
        count += _has(postings, item, basket)
    return count


@compiled
def _add_utilities(postings: Postings, item: int, holders: Codes, amounts: Ints) -> int:
    """Add the item's utility in each holder to its amount, and return the sum of those utilities."""
    total, bitmap = 0, postings.bitmaps[item]
    for place in range(len(holders)):
        basket = holders[place]
        if bitmap == ABSENT:
            posting = _search(postings, item, basket)
        else:
            word = bitmap + (basket >> 6)
            posting = postings.firsts[word] + count_bits(postings.words[word] & ((1 << (basket & 63)) - 1))
        amounts[place] += postings.utilities[posting]
        total += postings.utilities[posting]
    return total


@inlined
def _frequency(postings: Postings, item: int) -> int:
    count: int = postings.starts[item + 1] - postings.starts[item]
    return count


@inlined
def _has(postings: Postings, item: int, basket: int) -> bool:
    if postings.bitmaps[item] == ABSENT:
        return bool(postings.baskets[_search(postings, item, basket)] == basket)
    return bool(postings.words[postings.bitmaps[item] + (basket >> 6)] >> (basket & 63) & 1)


@inlined
def _search(postings: Postings, item: int, basket: int) -> int:
    """Return the item's posting for this basket if it has one, or else another of its postings."""
    posting: int = postings.starts[item]
    size = _frequency(postings, item)
    while size > 1:
        half = size >> 1
        posting += half if postings.baskets[posting + half] <= basket else 0
        size -= half
    return posting


@inlined
def _best(holders: Codes, amounts: Ints) -> tuple[int, int, int]:
    """Return `top_basket`, `largest` and `second`, as `Details` defines them."""
    if len(holders) == 0:
        return ABSENT, 0, 0
    basket, largest, second = holders[0], amounts[0], 0
    for place in range(1, len(holders)):
        second = max(second, min(largest, amounts[place]))
        if amounts[place] > largest:
            basket, largest = holders[place], amounts[place]
    return basket, largest, second


@compiled
def _count_with_any(postings: Postings, itemset: Codes, seen: Ints) -> int:
    any_has_bitmap = False
    for item in itemset:
        if postings.bitmaps[item] != ABSENT:
            any_has_bitmap = True
            _mark_bitmap(postings, item, seen)
        else:
            for basket in _baskets_of(postings, item):
                seen[basket >> 6] |= 1 << (basket & 63)
    count = 0
    if any_has_bitmap:
        for word in range(len(seen)):
            count += _take_bits(seen, word)
    else:
        for item in itemset:
            for basket in _baskets_of(postings, item):
                count += _take_bits(seen, basket >> 6)
    return count


@inlined
def _mark_bitmap(postings: Postings, item: int, seen: Ints) -> None:
    bitmap = postings.words[postings.bitmaps[item] :]
    for word in range(0, len(seen), LANES):
        store(seen, word, either(load(seen, word), load(bitmap, word)))


@inlined
def _baskets_of(postings: Postings, item: int) -> Codes:
    return postings.baskets[postings.starts[item] : postings.starts[item + 1]]


@inlined
def _take_bits(bitmap: Ints, word: int) -> int:
    """Clear a word, and return how many bits it had set."""
    count: int = count_bits(bitmap[word])
    bitmap[word] = 0
    return count
