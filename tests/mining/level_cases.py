"""Seeded random queries with `levels` and `average`, and the reference's answers."""

from fractions import Fraction

import huim
from tests import reference
from tests.mining.random_cases import random_baskets, random_query


def random_case(rng):
    """Return data with an uneven tree, a query, and the expected rows as `unordered` gives them."""
    baskets = [
        {f"a{item}": value for item, value in basket.items()}
        for basket in random_baskets(rng, rng.choice([3, 4]))
    ]
    baskets = [basket for basket in baskets if basket] or [{"a0": 1}]
    parents = {f"b{number}": f"c{rng.randrange(2)}" for number in range(4) if rng.random() < 0.7}
    for place, item in enumerate(sorted({item for basket in baskets for item in basket})):
        if place == 0 or rng.random() < 0.8:
            parents[item] = rng.choice(["b0", "b1", "b2", "b3", "c0"])
    data = huim.read(baskets, taxonomy=parents)
    average, levels = rng.choice(
        [(True, None), (False, "mixed"), (False, "same"), (True, "mixed"), (True, "same")]
    )
    parents = parents if levels else {}
    longer = reference.with_categories(baskets, parents)
    table = {
        items: (total // (len(items) if average else 1), n)
        for items, (total, n) in reference.occurring(longer).items()
    }
    query = random_query(rng, longer, table)
    levels = "same" if levels and query["kind"] == "closed" else levels
    depths = {
        label: -1 if label[0] == "a" else len(reference.ancestors(parents, label))
        for one in longer
        for label in one
    }
    query["include"] = query.get("include", [])[:1]
    above = {
        *query["include"],
        *(up for label in query["include"] for up in reference.ancestors(parents, label)),
    }
    query["exclude"] = [label for label in query.get("exclude", []) if label not in above]
    top_k = query.pop("top_k", 10**6)
    rows = reference.mine(
        baskets, average=average, parents=parents, levels=depths if levels == "same" else None, **query
    )
    query |= {
        "average": average,
        "levels": levels,
        "top_k": top_k if top_k < len(rows) or rng.random() < 0.3 else None,
    }
    query["min_utility"] = query.get("min_utility", None if "item_min_utility" in query else 0)
    return data, query, unordered(rows[:top_k], query)


def unordered(rows, query):
    """Categories sort by level, and the reference's by label. So keep the order of ranks, but not of ties."""
    ranks = [
        (Fraction(utility, len(items) if query["average"] else 1), len(items)) for items, utility, _ in rows
    ]
    sure = {
        (frozenset(items), *rest)
        for rank, (items, *rest) in zip(ranks, rows, strict=True)
        if rank != ranks[-1] or not query["top_k"]
    }
    return ranks, sure
