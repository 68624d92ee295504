"""Levels whose rows are lists of items, for when there are many items."""

from huim.arrays import Array, Ints
from huim.compiled import compiled, inlined
from huim.search.projection.rows import GOLDEN, find_row, slots_for
from huim.search.projection.state import Level, Node, Work
from huim.search.words import sort_words

LOW_HALF = 2**32 - 1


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
def pick_rows(level: Level, item: int, picks: Array, shortest: int, closing: bool) -> int:
    """Pick the rows that have the item and at least `shortest` more to add, and return how many."""
    picked = 0
    for use in level.uses[level.use_starts[item] : level.use_starts[item + 1]]:
        row, entry = use >> 32, use & LOW_HALF
        pick, begin = picks[picked], level.starts[row]
        pick.begin, pick.stop = begin, entry - begin
        pick.end = (level.starts[row + 1] if closing else entry) - begin
        pick.prefix, pick.weight = level.prefixes[row] + level.utilities[entry], level.weights[row]
        picked += entry - begin >= shortest
    return picked


@compiled
def tally_items(level: Level, node: Node, work: Work, closing: bool) -> None:
    """Sum the picks' bounds by item, and list the items that could be in a result as candidates."""
    tallies, touched = work.tallies, work.words
    n_touched = entries = 0
    for pick in work.picks[: node.picked]:
        begin, end, bound, least, weight = (
            pick.begin,
            pick.begin + pick.end,
            pick.bound,
            pick.least,
            pick.weight,
        )
        entries += end - begin
        for entry in range(begin, end):
            item, utility = level.items[entry], level.utilities[entry]
            tally = tallies[item]
            touched[n_touched] = item
            n_touched += tally.count == 0
            # An item that the bound left out costs a place in it, or its loss. A witness costs nothing.
            tally.bound += bound if closing else max(0, bound + min(0, utility - least))
            tally.count += weight
            tally.utility += utility
    floor, support, listed = node.floor, node.support, 0
    for item in touched[:n_touched]:
        tally, candidate = tallies[item], work.candidates[listed]
        candidate.item, candidate.bound = item, tally.bound
        candidate.count, candidate.utility = tally.count, tally.utility
        listed += (tally.bound >= floor) & (tally.count >= support)
        tally.bound = tally.count = tally.utility = 0
    node.candidates, node.entries = listed, entries


@inlined
def keep_entries(level: Level, begin: int, end: int, work: Work) -> int:
    """List the entries whose items stay, each as `new item << 32 | entry`, and return how many."""
    kept = 0
    for entry in range(begin, end):
        target = work.targets[level.items[entry]]
        work.words[kept] = target << 32 | entry
        kept += target >= 0
    return kept


@compiled
def build_lists(parent: Level, child: Level, node: Node, work: Work) -> None:
    """Fill a sparse level from the picked rows of a sparse one."""
    slots, keys = slots_for(work.slots, node.picked), work.keys
    rows = child.starts[0] = 0
    for pick in work.picks[: node.picked]:
        kept = keep_entries(parent, pick.begin, pick.begin + pick.end, work)
        if kept == 0:
            continue
        sort_words(work.words, kept, work.ordered)
        entries = work.ordered[:kept]
        row = find_row(slots, keys, rows, _hash_of(entries), 0)
        if row < rows and _has_items(child, row, entries):
            _merge_row(parent, pick, entries, child, row)
        else:
            _append_row(parent, pick, entries, child, rows)
            rows += 1
    node.rows = rows
    _list_uses(child, node)


@inlined
def _hash_of(entries: Ints) -> int:
    key = 0
    for entry in entries:
        key = (key + (entry >> 32) + 1) * GOLDEN
    return key


@inlined
def _has_items(level: Level, row: int, entries: Ints) -> bool:
    items = level.items[level.starts[row] : level.starts[row + 1]]
    if len(items) != len(entries):
        return False
    differences = 0
    for i, entry in enumerate(entries):
        differences |= items[i] ^ entry >> 32
    return differences == 0


@inlined
def _merge_row(parent: Level, pick: Node, entries: Ints, child: Level, row: int) -> None:
    child.prefixes[row] += pick.prefix
    child.weights[row] += pick.weight
    start = child.starts[row]
    for i, entry in enumerate(entries):
        child.utilities[start + i] += parent.utilities[entry & LOW_HALF]


@inlined
def _append_row(parent: Level, pick: Node, entries: Ints, child: Level, row: int) -> None:
    start = child.starts[row]
    child.prefixes[row], child.weights[row] = pick.prefix, pick.weight
    child.starts[row + 1] = start + len(entries)
    for i, entry in enumerate(entries):
        child.items[start + i] = entry >> 32
        child.utilities[start + i] = parent.utilities[entry & LOW_HALF]


@inlined
def _list_uses(level: Level, node: Node) -> None:
    """List each item's rows, and bound its branch by the row's gains up to that item."""
    ends = level.use_starts[1:]
    level.use_starts[0] = 0
    for item in range(node.width):
        ends[item] = level.bounds[item] = 0
    for item in level.items[: level.starts[node.rows]]:
        ends[item] += 1
    start = 0
    for item in range(node.width):
        ends[item], start = start, start + ends[item]
    for row in range(node.rows):
        bound = level.prefixes[row]
        for entry in range(level.starts[row], level.starts[row + 1]):
            item, utility = level.items[entry], level.utilities[entry]
            level.bounds[item] += max(0, bound + utility)
            bound += max(0, utility)
            level.uses[ends[item]] = row << 32 | entry
            ends[item] += 1


@inlined
def absorb_items(level: Level, node: Node, work: Work, absorbed: int) -> None:
    """Add to the picks' prefixes what the items whose target is `absorbed` earn."""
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
