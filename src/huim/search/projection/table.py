"""The utilities and counts of all subsets of a dense level's lowest items, at once.

A subset's three lowest items give its lane in a vector, and the others give its cell. A cell has a vector of
counts, one of utilities, and one for each of those other items. Each row is added to the cell of its own
items. Then, item by item, the cells that have the item are added to those that lack it, and its utility to
their own.
"""

from typing import Any

from huim.compiled import inlined
from huim.compiled.primitives import (
    LANES,
    add,
    at_least,
    count_bits,
    larger,
    load,
    lowest_bit,
    only,
    splat,
    store,
    total,
)
from huim.search.buffer import MOST_OPTIONAL, Buffer, close_itemset
from huim.search.projection.dense import below
from huim.search.projection.passing import passes
from huim.search.projection.relatives import list_conflicts
from huim.search.projection.state import Level, Node, Search, Work, whole_vectors
from huim.search.vectors import sort_distinct
from huim.support.arrays import Ints

TABLED = MOST_OPTIONAL
FEW_ROWS = 5
LANE_ITEMS = 3
LANES_WITH = (0b10101010, 0b11001100, 0b11110000)
COUNTS, UTILITIES, ITEMS = 0, LANES, 2 * LANES
CELL = ITEMS + (TABLED - LANE_ITEMS) * LANES
TABLE_SIZE = CELL << (TABLED - LANE_ITEMS)


@inlined
def list_subsets(level: Level, node: Node, search: Search, work: Work, buffer: Buffer) -> None:
    """Find the results that add to the path only items up to the node's branch."""
    constraints, width, floor = search.constraints, node.branch + 1, max(node.floor, search.cutoff.utility)
    if _bound(level, node, width) < floor:
        return
    cell_items = max(0, width - LANE_ITEMS)
    if node.rows <= FEW_ROWS:
        _add_rows_everywhere(level, node, width, cell_items, work.table)
    else:
        _add_rows(level, node, width, cell_items, work.table)
        _spread(work.table, cell_items)
    work.table[COUNTS] = 0  # the path alone is no new itemset
    work.visited[0] += below(width)
    conflicts = 0
    if search.tree is not None:
        conflicts = list_conflicts(search.tree, level.codes[:width])
    any_length = node.length + 1 >= constraints.min_length and width <= node.room
    is_plain = any_length and not (constraints.per_item or constraints.average or conflicts)
    if buffer.limit:
        _sort_members(level, node, width, work, buffer)
    for cell in range(1 << cell_items):
        sums = work.table[cell * CELL :]
        passed = at_least(load(sums, UTILITIES), splat(floor)) & at_least(
            load(sums, COUNTS), splat(node.support)
        )
        if is_plain and buffer.limit == 0:
            buffer.size[0] += count_bits(passed)
            continue
        while passed:
            lane = lowest_bit(passed)
            passed &= passed - 1
            subset, utility = cell << LANE_ITEMS | lane, sums[UTILITIES + lane]
            if is_plain or _passes(subset, utility, conflicts, level, node, search):
                _add_subset(buffer, node.length + width, subset, utility, sums[COUNTS + lane])


@inlined
def _bound(level: Level, node: Node, width: int) -> int:
    stride, items, bound = whole_vectors(node.width), below(width), 0
    for row in range(node.rows):
        gains = total(only(items, larger(load(level.utilities, row * stride), splat(0))))
        bound += max(0, level.prefixes[row] + gains) if level.masks[row] & items else 0
    return bound


@inlined
def _add_to(words: Ints, at: int, vector: Ints) -> None:
    store(words, at, add(load(words, at), vector))


@inlined
def _lanes_of(mask: int) -> int:
    """Mark the lanes whose items a row has."""
    lanes = below(LANES)
    for item in range(LANE_ITEMS):
        lanes &= ~LANES_WITH[item] | -(mask >> item & 1)
    return lanes


@inlined
def _sums_by_lane(prefix: int, utilities: Ints) -> Any:
    sums = splat(prefix)
    for item in range(LANE_ITEMS):
        sums = add(sums, only(LANES_WITH[item], splat(utilities[item])))
    return sums


@inlined
def _add_rows_everywhere(level: Level, node: Node, width: int, cell_items: int, table: Ints) -> None:
    """Add each row to every cell whose items it has. It needs no spreading, so is quicker for a few rows."""
    for cell in range(1 << cell_items):
        store(table, cell * CELL + COUNTS, splat(0))
        store(table, cell * CELL + UTILITIES, splat(0))
    stride = whole_vectors(node.width)
    for row in range(node.rows):
        mask, utilities = level.masks[row] & below(width), level.utilities[row * stride :]
        lanes, items, cell = _lanes_of(mask), mask >> LANE_ITEMS, 0
        counts, sums = only(lanes, splat(level.weights[row])), _sums_by_lane(level.prefixes[row], utilities)
        earned = table[ITEMS] = 0  # what a cell's items earn in this row is kept in its spare room
        while True:
            _add_to(table, cell * CELL + COUNTS, counts)
            _add_to(table, cell * CELL + UTILITIES, only(lanes, add(sums, splat(earned))))
            cell = (cell - items) & items  # the next subset
            if cell == 0:
                break
            earned = table[(cell & (cell - 1)) * CELL + ITEMS] + utilities[LANE_ITEMS + lowest_bit(cell)]
            table[cell * CELL + ITEMS] = earned


@inlined
def _add_rows(level: Level, node: Node, width: int, cell_items: int, table: Ints) -> None:
    for at in range(0, CELL << cell_items, LANES):
        store(table, at, splat(0))
    stride = whole_vectors(node.width)
    for row in range(node.rows):
        mask, utilities = level.masks[row] & below(width), level.utilities[row * stride :]
        lanes, sums = _lanes_of(mask), _sums_by_lane(level.prefixes[row], utilities)
        cell = table[(mask >> LANE_ITEMS) * CELL :]
        _add_to(cell, COUNTS, only(lanes, splat(level.weights[row])))
        _add_to(cell, UTILITIES, only(lanes, sums))
        for item in range(cell_items):
            _add_to(cell, ITEMS + item * LANES, only(lanes, splat(utilities[LANE_ITEMS + item])))


@inlined
def _spread(table: Ints, cell_items: int) -> None:
    for item in range(cell_items - 1, -1, -1):
        own = ITEMS + item * LANES
        for pair in range(1 << (cell_items - 1)):
            lacking = table[(pair + (pair & ~below(item))) * CELL :]
            having = lacking[CELL << item :]
            for at in range(0, own, LANES):
                _add_to(lacking, at, load(having, at))
            _add_to(having, UTILITIES, load(having, own))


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


@inlined
def _add_subset(buffer: Buffer, members: int, subset: int, utility: int, count: int) -> None:
    if buffer.limit == 0:
        buffer.size[0] += 1
        return
    end, absent = buffer.starts[buffer.size[0]], below(TABLED) & ~subset
    for member in buffer.ordered[:members]:
        buffer.items[end] = member >> 32
        end += member & absent == 0
    close_itemset(buffer, end, utility, count)
