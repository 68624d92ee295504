"""What to offer with a cart. `docs/offers.md` has the method; these are its words, in the order of the work.

- sales: the baskets, newest first, each with its age (`sales`).
- history: what is kept of the sales to serve carts (`history`).
- core: the commonest items. Only they have a table of pairs, so memory stops growing there (`pairs`).
- affinity: how much one core item speaks for another, once all the others are allowed for (`pairs`).
- neighbours: the past baskets that are most like the cart (`candidates`).
- candidates: the most promising items of those baskets. Each is described by its clues (`candidates`).
- scorer: a small network that turns clues into a chance. It learns from carts with a hidden item (`scorer`).
- picks: the offers for a cart, each with its basis and the counts behind it (`picking`, `fallback`).

`recommender` puts these together. `carts` finds a cart's items, `fees` tells what is never offered, `reasons`
words the picks, and `trial` tries them on later baskets.
"""
