"""Tallying the picked rows of a sparse level, in two passes.

Most items fail, so the first pass sums only the rows' bounds and weights. The second reads the entries of the
items that passed. It bounds the rows again without the others, and sums all that `TALLY` has.
"""

from huim.compiled import inlined
from huim.compiled.primitives import bit_length
from huim.search.projection.choose import DROPPED
from huim.search.projection.entries import LOW_HALF, list_entries, list_kept, sum_gains
from huim.search.projection.state import Constraints, Level, Node, Work, set_candidate
from huim.support.arrays import Ints

FEW = 11  # so few candidates are searched sooner than they are tallied again
LONG_ROW = 24  # from this mean length, a loop over each row is quicker than a list of all entries


@inlined
def tally_items(level: Level, node: Node, work: Work, branch: int, constraints: Constraints) -> None:
    """List the items that could be in a result as candidates."""
    passed = _first_pass(level, node, work, len(level.codes) if constraints.closing else branch)
    if len(passed) <= FEW and not (constraints.closing or constraints.limited):
        node.candidates = len(passed)
        return
    for item in passed:
        work.targets[item] = 0
    first = 0 if len(passed) else node.picked
    while first < node.picked:
        last, entries = list_kept(level, node, first, work)
        _bound_again(level, entries, first, last, branch, node, work)
        _add_entries(level, entries, work, constraints)
        first = last
    listed = 0
    for item in passed:
        tally, candidate = work.tallies[item], work.candidates[listed]
        set_candidate(candidate, item, branch, tally.bound, tally.count, tally.gains)
        candidate.prefix = tally.prefix
        listed += tally.bound >= node.floor
        tally.bound = tally.count = tally.gains = tally.prefix = 0
        work.targets[item] = DROPPED
    node.candidates = listed


@inlined
def _first_pass(level: Level, node: Node, work: Work, width: int) -> Ints:
    """Return the items whose rows reach the floor and the support. The first `FEW` become candidates.

    A row's bound and weight share a word, so that one addition sums both. If they do not fit, the bound loses
    its low bits and is rounded up.
    """
    picks, sums, packed, met = work.picks[: node.picked], work.sums, work.keys, work.spare
    count_bits = bit_length(node.count)
    shift, entries = max(0, bit_length(node.bound) + count_bits - 61), 0
    for i, pick in enumerate(picks):
        packed[i] = -(-pick.bound >> shift) << count_bits | pick.weight
        entries += pick.end
    node.entries = entries
    if entries >= max(LONG_ROW * len(picks), 2 * width):
        for i, pick in enumerate(picks):
            both = packed[i]
            for item in level.items[pick.begin : pick.begin + pick.end]:
                sums[item] += both
        for item in range(width):
            met[item] = item
    else:
        width = _sum_listed(level, node, work)
    least, support, counts, passed = node.floor >> shift << count_bits, node.support, (1 << count_bits) - 1, 0
    for item in met[:width]:
        both, sums[item] = sums[item], 0
        met[passed], work.ordered[passed] = item, both
        passed += (both >= least) & (both & counts >= support)
    for i, both in enumerate(work.ordered[: min(passed, FEW)]):
        bound = min(node.bound, both >> count_bits << shift)
        set_candidate(work.candidates[i], met[i], node.below, bound, both & counts, 0)
    return met[:passed]


@inlined
def _sum_listed(level: Level, node: Node, work: Work) -> int:
    """Add the packed rows to their items' sums. List the items in `spare`, and return how many there are."""
    sums, packed, met, n_met, first = work.sums, work.keys, work.spare, 0, 0
    while first < node.picked:
        last, listed = list_entries(level, node, first, work, work.entries)
        for entry in work.entries[:listed]:
            item = level.items[entry & LOW_HALF]
            before = sums[item]
            sums[item], met[n_met] = before + packed[entry >> 32], item
            n_met += before == 0
        if first == 0 and last == node.picked:
            node.listed = listed
        first = last
    return n_met


@inlined
def _bound_again(
    level: Level, entries: Ints, first: int, last: int, branch: int, node: Node, work: Work
) -> None:
    """Lower the bounds of these picks to what they could earn with only these entries."""
    gains, lost = sum_gains(level, entries, first, last, branch, work), 0
    for number in range(first, last):
        pick = work.picks[number]
        bound = max(0, pick.prefix + gains[number])
        lost += max(0, pick.bound - bound)
        pick.bound, pick.least = min(bound, pick.bound), pick.least & -(pick.bound <= bound)
    node.bound -= lost


@inlined
def _add_entries(level: Level, entries: Ints, work: Work, constraints: Constraints) -> None:
    for entry in entries:
        pick, utility = work.picks[entry >> 32], level.utilities[entry & LOW_HALF]
        tally = work.tallies[level.items[entry & LOW_HALF]]
        # The row's bound counts gains only, and under `max_length` only those down to `least`. An itemset
        # with this item must take its utility in place of the least of them, so the bound falls by the
        # difference. Witnesses are never added, so with them about, the bound stays as it is.
        tally.bound += (
            pick.bound if constraints.closing else max(0, pick.bound + min(0, utility - pick.least))
        )
        tally.count += pick.weight
        tally.gains += max(0, utility)
        if constraints.limited:
            tally.prefix += max(0, pick.prefix)
