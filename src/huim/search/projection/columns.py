"""Bounds from the candidates' own totals, for when length costs something: `max_length` and averages.

A row's bound lets each row choose its own best items. An itemset has to choose the same ones in all rows, so
with a candidate it earns at most the path's and that candidate's gains in the candidate's rows, plus the
largest few totals of the other candidates.
"""

import numpy as np

from huim.compiled import compiled
from huim.search.data import MAX_TOTAL
from huim.search.engine import Cutoff
from huim.search.goal import Goal
from huim.search.projection.bounds import largest_gains
from huim.search.projection.passing import least_utility
from huim.search.projection.state import DENSE, LIVE, OUT, Constraints, Level, Node, Work
from huim.search.totals import ItemTotals
from huim.support.arrays import Ints

BUILD_COST = (
    8  # an entry of a common item's branch is built into levels, where a rare item's is mostly only read
)


def goes_by_gains(totals: ItemTotals, goal: Goal, codes: Ints, floor: int) -> bool:
    """Tell whether the root should branch on the largest totals first, and not on the rarest items.

    Those branches are the largest, but once they are done the others may have too little left to be visited.
    """
    codes = codes[np.argsort(totals.gains[codes])]
    sizes = totals.twu[codes].astype(float)
    return bool(BUILD_COST * sizes[branches_at_root(totals, goal, codes) >= floor].sum() < sizes.sum())


def reach_at_root(totals: ItemTotals, goal: Goal) -> Ints:
    """Return the most that an itemset with each item can earn, or average."""
    included, room = list(goal.include), goal.max_length - len(goal.include)
    reach = np.maximum(totals.gains, totals.twu // 2) if goal.average else totals.twu.copy()
    if 0 < room < len(reach):
        others = np.partition(np.where(totals.counts >= goal.min_support, totals.gains, 0), -room)[-room:]
        reach = np.minimum(reach, totals.gains + totals.gains[included].sum() + others[1:].sum())
    reach[included] = totals.twu[included]
    return reach


def branches_at_root(totals: ItemTotals, goal: Goal, codes: Ints) -> Ints:
    """Return what `bound_branches` would give the root, if its items are these."""
    gains, length = totals.gains[codes], len(goal.include)
    alone, others = gains + totals.gains[list(goal.include)].sum(), max(0, goal.max_length - length - 1)
    largest = np.maximum.accumulate(np.append(0, gains))[:-1]
    if goal.average:
        return np.asarray(np.maximum(alone // (length + 1), largest * (others > 0)))
    return np.where(largest <= MAX_TOTAL // (others + 1), alone + largest * others, MAX_TOTAL)


@compiled
def drop_weak(node: Node, work: Work, constraints: Constraints, cutoff: Cutoff) -> None:
    """Drop the candidates that reach the floor at no length."""
    candidates, live, raising = work.candidates[: node.candidates], 0, 0
    for candidate in candidates:
        work.spare[live] = candidate.gains
        live += candidate.role == LIVE
        raising += (candidate.role == LIVE) & (candidate.gains > node.floor)
    # An average is highest with just the totals above it, to which a candidate from below adds one.
    fewest, most = min(live, max(1, constraints.min_length - node.length)), min(live, node.room)
    added = min(max(raising, fewest), most) if constraints.average else most
    one_more = min(max(raising + 1, fewest), most) if constraints.average else most
    if added == 0:
        return
    longer_total, longer_least = largest_gains(work.spare[:live], work.ordered[:one_more])
    total, least = largest_gains(work.spare[:live], work.ordered[:added])
    shortest = least_utility(node.length + fewest, node.floor, constraints, cutoff)
    needed = least_utility(node.length + added, node.floor, constraints, cutoff)
    longer_needed = least_utility(node.length + one_more, node.floor, constraints, cutoff)
    node.may_exceed = raising > fewest
    for candidate in candidates:
        if candidate.role != LIVE:
            continue
        gains = candidate.gains
        surplus = candidate.prefix + max(
            total - max(0, least - gains) - needed,
            longer_total - max(0, longer_least - gains) - longer_needed,
        )
        if surplus < 0 or candidate.bound < shortest:
            candidate.role = OUT
        node.may_exceed |= surplus > 0


@compiled
def bound_branches(level: Level, node: Node, work: Work, constraints: Constraints) -> None:
    """Bound each branch of a new level, by the largest total below it. With `average`, bound its average."""
    largest, others = 0, node.room - 1
    for item, code in enumerate(level.codes[: node.live]):
        candidate = work.candidates[work.places[code]]
        alone = candidate.prefix + candidate.gains
        if constraints.average:
            bound = max(alone // (node.length + 1), largest * (others > 0))
        else:
            bound = alone + largest * others if largest <= MAX_TOTAL // node.room else MAX_TOTAL
        level.bounds[item] = bound if node.layout == DENSE else min(bound, level.bounds[item])
        largest = max(largest, candidate.gains)
