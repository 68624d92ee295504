"""The depth-first search, on an explicit stack so that it can return to Python at any itemset.

Level `d` of the stack holds the lists that extend one prefix `P` of `d` items. Level 0 is the first lists,
which the threads share; the deeper levels lie one after another in a thread's own memory.
"""

from typing import NamedTuple

from huim.compiled import inlined, kernel
from huim.search.buffer import Buffer, add_itemset, has_room
from huim.search.engine import Branches, take_branch
from huim.search.lists.first import FirstLists
from huim.search.lists.joins import (
    GIVEN_UP,
    Index,
    Left,
    add_last_item,
    add_up,
    inherit,
    intersect,
    mark,
    unmark,
)
from huim.search.lists.layout import Entries, Heads, part_of, seek
from huim.search.lists.pairs import Table
from huim.support.arrays import Codes, Ints

WORK_PER_STEP = 1 << 23
"""About how many entries a step reads."""
WORK_PER_LIST = 16

READY, DONE, NEEDS_HEADS, NEEDS_ENTRIES, NEEDS_IUTILS = range(5)

TALLIES = ("candidates", "remaining_utility", "eucs", "escs", "rtwu", "look_ahead", "support")
CANDIDATES, REMAINING_UTILITY, EUCS, ESCS, RTWU, LOOK_AHEAD, SUPPORT = range(len(TALLIES))


class Pruning(NamedTuple):
    """The thresholds, by rank, and the switches of `Settings`."""

    mu: Ints
    emmu: Ints
    min_support: int
    eucs: bool
    rtwu: bool
    escs: bool
    look_ahead: bool
    recompute: bool


class Stack(NamedTuple):
    """For each level."""

    cursors: Ints  # the next list to visit
    head_ends: Ints
    entry_ends: Ints
    iutil_starts: Ints
    iutil_ends: Ints
    miu: Ints  # of the prefix
    ranks: Ints  # the item that is being visited
    codes: Ints


class Memory(NamedTuple):
    """All that one thread writes to."""

    depth: Ints  # one word
    stack: Stack
    heads: Heads
    entries: Entries
    iutils: Ints
    marked: Index
    partners: Codes  # the lists that `Px` is to be joined with
    pending: Ints  # the tallies of the present itemset, which is begun again if memory runs out
    tallies: Ints


@kernel
def walk(
    first: FirstLists, table: Table, pruning: Pruning, memory: Memory, branches: Branches, buffer: Buffer
) -> int:
    """Visit itemsets until the step is used up, the buffer is full or memory must grow. Say which."""
    stack, work = memory.stack, 0
    while work < WORK_PER_STEP and has_room(buffer):
        depth = memory.depth[0]
        if stack.cursors[depth] == stack.head_ends[depth]:
            if depth > 0:
                memory.depth[0] = depth - 1
                continue
            branch = take_branch(branches)
            if branch < 0:
                return DONE
            if branch >= len(first.codes):  # a dropped item
                continue
            stack.cursors[0], stack.head_ends[0] = branch, branch + 1

        heads, entries = (memory.heads, memory.entries) if depth else (first.heads, first.entries)
        px = stack.cursors[depth]
        stack.ranks[depth], stack.codes[depth] = heads.items[px], first.codes[heads.items[px]]
        miu, gmu = _thresholds(pruning, stack, depth)
        end = stack.head_ends[depth] if depth else len(first.codes)
        partners = memory.partners[: _choose_partners(heads, px, end, gmu, table, pruning, memory)]
        work += WORK_PER_LIST * (stack.head_ends[depth] - px) + pruning.recompute * len(pruning.mu)
        if len(partners):
            status = _extend(heads, entries, px, partners, gmu, pruning, memory)
            if status != READY:
                return status
            for py in partners:
                work += heads.sizes[px] + heads.sizes[py]
            stack.miu[depth + 1], memory.depth[0] = miu, depth + 1

        for rule in range(len(TALLIES)):
            memory.tallies[rule] += memory.pending[rule]
        if heads.utilities[px] >= miu:
            add_itemset(buffer, stack.codes[: depth + 1], heads.utilities[px], heads.sizes[px])
        stack.cursors[depth] = px + 1
    return READY


@inlined
def _thresholds(pruning: Pruning, stack: Stack, depth: int) -> tuple[int, int]:
    """Return what the itemset needs (MIU), and the least that any extension of it may need (GMU)."""
    x = stack.ranks[depth]
    if pruning.recompute:
        miu = pruning.mu[x]
        for item in stack.ranks[:depth]:
            miu = min(miu, pruning.mu[item])
        gmu = miu
        for threshold in pruning.mu[x:]:
            gmu = min(gmu, threshold)
        return miu, gmu
    miu = min(stack.miu[depth], pruning.mu[x])
    return miu, min(miu, pruning.emmu[x])


@inlined
def _choose_partners(
    heads: Heads, px: int, end: int, gmu: int, table: Table, pruning: Pruning, memory: Memory
) -> int:
    """List those of the lists from `Px` to `end` that no rule forbids to join it with. Return how many."""
    pending, later, pairs = memory.pending, end - px - 1, table.pairs
    for rule in range(len(TALLIES)):
        pending[rule] = 0
    if heads.bounds[px] < gmu:
        pending[REMAINING_UTILITY] = later
        return 0
    if not pruning.eucs:
        for turn in range(later):
            memory.partners[turn] = px + 1 + turn
        pending[CANDIDATES] = later
        return later

    chosen = rare = low = 0
    py, pair, row_end = px + 1, table.starts[heads.items[px]], table.starts[heads.items[px] + 1]
    is_first = memory.depth[0] == 0
    while py < end:
        pair = seek(pairs.items, pair, row_end, heads.items[py])
        if pair == row_end:
            break
        if is_first:  # Every item has a first list, so the row says which is next.
            py = pairs.items[pair]
        if pairs.items[pair] == heads.items[py] and pairs.eucs[pair] >= gmu:
            if pruning.escs and pairs.escs[pair] < pruning.min_support:
                rare += 1
            elif (
                pruning.rtwu and min(heads.prefix_gains[px], heads.prefix_gains[py]) + pairs.rtwu[pair] < gmu
            ):
                low += 1
            else:
                memory.partners[chosen] = py
                chosen += 1
        py += 1
    pending[CANDIDATES], pending[ESCS], pending[RTWU] = chosen, rare, low
    pending[EUCS] = later - chosen - rare - low
    return chosen


@inlined
def _extend(
    heads: Heads, entries: Entries, px: int, partners: Codes, gmu: int, pruning: Pruning, memory: Memory
) -> int:
    """Make the next level out of `Px` and its partners. Return `READY`, or what memory is lacking."""
    stack, depth = memory.stack, memory.depth[0]
    own = part_of(entries, heads.starts[px], heads.sizes[px])
    base, level = stack.iutil_ends[depth], depth + 1
    stack.cursors[level] = stack.head_ends[level] = stack.head_ends[depth] if depth else 0
    stack.entry_ends[level] = stack.entry_ends[depth]
    stack.iutil_starts[level], stack.iutil_ends[level] = base, base + len(own.tids)
    if stack.head_ends[level] + len(partners) > len(memory.heads.items):
        return NEEDS_HEADS
    if stack.iutil_ends[level] > len(memory.iutils):
        return NEEDS_IUTILS

    old_iutils = memory.iutils[stack.iutil_starts[depth] : base]
    iutils = memory.iutils[base : stack.iutil_ends[level]]
    add_last_item(own, old_iutils, iutils)
    left = Left(own, iutils, len(iutils) == len(old_iutils), gmu * pruning.look_ahead)
    if not left.is_everywhere:
        mark(own, iutils, memory.marked)
    status = _join_all(left, heads, entries, partners, pruning, memory)
    if not left.is_everywhere:
        unmark(own, memory.marked)
    return status


@inlined
def _join_all(
    left: Left, heads: Heads, entries: Entries, partners: Codes, pruning: Pruning, memory: Memory
) -> int:
    stack, level, new = memory.stack, memory.depth[0] + 1, memory.heads
    head, top, most = stack.head_ends[level], stack.entry_ends[level], len(left.iutils)
    for py in partners:
        right = part_of(entries, heads.starts[py], heads.sizes[py])
        if left.is_everywhere:
            start, size = heads.starts[py], inherit(left, right)
        elif top + most <= len(memory.entries.tids):
            start, size = top, intersect(left, memory.marked, right, part_of(memory.entries, top, most))
        else:
            return NEEDS_ENTRIES
        if size < pruning.min_support:
            memory.pending[LOOK_AHEAD if size == GIVEN_UP else SUPPORT] += 1
        else:
            new.items[head], new.starts[head], new.sizes[head] = heads.items[py], start, size
            add_up(part_of(memory.entries, start, size), left.iutils, new, head)
            head, top = head + 1, max(top, start + size)
    stack.head_ends[level], stack.entry_ends[level] = head, top
    return READY
