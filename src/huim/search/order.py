"""Putting itemsets in result order: by utility or average descending, then length, then items.

The batches are dealt into buckets of neighbouring utilities, each small enough for the processor's cache, and
are let go as they are dealt. Each bucket is then sorted where it lies, so there is never a second copy of it
all.
"""

from itertools import pairwise

import numpy as np

from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import bit_length, copy
from huim.search.data import Found, code_type
from huim.support.arrays import Array, Ints, starts_of
from huim.support.threads import each

BUCKET = 2**15
BIN_BITS = 10  # utilities share a bin if they agree in this many leading bits
BINS = (64 - BIN_BITS) << BIN_BITS


def in_order(batches: list[Found], n_items: int, threads: int = 1, average: bool = False) -> Found:
    """Return all the batches' itemsets in result order. The list is emptied."""
    found = _by_utility(batches, n_items, threads)
    if not average:
        return found
    whole, fraction = averages(found.utilities, np.diff(found.starts))
    # Those of one average and length have one utility, so they are in order of their items already.
    return found.take(np.lexsort((np.diff(found.starts), -fraction, -whole)))


def averages(utilities: Ints, lengths: Ints) -> tuple[Ints, Array]:
    """Return each average's whole part and the rest. They compare exactly, as no length comes near 2**26."""
    whole, remainder = np.divmod(utilities, lengths)
    return whole, remainder / lengths


def _by_utility(batches: list[Found], n_items: int, threads: int) -> Found:
    batches[:] = [batch for batch in batches if batch.size]
    size, entries = sum(batch.size for batch in batches), sum(len(batch.items) for batch in batches)
    found = _new_found(size, entries, code_type(n_items))
    if size == 0:
        return found
    threads = min(threads, size // BUCKET + 1)
    least = min(int(batch.utilities.min()) for batch in batches)
    shares = [batches[thread::threads] for thread in range(threads)]
    batches.clear()
    buckets, places, ends = _plan(each(lambda share: _histogram(share, least), shares, threads))
    each(lambda thread: _deal(shares[thread], least, buckets, places[thread], found), range(threads), threads)
    found.starts[size] = entries
    each(lambda span: _sort_bucket(found, *span, n_items), pairwise(ends), threads)
    return found


def narrowed(batch: Found) -> Found:
    """Return the batch in less memory, to wait for `in_order`."""
    return batch._replace(starts=batch.starts.astype(np.int32)) if len(batch.items) < 2**31 else batch


def _new_found(size: int, entries: int, code: np.dtype[np.unsignedinteger]) -> Found:
    starts = np.zeros(size + 1, np.int64)
    return Found(starts, np.empty(entries, code), np.empty(size, np.int64), np.empty(size, np.int32))


def _histogram(batches: list[Found], least: int) -> Ints:
    """Return each bin's number of itemsets and of items."""
    bins = np.zeros(2 * BINS, np.int64)
    for batch in batches:
        _count_bins(batch, least, bins)
    return bins.reshape(BINS, 2)


def _plan(histograms: list[Ints]) -> tuple[Ints, Ints, list[int]]:
    """Return each bin's bucket, where each thread starts to write in each bucket, and the buckets' edges."""
    used = np.flatnonzero(sum(histogram[:, 0] for histogram in histograms))
    sizes = np.stack(
        [histogram[used] for histogram in histograms], axis=1
    )  # by bin, thread, itemsets or items
    is_first = np.diff(starts_of(sizes[:, :, 0].sum(axis=1))[:-1] // BUCKET, prepend=-1) > 0
    buckets = np.empty(BINS, np.int64)
    buckets[used] = np.cumsum(is_first) - 1
    sizes = np.add.reduceat(sizes, np.flatnonzero(is_first))
    ends = np.cumsum(sizes.reshape(-1, 2), axis=0).reshape(sizes.shape)
    places = (ends - sizes).transpose(1, 0, 2).reshape(len(histograms), -1).copy()
    return buckets, places, [0, *ends[:, -1, 0].tolist()]


def _deal(batches: list[Found], least: int, buckets: Ints, places: Ints, found: Found) -> None:
    while batches:  # the last first, which lets the allocator give their memory back
        _deal_batch(batches.pop(), least, buckets, places, found)


def _sort_bucket(found: Found, begin: int, end: int, n_items: int) -> None:
    first, last = found.starts[begin], found.starts[end]
    bucket = Found(
        found.starts[begin : end + 1] - first,
        found.items[first:last].copy(),
        found.utilities[begin:end].copy(),
        found.counts[begin:end].copy(),
    )
    keys, row_bits = np.empty(bucket.size, np.int64), (bucket.size - 1).bit_length()
    _fill_keys(bucket, n_items.bit_length(), row_bits, keys)
    keys.sort()
    _write_in_order(bucket, keys, np.empty_like(keys), row_bits, found, begin)


@inlined
def _bin(utility: int, least: int) -> int:
    shift = max(0, bit_length(utility - least) - BIN_BITS - 1)
    return int(BINS - 1 - ((shift << BIN_BITS) + ((utility - least) >> shift)))


@kernel
def _count_bins(batch: Found, least: int, bins: Ints) -> None:
    for row, utility in enumerate(batch.utilities):
        place = 2 * _bin(utility, least)
        bins[place] += 1
        bins[place + 1] += batch.starts[row + 1] - batch.starts[row]


@inlined
def _copy_itemset(source: Found, row: int, target: Found, place: int, start: int) -> int:
    """Copy an itemset, and return where its items end."""
    items = source.items[source.starts[row] : source.starts[row + 1]]
    target.starts[place] = start
    target.utilities[place], target.counts[place] = source.utilities[row], source.counts[row]
    copy(target.items[start:], items)
    return start + len(items)


@kernel
def _deal_batch(batch: Found, least: int, buckets: Ints, places: Ints, found: Found) -> None:
    for row, utility in enumerate(batch.utilities):
        place = 2 * buckets[_bin(utility, least)]
        places[place + 1] = _copy_itemset(batch, row, found, places[place], places[place + 1])
        places[place] += 1


@kernel
def _fill_keys(found: Found, item_bits: int, row_bits: int, keys: Ints) -> None:
    """Make each key: as many leading bits of the utility, length and items as fit, then the row."""
    least, most, longest = found.utilities[0], found.utilities[0], 0
    for row, utility in enumerate(found.utilities):
        least, most = min(least, utility), max(most, utility)
        longest = max(longest, found.starts[row + 1] - found.starts[row])
    utility_bits, length_bits = bit_length(most - least), bit_length(longest)
    for row, utility in enumerate(found.utilities):
        items = found.items[found.starts[row] : found.starts[row + 1]]
        key, free = _append(0, 63 - row_bits, most - utility, utility_bits)
        key, free = _append(key, free, len(items), length_bits)
        for item in items[: min(len(items), (free + item_bits - 1) // item_bits)]:
            key, free = _append(key, free, int(item), item_bits)
        keys[row] = key << free << row_bits | row


@inlined
def _append(key: int, free: int, value: int, bits: int) -> tuple[int, int]:
    taken = min(bits, free)
    return key << taken | value >> (bits - taken), free - taken


@kernel
def _write_in_order(bucket: Found, keys: Ints, spare: Ints, row_bits: int, found: Found, place: int) -> None:
    """Write the bucket's itemsets from `place` on. Where keys tie, the itemsets are compared in full."""
    start, begin = found.starts[place], 0
    while begin < len(keys):
        lead, end = keys[begin] >> row_bits, begin
        while end < len(keys) and keys[end] >> row_bits == lead:
            keys[end] &= (1 << row_bits) - 1
            end += 1
        rows = keys[begin:end] if end - begin == 1 else _merge_sort(bucket, keys[begin:end], spare[begin:end])
        for i, row in enumerate(rows):
            start = _copy_itemset(bucket, row, found, place + begin + i, start)
        begin = end


@compiled
def _merge_sort(found: Found, rows: Ints, spare: Ints) -> Ints:
    run = 1
    while run < len(rows):
        for begin in range(0, len(rows), 2 * run):
            left, middle, end = begin, min(begin + run, len(rows)), min(begin + 2 * run, len(rows))
            right = middle
            for place in range(begin, end):
                from_left = right == end or (left < middle and _precedes(found, rows[left], rows[right]))
                spare[place] = rows[left if from_left else right]
                left += from_left
                right += 1 - from_left
        rows, spare, run = spare, rows, 2 * run
    return rows


@inlined
def _precedes(found: Found, first: int, second: int) -> bool:
    if found.utilities[first] != found.utilities[second]:
        return bool(found.utilities[first] > found.utilities[second])
    left = found.items[found.starts[first] : found.starts[first + 1]]
    right = found.items[found.starts[second] : found.starts[second + 1]]
    if len(left) != len(right):
        return len(left) < len(right)
    for i, item in enumerate(left):
        if item != right[i]:
            return bool(item < right[i])
    return True
