"""Loops over an index from items to baskets.

A "holder" is a basket that has every item of an itemset. A "posting" is one item in one basket.
A bitmap has a bit for each basket and at least one to spare, and is a whole number of vectors long.

Here baskets are numbered band by band (see `bands`), so that each band is one stretch of a bitmap.
"""

from typing import NamedTuple

from huim.analysis.bands import Bands, Floats
from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import LANES, both, count_bits, either, load, lowest_bit, store
from huim.search.data import Baskets
from huim.support.arrays import Codes, Ints

ABSENT = -1
ORDER_CAP = 2
"""In a gain, an itemset's best order counts at most this many times as much as its next best."""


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
    columns: Ints
    """Where a very common item's utility in every basket begins in `by_basket`, or `ABSENT`."""
    by_basket: Ints
    bands: Bands
    by_band: Codes
    """Each item's number of baskets in each band, item after item."""
    originals: Codes
    """The number that each basket has in the data."""
    customers: Codes
    """Each basket's customer, or `ABSENT` if it is not known. Empty if none is known."""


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

    counts: Ints
    top_basket: Ints
    """The first of the holders in which it earns the most, by its number in the data, or `ABSENT`."""
    largest: Ints
    """Its utility there."""
    customers: Ints
    """How many known customers its holders have."""
    squares: Ints
    """The sum of the squares of each customer's number of holders. One without a customer counts 1."""
    most_visits: Ints
    """The greatest number of holders that one known customer has."""
    most_spent: Ints
    """The most that it earns from one known customer."""
    with_any: Ints
    """The number of baskets with at least one of the items."""
    parts: Ints
    """Each item's utility in the holders, laid out as the itemsets' items are."""
    add_ons: Floats
    """The sum of the parts without the largest, once the best order is cut down to `ORDER_CAP`."""


class HolderSpace(NamedTuple):
    holders: Codes
    amounts: Ints
    """The itemset's utility in each holder."""
    seen: Ints
    """A bitmap of baskets, all zero between uses."""
    visits: Ints
    spent: Ints
    """Each customer's number of holders, and the utility in them. All zero between uses."""


@kernel
def fill_postings(data: Baskets, postings: Postings, ends: Ints) -> None:
    """Fill the room that `postings.starts` leaves for each item. `ends` begins as a copy of it."""
    n_bands = len(postings.bands.counts)
    for basket, original in enumerate(postings.originals):
        band = postings.bands.of_baskets[original]
        for entry in range(data.starts[original], data.starts[original + 1]):
            item = data.items[entry]
            posting = ends[item]
            if posting == postings.starts[item + 1]:
                continue
            ends[item] += 1
            postings.baskets[posting] = basket
            postings.utilities[posting] = data.utilities[entry]
            postings.totals[item] += data.utilities[entry]
            postings.by_band[item * n_bands + band] += 1
            if postings.columns[item] != ABSENT:
                postings.by_basket[postings.columns[item] + basket] = data.utilities[entry]
            if postings.bitmaps[item] != ABSENT:
                word = postings.bitmaps[item] + (basket >> 6)
                postings.firsts[word] = posting - count_bits(postings.words[word])
                postings.words[word] |= 1 << (basket & 63)


@kernel
def fill_tally(postings: Postings, sets: Sets, scratch: HolderSpace, tally: Tally) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        count, utility = _frequency(postings, itemset[0]), postings.totals[itemset[0]]
        if len(itemset) > 1 and _are_common(postings, itemset, len(scratch.seen)):
            count, utility = _tally_by_bitmaps(postings, itemset, scratch.seen)
        elif len(itemset) > 1:
            count, utility = find_holders(postings, itemset, scratch), 0
            for item in itemset:
                utility += add_utilities(postings, item, scratch.holders[:count], scratch.amounts)
        tally.counts[row], tally.utilities[row] = count, utility


@kernel
def fill_details(postings: Postings, sets: Sets, scratch: HolderSpace, details: Details) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        parts = details.parts[sets.starts[row] : sets.starts[row + 1]]
        holders = scratch.holders[: find_holders(postings, itemset, scratch)]
        for place, item in enumerate(itemset):
            parts[place] = add_utilities(postings, item, holders, scratch.amounts)
        top, largest, second = _best(postings, holders, scratch.amounts)
        details.counts[row], details.largest[row] = len(holders), largest
        details.top_basket[row] = ABSENT if top == ABSENT else postings.originals[top]
        details.add_ons[row] = _add_ons(postings, itemset, parts, top, largest, second)
        customers, squares, most_visits, most_spent = count_customers(postings, holders, scratch)
        details.customers[row], details.squares[row] = customers, squares
        details.most_visits[row], details.most_spent[row] = most_visits, most_spent
        details.with_any[row] = _count_with_any(postings, itemset, scratch.seen)


@kernel
def fill_holders(postings: Postings, itemset: Codes, scratch: HolderSpace) -> int:
    """Put the holders and their amounts in `scratch`, and return their number."""
    count = find_holders(postings, itemset, scratch)
    for item in itemset:
        add_utilities(postings, item, scratch.holders[:count], scratch.amounts)
    return count


@compiled
def count_customers(postings: Postings, holders: Codes, scratch: HolderSpace) -> tuple[int, int, int, int]:
    """Return `customers`, `squares`, `most_visits` and `most_spent`, as `Details` defines them."""
    if len(postings.customers) == 0:
        return 0, len(holders), 0, 0
    for place, basket in enumerate(holders):
        if postings.customers[basket] != ABSENT:
            scratch.visits[postings.customers[basket]] += 1
            scratch.spent[postings.customers[basket]] += scratch.amounts[place]
    customers = squares = most_visits = most_spent = 0
    for basket in holders:
        customer, visits = postings.customers[basket], 1
        if customer != ABSENT:
            visits = scratch.visits[customer]
            most_visits, most_spent = max(most_visits, visits), max(most_spent, scratch.spent[customer])
            customers += visits > 0
            scratch.visits[customer] = scratch.spent[customer] = 0
        squares += visits * visits
    return customers, squares, most_visits, most_spent


@inlined
def _add_ons(postings: Postings, itemset: Codes, parts: Ints, top: int, largest: int, second: int) -> float:
    cut = 1 - ORDER_CAP * (second / largest) if largest > 0 else 0.0
    whole = greatest = 0.0
    for place, item in enumerate(itemset):
        part = float(parts[place])
        if cut > 0:
            part -= cut * postings.utilities[_search(postings, item, top)]
        whole += part
        greatest = max(greatest, part) if place else part
    return whole - greatest


@compiled
def find_holders(postings: Postings, itemset: Codes, scratch: HolderSpace) -> int:
    """Put the holders in `scratch`, with amounts of zero, and return their number."""
    if _are_common(postings, itemset, len(scratch.seen)):
        _intersect_bitmaps(postings, itemset, scratch.seen)
        count = _list_bits(scratch.seen, scratch.holders)
    else:
        rarest = itemset[0]
        for item in itemset:
            rarest = item if _frequency(postings, item) < _frequency(postings, rarest) else rarest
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
def _are_common(postings: Postings, itemset: Codes, words: int) -> bool:
    """Tell whether the items' bitmaps are quicker to go through than their postings."""
    are_common = True
    for item in itemset:
        are_common &= postings.bitmaps[item] != ABSENT and _frequency(postings, item) > words
    return are_common


@inlined
def _intersect_bitmaps(postings: Postings, itemset: Codes, seen: Ints) -> None:
    mark_baskets(postings, itemset[0], seen)
    for item in itemset[1:]:
        for word in range(0, len(seen), LANES):
            store(seen, word, both(load(seen, word), load(postings.words, postings.bitmaps[item] + word)))


@inlined
def _list_bits(bitmap: Ints, baskets: Codes) -> int:
    """Clear a bitmap, list the baskets that it had, and return their number."""
    count = 0
    for word in range(len(bitmap)):
        bits, bitmap[word] = bitmap[word], 0
        while bits:
            baskets[count] = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


@inlined
def _tally_by_bitmaps(postings: Postings, itemset: Codes, seen: Ints) -> tuple[int, int]:
    """Where most of an item's baskets are holders, the others are summed and taken from its total."""
    _intersect_bitmaps(postings, itemset, seen)
    count = utility = 0
    for bits in seen:
        count += count_bits(bits)
    for item in itemset:
        if 2 * count > _frequency(postings, item):
            utility += postings.totals[item] - _utility_in(postings, item, seen, -1)
        else:
            utility += _utility_in(postings, item, seen, 0)
    for word in range(len(seen)):
        seen[word] = 0
    return count, utility


@compiled
def _utility_in(postings: Postings, item: int, bitmap: Ints, flip: int) -> int:
    """Sum a common item's utilities in the baskets of a bitmap or, if `flip` is -1, in all others."""
    total = 0
    for word in range(len(bitmap)):
        own = postings.words[postings.bitmaps[item] + word]
        bits = own & (bitmap[word] ^ flip)
        while bits:
            before = count_bits(own & ((bits & -bits) - 1))
            total += postings.utilities[postings.firsts[postings.bitmaps[item] + word] + before]
            bits &= bits - 1
    return total


@inlined
def _keep_holders_of(postings: Postings, item: int, baskets: Codes) -> int:
    """Move the baskets that have this item to the front, and return their number."""
    count = 0
    for basket in baskets:
        baskets[count] = basket
        count += _has(postings, item, basket)
    return count


@compiled
def add_utilities(postings: Postings, item: int, holders: Codes, amounts: Ints) -> int:
    """Add the item's utility in each holder to its amount, and return the sum of those utilities."""
    total, bitmap = 0, postings.bitmaps[item]
    if postings.columns[item] != ABSENT:
        column = postings.by_basket[postings.columns[item] :]
        for place, holder in enumerate(holders):
            utility = column[holder]
            amounts[place] += utility
            total += utility
        return total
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
def _best(postings: Postings, holders: Codes, amounts: Ints) -> tuple[int, int, int]:
    """Return the holder with the greatest amount, that amount, and the next greatest if it is a gain."""
    if len(holders) == 0:
        return ABSENT, 0, 0
    top, largest, second = holders[0], amounts[0], 0
    for place in range(1, len(holders)):
        basket, amount = holders[place], amounts[place]
        second = max(second, min(largest, amount))
        if amount > largest or (amount == largest and postings.originals[basket] < postings.originals[top]):
            top, largest = basket, amount
    return top, largest, second


@compiled
def _count_with_any(postings: Postings, itemset: Codes, seen: Ints) -> int:
    any_has_bitmap = False
    for item in itemset:
        any_has_bitmap |= postings.bitmaps[item] != ABSENT
        mark_baskets(postings, item, seen)
    count = 0
    if any_has_bitmap:
        for word in range(len(seen)):
            count += _take_bits(seen, word)
    else:
        for item in itemset:
            for basket in _baskets_of(postings, item):
                count += _take_bits(seen, basket >> 6)
    return count


@compiled
def mark_baskets(postings: Postings, item: int, bitmap: Ints) -> None:
    """Set the bits of the item's baskets."""
    if postings.bitmaps[item] == ABSENT:
        for basket in _baskets_of(postings, item):
            bitmap[basket >> 6] |= 1 << (basket & 63)
    else:
        own = postings.words[postings.bitmaps[item] :]
        for word in range(0, len(bitmap), LANES):
            store(bitmap, word, either(load(bitmap, word), load(own, word)))


@inlined
def band_counts(postings: Postings, item: int) -> Codes:
    n_bands = len(postings.bands.counts)
    return postings.by_band[item * n_bands : (item + 1) * n_bands]


@inlined
def _baskets_of(postings: Postings, item: int) -> Codes:
    return postings.baskets[postings.starts[item] : postings.starts[item + 1]]


@inlined
def _take_bits(bitmap: Ints, word: int) -> int:
    """Clear a word, and return how many bits it had set."""
    count: int = count_bits(bitmap[word])
    bitmap[word] = 0
    return count
