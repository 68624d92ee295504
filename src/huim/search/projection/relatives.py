"""Searching among items and their categories: keeping relatives apart, and counting their money once.

An item of a level is *covered* if a category that covers it (see `Tree`) has a lower number there. Wherever
the item may be added, so may that category, and a row's bound need count only the category. Descendants are
therefore branched on first. Their rows are among their ancestors', so they are candidates only where those
are: the pruning goes from the top down.
"""

from huim.compiled import inlined, kernel
from huim.search.categories import Tree, conflict
from huim.search.projection.choose import score_shift
from huim.search.projection.dense import marked_gains
from huim.search.projection.entries import prefetch_row
from huim.search.projection.state import DENSE, OUT, Level, Node, Work, level_of
from huim.support.arrays import Array, Codes, Ints


@inlined
def bound_once(tree: Tree, level: Level, parent: Node, node: Node, work: Work, is_bounded: bool) -> None:
    """Bound the picks by their items that are not covered. If they have bounds, keep the lower of each."""
    item, counted, node.bound = node.below, 0, 0
    is_covered = node.adds != 0 and level.covered[item] != 0
    for other in range(item if parent.layout == DENSE else 0):
        counted |= (1 - level.covered[other]) << other
    picks = work.picks[: node.picked]
    for i, pick in enumerate(picks):
        prefetch_row(level, picks, i)
        bound = pick.prefix - (max(0, level.utilities[pick.begin + pick.stop]) if is_covered else 0)
        if parent.layout == DENSE:
            bound += marked_gains(level.utilities[pick.begin :], counted)
        else:
            for entry in range(pick.begin, pick.begin + pick.stop):
                bound += max(0, level.utilities[entry]) * (1 - level.covered[level.items[entry]])
        if not is_bounded or bound < pick.bound:
            pick.bound, pick.least = max(0, bound), 0
        node.bound += pick.bound


@inlined
def drop_relatives(tree: Tree, codes: Codes, node: Node, work: Work) -> None:
    """Drop the candidates that conflict with the branch's item, and put descendants before ancestors."""
    shift = score_shift(node)
    for candidate in work.candidates[: node.candidates]:
        code = codes[candidate.item]
        if node.adds and conflict(tree, code, codes[node.below]):
            candidate.role, candidate.count = OUT, 0
        candidate.score = max(0, candidate.bound - (tree.depths[code] << shift))


@inlined
def has_relative(tree: Tree, code: int, codes: Codes, node: Node, work: Work) -> bool:
    """Tell whether another of the node's candidates conflicts with this code."""
    for candidate in work.candidates[: node.candidates]:
        other = codes[candidate.item]
        if candidate.count and other != code and conflict(tree, code, other):
            return True
    return False


@inlined
def go_together(tree: Tree, codes: Codes) -> bool:
    """Tell whether no two of these conflict."""
    for i, code in enumerate(codes):
        for other in codes[:i]:
            if conflict(tree, code, other):
                return False
    return True


@inlined
def list_conflicts(tree: Tree, codes: Codes) -> int:
    """Return, for up to eight codes, a byte each that marks the earlier ones that it conflicts with."""
    conflicts = 0
    for i, code in enumerate(codes):
        for j, other in enumerate(codes[:i]):
            conflicts |= conflict(tree, code, other) << (8 * i + j)
    return conflicts


@inlined
def mark_covered(tree: Tree, level: Level, node: Node, places: Codes) -> None:
    """Fill a new level's `covered`. `places` holds leftovers for the codes that are not yet met."""
    for item, code in enumerate(level.codes[: node.live]):
        places[code], above, is_covered = item, tree.parents[code], False
        while above >= 0 and tree.covers[above] and not is_covered:
            is_covered = 0 <= places[above] < item and level.codes[places[above]] == above
            above = tree.parents[above]
        level.covered[item] = is_covered


@kernel
def mark_root(tree: Tree, root: Array, memory: Ints, places: Codes) -> None:
    mark_covered(tree, level_of(root[0], memory), root[0], places)
