"""Levels whose rows are lists of items, for when there are many items.

The rows lie end to end in `items` and `utilities`, and each item lists its *occurrences*, so a branch reads
only its own rows. Two numbers that travel together share a word, as `high << 32 | low`.
"""

from huim.compiled import compiled, inlined
from huim.compiled.primitives import HALF_LANES, count_bits, halves_below, prefetch
from huim.search.projection.dense import WIDEST
from huim.search.projection.entries import AHEAD, LOW_HALF, list_kept
from huim.search.projection.rows import GOLDEN, find_row, slots_for
from huim.search.projection.state import Level, Node, Work, segment_of
from huim.search.vectors import sort_distinct
from huim.support.arrays import Array, Codes, Ints

MOST_COUNTED = 256  # a longer row is sorted by merging
TAKEN = -1  # the bound of a branch that `take_whole_row` has ended
# A tail needs this many items and rows, and an average row has about one in `TAIL_SPREAD` of its items.
SHORTEST_TAIL, TAIL_ROWS, TAIL_SPREAD = 3, 8, 4


@inlined
def pick_baskets(baskets: Level, picks: Array, shortest: int) -> int:
    """Pick every basket that has at least `shortest` items, and return how many."""
    picked = 0
    for row in range(len(baskets.prefixes)):
        pick, begin = picks[picked], baskets.starts[row]
        pick.begin, pick.prefix, pick.weight = begin, baskets.prefixes[row], 1
        pick.stop = pick.end = baskets.starts[row + 1] - begin
        picked += pick.stop >= shortest
    return picked


@inlined
def pick_rows(whole: Level, node: Node, item: int, picks: Array, shortest: int, closing: bool) -> int:
    """Pick the rows that have the item and at least `shortest` more to add, and return how many.

    A row ascends, so what may be added lies before the item's entry, and any witnesses lie after it.
    """
    picked = 0
    for segment in range(node.segments):
        level = segment_of(whole, node, segment)
        occurrences = level.occurrences[level.occurrence_starts[item] : level.occurrence_starts[item + 1]]
        for i, occurrence in enumerate(occurrences):
            _prefetch_row(level, occurrences[min(i + AHEAD, len(occurrences) - 1)])
            row, entry = occurrence >> 32, occurrence & LOW_HALF
            pick, begin = picks[picked], level.starts[row]
            prefetch(level.items, begin)
            prefetch(level.utilities, begin)
            pick.begin, pick.stop = begin, entry - begin
            pick.end = (level.starts[row + 1] if closing else entry) - begin
            pick.prefix, pick.weight = level.prefixes[row] + level.utilities[entry], level.weights[row]
            picked += entry - begin >= shortest
    return picked


@compiled
def dense_tail(level: Level, node: Node) -> int:
    """Return how many of the lowest items are common enough to be searched as one dense level."""
    tail = 0
    for size in range(SHORTEST_TAIL, min(node.live, WIDEST) + 1 if node.rows >= TAIL_ROWS else 0):
        entries = 0
        for segment in range(node.segments):
            starts = level.occurrence_starts[segment * (node.width + 1) :]
            entries += starts[size] - starts[0]
        if TAIL_SPREAD * entries >= node.rows * (size + 2):
            tail = size
    return tail


@inlined
def pick_tail(whole: Level, node: Node, size: int, picks: Array, shortest: int) -> int:
    """Pick the rows that have at least `shortest` of the `size` lowest items, and return how many."""
    picked = 0
    for segment in range(node.segments):
        level, row = segment_of(whole, node, segment), 0
        while level.starts[row] < level.occurrence_starts[node.width]:
            pick, begin, stop = picks[picked], level.starts[row], 0
            while begin + stop < level.starts[row + 1] and level.items[begin + stop] < size:
                stop += 1
            pick.begin, pick.stop, pick.end = begin, stop, stop
            pick.prefix, pick.weight = level.prefixes[row], level.weights[row]
            picked += stop >= max(1, shortest) and whole.bounds[level.items[begin]] != TAKEN
            row += 1
    return picked


@inlined
def _prefetch_row(level: Level, occurrence: int) -> None:
    prefetch(level.starts, occurrence >> 32)
    prefetch(level.prefixes, occurrence >> 32)
    prefetch(level.weights, occurrence >> 32)
    prefetch(level.items, occurrence & LOW_HALF)
    prefetch(level.utilities, occurrence & LOW_HALF)


@compiled
def build_lists(parent: Level, child: Level, node: Node, work: Work, first_entry: int) -> None:
    """Fill a sparse level from the picked rows of a sparse one.

    Each row is renumbered, sorted and written after the last. If an earlier row has the same items, it is
    added to that one, and the next row overwrites it.
    """
    slots, new_items = slots_for(work.slots, node.picked), work.new_items
    rows, first, child.starts[0] = 0, 0, first_entry
    while first < node.picked:
        first, entries = list_kept(parent, node, first, work)
        ends, n_ends = work.row_ends, 0
        for i, entry in enumerate(entries):
            new_items[i] = work.targets[parent.items[entry & LOW_HALF]]
            ends[n_ends] = i
            n_ends += entry >> 32 != entries[max(0, i - 1)] >> 32
        ends[n_ends], begin = len(entries), 0
        for end in ends[: n_ends + (len(entries) > 0)]:
            key = _write_row(parent, entries[begin:end], new_items[begin:], child, rows, work)
            row = find_row(slots, work.keys, rows, key, 0)
            rows += not (row < rows and _merge_rows(child, rows, row))
            begin = end
    node.rows = rows
    _list_occurrences(child, node)


@inlined
def _write_row(parent: Level, entries: Ints, new_items: Codes, child: Level, row: int, work: Work) -> int:
    """Write one pick's entries as a row, in order of their new items. Return a hash of those."""
    pick, start, length, key = work.picks[entries[0] >> 32], child.starts[row], len(entries), 0
    child.prefixes[row], child.weights[row], child.starts[row + 1] = pick.prefix, pick.weight, start + length
    if length > MOST_COUNTED:
        _sort_row(entries, new_items, work)
    whole = (length - 1) & -HALF_LANES
    last_lanes = (1 << (length - whole)) - 1
    for i, entry in enumerate(entries):
        item, place = new_items[i], start + i
        if length <= MOST_COUNTED:  # an item's place is the number of lower ones
            place = start + count_bits(halves_below(new_items, whole, item) & last_lanes)
            lane = 0
            while lane < whole:
                place += count_bits(halves_below(new_items, lane, item))
                lane += HALF_LANES
        child.items[place], child.utilities[place] = item, parent.utilities[entry & LOW_HALF]
        mixed = (item + 1) * GOLDEN
        key += mixed ^ mixed >> 29
    return key


@inlined
def _sort_row(entries: Ints, new_items: Codes, work: Work) -> None:
    for i, entry in enumerate(entries):
        work.spare[i] = new_items[i] << 32 | entry & LOW_HALF
    sort_distinct(work.spare, len(entries), work.ordered)
    for i, both in enumerate(work.ordered[: len(entries)]):
        new_items[i], entries[i] = both >> 32, entries[i] & ~LOW_HALF | both & LOW_HALF


@inlined
def _merge_rows(level: Level, new: int, old: int) -> bool:
    """Add the new row to the old one, if they do have the same items."""
    new_start, old_start = level.starts[new], level.starts[old]
    length = level.starts[new + 1] - new_start
    if length != level.starts[old + 1] - old_start:
        return False
    for i in range(length):
        if level.items[new_start + i] != level.items[old_start + i]:
            return False
    for i in range(length):
        level.utilities[old_start + i] += level.utilities[new_start + i]
    level.prefixes[old] += level.prefixes[new]
    level.weights[old] += level.weights[new]
    return True


@inlined
def _list_occurrences(level: Level, node: Node) -> None:
    """List each item's occurrences, by a counting sort, and bound its branch.

    In each of its rows, a branch can earn the prefix, its own utility and the gains of the items below it.
    """
    ends = level.occurrence_starts[1:]
    start = level.occurrence_starts[0] = level.starts[0]
    for item in range(node.width):
        ends[item] = level.bounds[item] = 0
    for item in level.items[start : level.starts[node.rows]]:
        ends[item] += 1
    for item in range(node.width):
        ends[item], start = start, start + ends[item]
    for row in range(node.rows):
        bound = level.prefixes[row]
        for entry in range(level.starts[row], level.starts[row + 1]):
            item, utility = level.items[entry], level.utilities[entry]
            level.bounds[item] += max(0, bound + utility)
            bound += max(0, utility)
            level.occurrences[ends[item]] = row << 32 | entry
            ends[item] += 1


@inlined
def take_whole_row(level: Level, pick: Node) -> bool:
    """Widen a pick to serve the branches of all its items, if no other row has any of them.

    The pick then stands for the parent's path, with the branch's item as one more that may be added, and one
    table lists all its subsets. The other items' branches are ended, so the level must be this thread's own.
    """
    items, occurrences = level.items[pick.begin : pick.begin + pick.stop], 0
    for item in items:
        occurrences += level.occurrence_starts[item + 1] - level.occurrence_starts[item]
    if occurrences > len(items):
        return False
    for item in items:
        level.bounds[item] = TAKEN
    pick.prefix -= level.utilities[pick.begin + pick.stop]
    pick.stop += 1
    return True


@inlined
def absorb_items(level: Level, node: Node, work: Work, absorbed: int) -> None:
    """Add to the picks' prefixes the items that have joined the path, whose target is `absorbed`."""
    for pick in work.picks[: node.picked]:
        prefix = pick.prefix
        for entry in range(pick.begin, pick.begin + pick.stop):
            prefix += level.utilities[entry] if work.targets[level.items[entry]] == absorbed else 0
        pick.prefix = prefix


@inlined
def sum_full_rows(level: Level, node: Node) -> tuple[int, int]:
    """Return the utility and the count of the path with all live items."""
    utility = count = 0
    for row in range(node.rows):
        start, end = level.starts[row], level.starts[row] + node.live
        if end <= level.starts[row + 1] and level.items[end - 1] == node.live - 1:
            count += level.weights[row]
            utility += level.prefixes[row]
            for value in level.utilities[start:end]:
                utility += value
    return utility, count
