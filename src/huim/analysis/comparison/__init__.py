"""What differs between groups of baskets. docs/compare.md states the method.

A "candidate" is an itemset that is compared. Its "holders" are the baskets that have all its items, and its
"rate" is their share of a group's baskets. The "rest" is all the other groups together. A "difference" is a
candidate in a group whose rate is beyond chance: a "rise" above the rest's, or a "fall" below it. A "shopper"
is one customer within one group, or a basket that has no customer, and a "buyer" is a shopper with a holder.

`groups` and `sources` put the groups side by side, `candidates` chooses what to compare, `counting` counts it
in each group, `significance` finds the differences, `worth` their money, and `reasons` what lies behind each.
`comparing` runs these steps, and gives the record in `differences`.
"""
