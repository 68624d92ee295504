"""Whether an itemset's utility and length pass: the kernels' side of `Goal.passes`."""

from huim.compiled import compiled, inlined
from huim.search.data import MAX_TOTAL
from huim.search.engine import Cutoff
from huim.search.projection.state import Constraints


@inlined
def passes(utility: int, length: int, threshold: int, constraints: Constraints, cutoff: Cutoff) -> bool:
    if (
        utility < max(threshold, cutoff.utility)
        or not constraints.min_length <= length <= constraints.max_length
    ):
        return False
    return not constraints.average or utility >= least_utility(length, threshold, constraints, cutoff)


@compiled
def least_utility(length: int, threshold: int, constraints: Constraints, cutoff: Cutoff) -> int:
    """Return what an itemset of this length must earn, to reach both the threshold and the cutoff."""
    whole = max(threshold, cutoff.utility)
    if not constraints.average:
        return whole
    if whole > MAX_TOTAL // length:
        return MAX_TOTAL
    if whole > cutoff.utility:
        return whole * length
    loses_ties = 0 < len(cutoff.items) < length
    return whole * length + (cutoff.remainder * length + cutoff.length - 1 + loses_ties) // cutoff.length
