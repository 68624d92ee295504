"""Growing branches by one item, with bounds on what that can lead to.

Bounds count only positive amounts, which are called earnings here. They rest on one fact: a gain leaves out
the largest item's part, so it is at most the earnings of the bundle without any one item of our choice.
"""

import math
from typing import NamedTuple

import numpy as np

from huim.analysis.bands import Floats, expected_of_split, room_left
from huim.analysis.kernels import HolderSpace, Postings, band_counts, count_customers, find_holders
from huim.compiled import compiled, inlined, kernel
from huim.search.data import Baskets
from huim.support.arrays import Array, Codes, Flags, Ints

MARGIN = 1 + 1e-9
"""Keeps rounding from putting a bound below what it bounds."""

# What a branch's holders say about another item. `earnings` are those of the branch and the item together.
COMPANION = np.dtype([(name, np.int64) for name in ("count", "earnings", "own", "allowance")], align=True)
LINK = np.dtype(
    [("branch", np.int32), ("item", np.int32), *((name, float) for name in ("surprise", "gain", "reach"))],
    align=True,
)


class Terms(NamedTuple):
    """What holds for a whole search."""

    data: Baskets
    allowances: Ints
    """For each basket of the data, the mean earnings of its two best items, rounded up."""
    allowed: Flags
    ranks: Codes
    """A pair grows only from its item of lower rank, so that it comes up once."""
    ceilings: Floats
    """For each item, the most that `1 - expected / count` can be in a bundle with it."""
    min_support: int
    max_length: int
    link_surprise: float


class Branches(NamedTuple):
    """Branches of one length. Only the links whose bound is from `floor` up to `done` are wanted."""

    items: Codes
    length: int
    surprises: Floats
    """Of the link that made each."""
    done: Floats
    left: Floats
    """Set to the greatest bound below `floor`, or to 0."""
    floor: float
    bundle_surprise: float
    """What a link needs if it is to be a bundle itself."""


class GrowthSpace(NamedTuple):
    holding: HolderSpace
    companions: Array
    """By item, and all zero between uses."""
    met: Codes
    """The items that have a count there."""
    by_band: Codes
    """The branch's number of holders."""
    weights: Floats
    """By band: how many baskets of the branch, at least, each basket of another item leads one to expect."""
    links: Array


@kernel
def fill_allowances(data: Baskets, allowances: Ints) -> None:
    for basket in range(len(allowances)):
        best = second = 0
        for utility in data.utilities[data.starts[basket] : data.starts[basket + 1]]:
            second = max(second, min(best, utility))
            best = max(best, utility)
        allowances[basket] = (best + second + 1) // 2


@kernel
def grow(
    postings: Postings, terms: Terms, branches: Branches, space: GrowthSpace, first: int
) -> tuple[int, int]:
    """Fill `space.links` from this branch on, while they fit. Return the next branch, and their number."""
    size = 0
    for row in range(first, len(branches.done)):
        if size + len(space.companions) > len(space.links):
            return row, size
        branch = branches.items[row * branches.length : (row + 1) * branches.length]
        holders = space.holding.holders[: find_holders(postings, branch, space.holding)]
        squares = count_customers(postings, holders, space.holding)[1]
        if branches.surprises[row] * len(holders) >= terms.link_surprise * squares:
            n_met = _meet_companions(postings, terms, branch, holders, space)
            _weigh_bands(postings, holders, len(branch), space)
            size = _add_links(postings, terms, branches, row, space, space.met[:n_met], size)
    return len(branches.done), size


@compiled
def _meet_companions(
    postings: Postings, terms: Terms, branch: Codes, holders: Codes, space: GrowthSpace
) -> int:
    """Sum up the items in the holders, and return how many there are."""
    n_met, data = 0, terms.data
    for holder in holders:
        basket = postings.originals[holder]
        items = data.items[data.starts[basket] : data.starts[basket + 1]]
        utilities = data.utilities[data.starts[basket] : data.starts[basket + 1]]
        earnings, allowance = 0, terms.allowances[basket]
        for item in branch:
            earnings += max(0, utilities[_place_of(item, items)])
        for place, item in enumerate(items):
            companion, own = space.companions[item], max(0, utilities[place])
            space.met[n_met] = item
            n_met += companion.count == 0
            companion.count += 1
            companion.earnings += earnings + own
            companion.own += own
            companion.allowance += allowance
    return n_met


@inlined
def _place_of(item: int, items: Codes) -> int:
    place, size = 0, len(items)
    while size > 1:
        half = size >> 1
        place += half if items[place + half] <= item else 0
        size -= half
    return place


@inlined
def _weigh_bands(postings: Postings, holders: Codes, length: int, space: GrowthSpace) -> None:
    bands, place = postings.bands, 0
    for band in range(len(bands.counts)):
        begin = place
        while place < len(holders) and holders[place] < bands.starts[band + 1]:
            place += 1
        share = (place - begin) / bands.counts[band]
        space.by_band[band] = place - begin
        space.weights[band] = share * room_left(bands.sizes[band], length, share, 1)


@compiled
def _add_links(
    postings: Postings, terms: Terms, branches: Branches, row: int, space: GrowthSpace, met: Codes, size: int
) -> int:
    """Add the branch's links to the `size` that there are, and return the new size. Clear the companions."""
    branch = branches.items[row * branches.length : (row + 1) * branches.length]
    ceiling, to_come = 1.0, terms.max_length - len(branch) - 1
    for item in branch:
        ceiling = min(ceiling, terms.ceilings[item])
        space.companions[item].count = space.companions[item].own = 0
    runner_up = _second_best_companion(space, met)
    for item in met:
        companion = space.companions[item]
        count, earnings, own, allowance = (
            companion.count,
            companion.earnings,
            companion.own,
            companion.allowance,
        )
        companion.count = companion.earnings = companion.own = companion.allowance = 0
        if count < terms.min_support or not terms.allowed[item]:
            continue
        if len(branch) == 1 and terms.ranks[item] < terms.ranks[branch[0]]:
            continue
        # Of the items to come, the best is the one to leave out.
        further = (to_come - 1.0) * min(allowance, runner_up)
        reach = (earnings + further) * min(ceiling, terms.ceilings[item]) * MARGIN if to_come else 0.0
        add_ons = (earnings - max(own, (earnings - own) // len(branch))) * MARGIN
        if max(reach, add_ons) <= branches.left[row]:
            continue
        expected = _expected_if_linked(postings, terms, len(branch), item, count, space)
        surprise = _surprise(count, expected)
        if surprise < terms.link_surprise:
            continue
        gain = add_ons * (1 - expected / count) if surprise * MARGIN >= branches.bundle_surprise else 0.0
        bound = max(gain, reach)
        if bound < branches.floor:
            branches.left[row] = max(branches.left[row], bound)
        elif bound < branches.done[row]:
            link = space.links[size]
            link.branch, link.item, link.surprise, link.gain, link.reach = row, item, surprise, gain, reach
            size += 1
    return size


@inlined
def _second_best_companion(space: GrowthSpace, met: Codes) -> int:
    best = second = 0
    for item in met:
        second = max(second, min(best, space.companions[item].own))
        best = max(best, space.companions[item].own)
    return second


@inlined
def _expected_if_linked(
    postings: Postings, terms: Terms, length: int, item: int, count: int, space: GrowthSpace
) -> float:
    """Return the expected count of the branch with this item, or `count` if it is plainly no link."""
    others, least = band_counts(postings, item), 0.0
    for band in range(len(others)):
        least += space.weights[band] * others[band]
    if count <= least or (count - least) ** 2 < 2 * terms.link_surprise * least:
        return float(count)
    return expected_of_split(postings.bands, space.by_band, length, others, 1)


@inlined
def _surprise(count: int, expected: float) -> float:
    if count <= expected:
        return 0.0
    return count * math.log(count / expected) - (count - expected) if expected else math.inf
