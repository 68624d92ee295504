"""Loops over an index from items to baskets.

A "holder" is a basket that has every item of an itemset. A "posting" is one item in one basket.
"""

from typing import NamedTuple

from huim.arrays import Codes, Ints
from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import count_bits
from huim.search.data import Baskets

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


class Scratch(NamedTuple):
    holders: Codes
    amounts: Ints
    """The itemset's utility in each holder."""
    seen: Ints
    """A bitmap of baskets, all zero between uses."""


@kernel
def count_baskets(items: Codes, counts: Ints) -> None:
    for item in items:
        counts[item] += 1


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
def fill_tally(postings: Postings, sets: Sets, scratch: Scratch, tally: Tally) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        count, utility = _frequency(postings, itemset[0]), postings.totals[itemset[0]]
        if len(itemset) > 1:
            count, utility = _find_holders(postings, itemset, scratch), 0
            for amount in scratch.amounts[:count]:
                utility += amount
        tally.counts[row], tally.utilities[row] = count, utility


@kernel
def fill_details(postings: Postings, sets: Sets, scratch: Scratch, details: Details) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        holders = scratch.holders[: _find_holders(postings, itemset, scratch)]
        details.top_basket[row], details.largest[row], details.second[row] = _best(holders, scratch.amounts)
        details.with_any[row] = _count_with_any(postings, itemset, scratch.seen)
        for place in range(sets.starts[row], sets.starts[row + 1]):
            details.parts[place] = _utility_in(postings, sets.items[place], holders)


@compiled
def _find_holders(postings: Postings, itemset: Codes, scratch: Scratch) -> int:
    """Put the holders and their amounts in `scratch`, and return their number."""
    rarest = itemset[0]
    for item in itemset:
        if _frequency(postings, item) < _frequency(postings, rarest):
            rarest = item
    count, first = _frequency(postings, rarest), postings.starts[rarest]
    for place in range(count):
        scratch.holders[place] = postings.baskets[first + place]
        scratch.amounts[place] = postings.utilities[first + place]
    for item in itemset:
        if item != rarest:
            count = _keep_holders_of(postings, item, scratch.holders[:count], scratch.amounts)
    return count


@inlined
def _keep_holders_of(postings: Postings, item: int, holders: Codes, amounts: Ints) -> int:
    """Move the baskets that have this item to the front, add its utility, and return their number."""
    kept = 0
    for place in range(len(holders)):
        posting = _posting(postings, item, holders[place])
        if posting != ABSENT:
            holders[kept] = holders[place]
            amounts[kept] = amounts[place] + postings.utilities[posting]
            kept += 1
    return kept


@inlined
def _utility_in(postings: Postings, item: int, holders: Codes) -> int:
    total = 0
    for basket in holders:
        total += postings.utilities[_posting(postings, item, basket)]
    return total


@inlined
def _frequency(postings: Postings, item: int) -> int:
    count: int = postings.starts[item + 1] - postings.starts[item]
    return count


@inlined
def _posting(postings: Postings, item: int, basket: int) -> int:
    """Return the item's posting for this basket, or `ABSENT`."""
    if postings.bitmaps[item] != ABSENT:
        word, bit = postings.bitmaps[item] + (basket >> 6), 1 << (basket & 63)
        posting: int = postings.firsts[word] + count_bits(postings.words[word] & (bit - 1))
        return posting if postings.words[word] & bit else ABSENT
    posting, size = postings.starts[item], _frequency(postings, item)
    while size > 1:
        half = size >> 1
        posting += half if postings.baskets[posting + half] <= basket else 0
        size -= half
    return posting if postings.baskets[posting] == basket else ABSENT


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
    any_bitmap = False
    for item in itemset:
        if postings.bitmaps[item] != ABSENT:
            any_bitmap = True
            bitmap = postings.words[postings.bitmaps[item] :]
            for word in range(len(seen)):
                seen[word] |= bitmap[word]
        else:
            for basket in _baskets_of(postings, item):
                seen[basket >> 6] |= 1 << (basket & 63)
    count = 0
    if any_bitmap:
        for word in range(len(seen)):
            count += _take_bits(seen, word)
    else:
        for item in itemset:
            for basket in _baskets_of(postings, item):
                count += _take_bits(seen, basket >> 6)
    return count


@inlined
def _baskets_of(postings: Postings, item: int) -> Codes:
    return postings.baskets[postings.starts[item] : postings.starts[item + 1]]


@inlined
def _take_bits(bitmap: Ints, word: int) -> int:
    """Clear a word, and return how many bits it had set."""
    count: int = count_bits(bitmap[word])
    bitmap[word] = 0
    return count
