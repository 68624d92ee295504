"""Levels whose rows are lists of items, for when there are many items.

The rows lie end to end in `items` and `utilities`, and each item lists its *occurrences*, so a branch reads
only its own rows. Two numbers that travel together share a word, as `high << 32 | low`.

Whether an entry is kept is close to random, so loops avoid branching on it: they write every value to the
next free place, and advance by the condition (`kept += condition`).
"""

from huim.compiled import compiled, inlined
from huim.compiled.primitives import LANES, add, lane_numbers, prefetch, splat, store
from huim.search.projection.rows import GOLDEN, find_row, slots_for
from huim.search.projection.state import Constraints, Level, Node, Work, segment_of, set_candidate
from huim.search.vectors import sort_distinct
from huim.support.arrays import Array, Ints

LOW_HALF = 2**32 - 1
ENTRIES_AT_ONCE = 1024
AHEAD = 16  # a large level is read at random, so rows are fetched this long before they are needed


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


@inlined
def _prefetch_row(level: Level, occurrence: int) -> None:
    prefetch(level.starts, occurrence >> 32)
    prefetch(level.prefixes, occurrence >> 32)
    prefetch(level.weights, occurrence >> 32)
    prefetch(level.items, occurrence & LOW_HALF)
    prefetch(level.utilities, occurrence & LOW_HALF)


@inlined
def list_entries(level: Level, node: Node, first: int, work: Work) -> tuple[int, Ints]:
    """List the entries of some picks from `first` on, each as `pick << 32 | entry`. Return the next pick too.

    Rows are often a few entries long, and the processor would mispredict the end of a loop over each. So
    two vectors of entry numbers are written whatever the row's length, the next row overwrites the excess,
    and the caller runs one long loop over the list.
    """
    listed, last, picked = 0, first, node.picked
    while last < picked and listed < ENTRIES_AT_ONCE:
        pick = work.picks[last]
        prefetch(level.items, pick.begin)
        prefetch(level.items, pick.begin + pick.end)
        prefetch(level.utilities, pick.begin)
        prefetch(level.utilities, pick.begin + pick.end)
        entries, length = add(lane_numbers(), splat(last << 32 | pick.begin)), pick.end
        store(work.entries, listed, entries)
        store(work.entries, listed + LANES, add(entries, splat(LANES)))
        for lane in range(2 * LANES, length, LANES):
            store(work.entries, listed + lane, add(entries, splat(lane)))
        listed += length
        last += 1
    return last, work.entries[:listed]


@inlined
def list_kept(level: Level, node: Node, first: int, work: Work) -> tuple[int, Ints]:
    """Like `list_entries`, but only the entries whose items go into the new level."""
    last, entries = list_entries(level, node, first, work)
    kept = 0
    for entry in entries:
        entries[kept] = entry
        kept += work.targets[level.items[entry & LOW_HALF]] >= 0
    return last, entries[:kept]


@inlined
def tally_items(level: Level, node: Node, work: Work, branch: int, constraints: Constraints) -> None:
    """Sum the picks' bounds by item, and list the items that could be in a result as candidates."""
    tallies, touched = work.tallies, work.spare
    closing, limited, n_touched, first = constraints.closing, constraints.limited, 0, 0
    while first < node.picked:
        first, entries = list_entries(level, node, first, work)
        node.entries += len(entries)
        for entry in entries:
            pick, item, utility = (
                work.picks[entry >> 32],
                level.items[entry & LOW_HALF],
                level.utilities[entry & LOW_HALF],
            )
            tally, bound, weight = tallies[item], pick.bound, pick.weight
            touched[n_touched] = item
            n_touched += tally.count == 0
            # The row's bound counts gains only, and under `max_length` only those down to `least`. An itemset
            # with this item must take its utility in place of the least of them, so the bound falls by the
            # difference. Witnesses are never added, so with them about, the bound stays as it is.
            tally.bound += bound if closing else max(0, bound + min(0, utility - pick.least))
            tally.count += weight
            tally.gains += max(0, utility)
            if limited:
                tally.prefix += max(0, pick.prefix)
    floor, support, listed = node.floor, node.support, 0
    for item in touched[:n_touched]:
        tally = tallies[item]
        touched[listed] = item
        is_high = (tally.bound >= floor) & (tally.count >= support)
        listed += is_high
        keep = -is_high
        tally.bound, tally.count = tally.bound & keep, tally.count & keep
        tally.gains, tally.prefix = tally.gains & keep, tally.prefix & keep
    for i, item in enumerate(touched[:listed]):
        tally, candidate = tallies[item], work.candidates[i]
        set_candidate(candidate, item, branch, tally.bound, tally.count, tally.gains)
        candidate.prefix = tally.prefix
        tally.bound = tally.count = tally.gains = tally.prefix = 0
    node.candidates = listed


@compiled
def build_lists(parent: Level, child: Level, node: Node, work: Work, first_entry: int) -> None:
    """Fill a sparse level from the picked rows of a sparse one.

    Each row is renumbered, sorted and written after the last. If an earlier row has the same items, it is
    added to that one, and the next row overwrites it.
    """
    slots = slots_for(work.slots, node.picked)
    rows, first, child.starts[0] = 0, 0, first_entry
    while first < node.picked:
        first, entries = list_kept(parent, node, first, work)
        length = 0
        for i, entry in enumerate(entries):
            work.spare[length] = work.targets[parent.items[entry & LOW_HALF]] << 32 | entry & LOW_HALF
            length += 1
            if i + 1 == len(entries) or entries[i + 1] >> 32 != entry >> 32:
                sort_distinct(work.spare, length, work.ordered)
                key = _write_row(parent, work.picks[entry >> 32], work.ordered[:length], child, rows)
                row = find_row(slots, work.keys, rows, key, 0)
                rows += not (row < rows and _merge_rows(child, rows, row))
                length = 0
    node.rows = rows
    _list_occurrences(child, node)


@inlined
def _write_row(parent: Level, pick: Node, entries: Ints, child: Level, row: int) -> int:
    """Write a row from entries that are each `new item << 32 | parent's entry`. Return its items' hash."""
    start, key = child.starts[row], 0
    child.prefixes[row], child.weights[row] = pick.prefix, pick.weight
    child.starts[row + 1] = start + len(entries)
    for i, entry in enumerate(entries):
        child.items[start + i] = entry >> 32
        child.utilities[start + i] = parent.utilities[entry & LOW_HALF]
        key = (key + (entry >> 32) + 1) * GOLDEN
    return key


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
        level.bounds[item] = -1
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
