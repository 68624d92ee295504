"""The projection engine: one depth-first search that answers every combination of options.

A *node* is an itemset, the *path*, with the baskets that hold it. Its *level* keeps those baskets as *rows*,
cut down to the items that could still be added; equal rows are merged. A level numbers its items from 0 and
branches on the highest first. The branch on item `i` goes on with the items below `i`, so each itemset is met
once.

Visiting a branch takes four steps:

1. Pick the rows that have the item, and bound what each could earn (`sparse`, `dense`, `bounds`).
2. Tally those bounds per item. An item whose tally is too low is in no result below (`sparse`, `dense`).
3. Choose and order the items that stay (`choose`).
4. Build the new level: as lists if it is wide (`sparse`), or else as bit masks and vectors (`dense`).

All subsets of a dense level's last few items are summed at once (`table`). `walk` holds the loop.

For closed itemsets a level also keeps *witnesses*: items that were branched on before. They are numbered
after the *live* items and never added. A node whose rows all have a witness is not closed, nor is any node
below it.
"""

from huim.search.projection.engine import Projection

__all__ = ["Projection"]
