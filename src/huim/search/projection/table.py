"""The utilities and counts of all subsets of a dense level's lowest items, at once.

A *table* has a word for each subset, at the place whose bits are its items. *Spreading* adds each word to
those of all its subsets. So a row's weight, put at the row's own items, is counted by every subset of them.

Utilities need one step more. The row's whole utility is put at its own items, and each item's is taken off at
the place that lacks just that item. After spreading, a subset has the whole less the items that it lacks.
"""

from huim.compiled import inlined
from huim.compiled.primitives import (
    LANES,
    add,
    at_least,
    both,
    count_bits,
    load,
    lowest_bit,
    splat,
    spread_lanes,
    store,
    store_high_halves,
)
from huim.search.buffer import MOST_OPTIONAL, Buffer, close_itemset
from huim.search.projection.dense import below, marked_gains
from huim.search.projection.passing import passes
from huim.search.projection.relatives import list_conflicts
from huim.search.projection.state import Level, Node, Search, Work, whole_vectors
from huim.search.vectors import sort_distinct
from huim.support.arrays import Ints

TABLED = MOST_OPTIONAL
FEW_TABLED = 8  # where lengths or relatives rule out most subsets. `list_conflicts` takes no more.
TABLE_SIZE = 2 << TABLED  # utilities, then counts


@inlined
def list_subsets(level: Level, node: Node, search: Search, work: Work, buffer: Buffer) -> None:
    """Find the results that add to the path only items up to the node's branch."""
    constraints, width, floor = search.constraints, node.branch + 1, max(node.floor, search.cutoff.utility)
    if _bound(level, node, width) < floor:
        return
    size = max(LANES, 1 << width)
    utilities, counts, sums = work.table[:size], work.table[size : 2 * size], work.spare
    is_counted = buffer.limit > 0 or node.support > 1 or floor == 0  # else the utility shows that it occurs
    _add_rows(level, node, width, utilities, counts, is_counted)
    _spread_vectors(work.table[: size << is_counted], size)
    work.visited[0] += below(width)
    conflicts = 0
    if search.tree is not None:
        conflicts = list_conflicts(search.tree, level.codes[:width])
    any_length = node.length + 1 >= constraints.min_length and width <= node.room
    is_plain = any_length and not (constraints.per_item or constraints.average or conflicts)
    if buffer.limit:
        _sort_members(level, node, width, work, buffer)
    found = 0
    for at in range(0, size, LANES):
        passed = _take(utilities, at, floor, sums) & (-1 if at else ~1)  # the path alone is no new itemset
        if is_counted:
            passed &= _take(counts, at, node.support, sums[LANES:])
        rest = 0 if is_plain else passed  # the lanes that must be judged one by one
        while rest:
            lane = lowest_bit(rest)
            passed ^= (not _passes(at + lane, sums[lane], conflicts, level, node, search)) << lane
            rest &= rest - 1
        if buffer.limit and passed:
            _add_subsets(buffer, node.length + width, at, passed, sums)
        found += count_bits(passed)
    if buffer.limit == 0:
        buffer.size[0] += found


@inlined
def _bound(level: Level, node: Node, width: int) -> int:
    stride, items, bound = whole_vectors(node.width), below(width), 0
    for row in range(node.rows):
        gains = marked_gains(level.utilities[row * stride :], items)
        bound += max(0, level.prefixes[row] + gains) if level.masks[row] & items else 0
    return bound


@inlined
def _add_rows(level: Level, node: Node, width: int, utilities: Ints, counts: Ints, is_counted: bool) -> None:
    stride = whole_vectors(node.width)
    for row in range(node.rows):
        items, whole = level.masks[row] & below(width), level.prefixes[row]
        for item, utility in enumerate(level.utilities[row * stride : row * stride + width]):
            utilities[items ^ 1 << item] -= utility  # which is 0 if the row lacks it
            whole += utility
        utilities[items] += whole
        counts[items] += level.weights[row] * is_counted


@inlined
def _spread_vectors(tables: Ints, size: int) -> None:
    """Spread tables of this size, which lie end to end, for all but the items that tell lanes apart."""
    bit = LANES
    while bit < size:
        for pair in range(0, len(tables) // 2, LANES):
            lacking = pair + (pair & -bit)
            store(tables, lacking, add(load(tables, lacking), load(tables, lacking + bit)))
        bit *= 2


@inlined
def _take(table: Ints, at: int, least: int, sums: Ints) -> int:
    """Move a vector to `sums`, and finish spreading it. Return the mask of the lanes that reach `least`."""
    vector = spread_lanes(load(table, at))
    store(table, at, splat(0))
    store(sums, 0, vector)
    return int(at_least(vector, splat(least)))


@inlined
def _passes(subset: int, utility: int, conflicts: int, level: Level, node: Node, search: Search) -> bool:
    constraints, threshold, rest = search.constraints, node.threshold, subset
    while rest:
        item = lowest_bit(rest)
        if conflicts >> 8 * item & subset:
            return False
        threshold = min(threshold, constraints.thresholds[level.codes[item]])
        rest &= rest - 1
    return passes(utility, node.length + count_bits(subset), threshold, constraints, search.cutoff)


@inlined
def _sort_members(level: Level, node: Node, width: int, work: Work, buffer: Buffer) -> None:
    """Sort the path and the table's items once, each as `code << 32 | its bit in a subset`."""
    for i in range(node.length):
        buffer.spare[i] = work.path[i] << 32
    for item in range(width):
        buffer.spare[node.length + item] = level.codes[item] << 32 | 1 << item
    sort_distinct(buffer.spare, node.length + width, buffer.ordered)
    store(buffer.ordered, node.length + width, splat(1 << TABLED))  # no subset has these


@inlined
def _add_subsets(buffer: Buffer, members: int, at: int, passed: int, sums: Ints) -> None:
    """Add the itemsets of the marked lanes of one vector. `sums` is its utilities, then its counts."""
    size = buffer.size[0]
    end = buffer.starts[size]
    while passed:
        lane = lowest_bit(passed)
        absent = splat(below(TABLED + 1) & ~(at + lane))
        for member in range(0, members, LANES):
            some = load(buffer.ordered, member)
            present = at_least(splat(0), both(some, absent))
            store_high_halves(buffer.items[end:], some, present)
            end += count_bits(present)
        close_itemset(buffer, size, end, sums[lane], sums[LANES + lane])
        size += 1
        passed &= passed - 1
