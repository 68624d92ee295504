"""Seeded random baskets and queries."""

import random


def random_baskets(rng: random.Random, longest=9):
    """Baskets of any density, with mixed signs, zeros, ties, repeats and refunds."""
    n_items = rng.choice([1, 3, 6, 10, 12, 20, 40, 90, 300])
    values = rng.choice(
        [(1,), (0, 1), (0, 0, 5), range(1, 10), range(-4, 10), range(-9, 9), range(1, 10**12)]
    )
    weights = [rng.random() ** rng.choice([0, 2, 6]) + 1e-3 for _ in range(n_items)]
    everywhere = rng.sample(range(n_items), min(n_items, rng.choice([0, 0, 1, 2])))
    baskets = []
    for _ in range(rng.choice([1, 2, 5, 15, 40, 80])):
        items = rng.choices(range(n_items), weights, k=rng.randint(0, longest - len(everywhere))) + everywhere
        basket = {item: rng.choice(values) for item in items}
        baskets.append(basket)
        if rng.random() < 0.2:
            sign = rng.choice([1, 1, -1]) if min(values[:1]) < 0 else 1
            baskets.append({item: sign * value for item, value in basket.items()})
    return baskets


def random_query(rng: random.Random, baskets, table):
    """Any combination of options that is no contradiction. `table` is `reference.occurring(baskets)`."""
    items = sorted({item for basket in baskets for item in basket})
    utilities = sorted((max(0, utility) for utility, _ in table.values()), reverse=True) or [0]

    def threshold():
        return utilities[int(len(utilities) * rng.random() ** 3)]

    query = {}
    if rng.random() < 0.7:
        query["min_utility"] = threshold()
    if rng.random() < 0.25:
        listed = [item for item in items if "min_utility" not in query or rng.random() < 0.6]
        query["item_min_utility"] = {item: threshold() for item in listed}
    query["kind"] = rng.choice(["all", "all", "closed", "maximal" if query else "closed"])
    if rng.random() < 0.35 or len(query) == 1:
        query["top_k"] = rng.choice([1, 2, 5, 20, 100, 700])
    if rng.random() < 0.3:
        query["min_support"] = rng.randint(1, 4)
    if rng.random() < 0.3:
        query["min_length"] = rng.randint(1, 5)
    if rng.random() < 0.3:
        query["max_length"] = query.get("min_length", 2) + rng.randint(0, 3)
    if rng.random() < 0.2:
        query["min_bond"] = rng.choice([0.05, 0.1, 0.25, 1 / 3, 0.5, 1])
    if rng.random() < 0.2:
        basket = list(rng.choice(baskets))
        query["include"] = rng.sample(basket, min(len(basket), rng.randint(1, 2), query.get("max_length", 2)))
    if rng.random() < 0.2:
        others = [item for item in items if item not in query.get("include", ())]
        query["exclude"] = rng.sample(others, min(len(others), rng.randint(1, 3)))
    return query


def random_tree(rng: random.Random, n_items):
    """Return `{child: parent}` for an uneven tree. Categories are numbered after the items, in any order."""
    categories = rng.sample(range(n_items, n_items + (size := rng.choice([1, 3, 6, 30]))), size)
    parents = {item: rng.choice(categories) for item in range(n_items) if rng.random() < 0.85}
    tops = categories[: rng.randint(1, size)]
    middle = categories[len(tops) : (len(tops) + size) // 2]
    parents |= {category: rng.choice(tops) for category in middle}
    rest = categories[len(tops) + len(middle) :]
    return parents | {category: rng.choice(tops + middle + middle) for category in rest}
