"""The expected count of an itemset: the greatest that any split of it into two sides gives.

A subset of an itemset is a number, whose bits pick the items. `kernels` explains postings and bitmaps.
"""

from typing import NamedTuple

import numpy as np

from huim.analysis.bands import Bands, Floats, expected_of_split
from huim.analysis.kernels import Postings, Sets, band_counts, mark_baskets
from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import LANES, both, copy, count_bits, load, splat, store
from huim.support.arrays import Codes, Ints

ALL_SPLITS = 6
"""An itemset with more items has too many splits, and gets only those that take off one item."""


class SubsetSpace(NamedTuple):
    """Room for a bitmap, and for counts by band, for each subset."""

    words: int
    bitmaps: Ints
    counts: Codes


def subset_space(longest: int, words: int, n_bands: int) -> SubsetSpace:
    subsets = 2 ** min(longest, ALL_SPLITS)
    return SubsetSpace(words, np.empty(subsets * words, np.int64), np.empty(subsets * n_bands, np.int32))


@kernel
def fill_expected(postings: Postings, sets: Sets, space: SubsetSpace, expected: Floats) -> None:
    for row in range(sets.first, sets.stop):
        itemset = sets.items[sets.starts[row] : sets.starts[row + 1]]
        if len(itemset) == 1:
            expected[row] = np.nan
        elif len(itemset) <= ALL_SPLITS:
            expected[row] = _of_all_splits(postings, itemset, space)
        else:
            expected[row] = _of_each_item_and_the_rest(postings, itemset, space)


@inlined
def _of_all_splits(postings: Postings, itemset: Codes, space: SubsetSpace) -> float:
    whole, n_bands = (1 << len(itemset)) - 1, len(postings.bands.counts)
    for place, item in enumerate(itemset):
        alone = 1 << place
        copy(_counts(space, alone, n_bands), band_counts(postings, item))
        if len(itemset) > 2:
            own = _draw(postings, item, _bitmap(space, alone))
            for subset in range(alone + 1, min(2 * alone, whole)):
                bitmap, before = _bitmap(space, subset), _bitmap(space, subset - alone)
                for word in range(0, space.words, LANES):
                    store(bitmap, word, both(load(before, word), load(own, word)))
                _count_by_band(postings.bands, bitmap, _counts(space, subset, n_bands))
    greatest = 0.0
    for subset in range(1, whole // 2 + 1):
        left, right = _counts(space, subset, n_bands), _counts(space, whole - subset, n_bands)
        size = count_bits(subset)
        greatest = max(greatest, expected_of_split(postings.bands, left, size, right, len(itemset) - size))
    return greatest


@inlined
def _of_each_item_and_the_rest(postings: Postings, itemset: Codes, space: SubsetSpace) -> float:
    """The rest is in the baskets that have all items, and in those that lack this one and no other."""
    have_all, lack_one, own = _bitmap(space, 0), _bitmap(space, 1), _bitmap(space, 2)
    for word in range(space.words):
        have_all[word], lack_one[word] = -1, 0
    for item in itemset:
        _draw(postings, item, own)
        for word in range(space.words):
            lack_one[word] = (lack_one[word] & own[word]) | (have_all[word] & ~own[word])
            have_all[word] &= own[word]
    greatest, rest = 0.0, _counts(space, 0, len(postings.bands.counts))
    for item in itemset:
        _draw(postings, item, own)
        for word in range(space.words):
            own[word] = have_all[word] | (lack_one[word] & ~own[word])
        _count_by_band(postings.bands, own, rest)
        alone = band_counts(postings, item)
        greatest = max(greatest, expected_of_split(postings.bands, alone, 1, rest, len(itemset) - 1))
    return greatest


@compiled
def _draw(postings: Postings, item: int, bitmap: Ints) -> Ints:
    """Make this the bitmap of the item's baskets."""
    for word in range(0, len(bitmap), LANES):
        store(bitmap, word, splat(0))
    mark_baskets(postings, item, bitmap)
    return bitmap


@compiled
def _count_by_band(bands: Bands, bitmap: Ints, counts: Codes) -> None:
    word = in_whole_words = counted = 0
    for band, end in enumerate(bands.starts[1:]):
        while word < end >> 6:
            in_whole_words += count_bits(bitmap[word])
            word += 1
        so_far = in_whole_words + count_bits(bitmap[word] & ((1 << (end & 63)) - 1))
        counts[band], counted = so_far - counted, so_far


@inlined
def _bitmap(space: SubsetSpace, subset: int) -> Ints:
    return space.bitmaps[subset * space.words : (subset + 1) * space.words]


@inlined
def _counts(space: SubsetSpace, subset: int, n_bands: int) -> Codes:
    return space.counts[subset * n_bands : (subset + 1) * n_bands]
