"""Made-up sales with known bundles, for the tests and the benchmark."""

import random

import numpy as np
import polars as pl

import huim


def as_sales(baskets, customers=None, category=None, **columns):
    """Read baskets that are dicts. `columns` have a value for each basket, and `category` for each item."""
    columns |= {"customer": customers} if customers else {}
    rows = [
        {"order": number, "item": item, "utility": amount}
        | {name: values[number] for name, values in columns.items()}
        | ({"kind": category.get(item)} if category else {})
        for number, basket in enumerate(baskets)
        for item, amount in basket.items()
    ]
    keep = [name for name in columns if name not in ("customer", "date")]
    frame = pl.DataFrame(rows, infer_schema_length=None)
    return huim.read(
        frame, order="order", item="item", utility="utility", keep=keep or None, category=category and "kind"
    )


def small_shop(seed):
    """Return baskets and customers with overlapping families, common items, losses and huge orders."""
    chance = random.Random(seed)
    items = "abcdefghijkl"[: chance.choice([5, 8, 9, 10, 12 if seed % 5 == 0 else 7])]
    odds = {item: chance.choice([0.95, 0.5, 0.2, 0.2, 0.1, 0.1, 0.01]) for item in items}
    families = [chance.sample(items, chance.randint(2, 5)) for _ in range(chance.randint(1, 4))]
    prices = {item: chance.choice([10**3, 10**4, 10**5]) for item in items + "z"}
    losses, regulars = chance.choice([0, 0, 0.3, 1.5]), chance.choice([0, 60, 500])
    baskets, customers, lengths = [], [], chance.choice([(9,), (1, 2, 7, 8), (4, 9, 11, 12, 16, 17)])
    for _ in range(chance.choice([128, 512, 700, 900])):
        scale = chance.choice([0.5, 1, 1, 1, 2])
        chosen = {item for item in items if chance.random() < odds[item] * scale}
        for family in families:
            chosen |= {item for item in family if chance.random() < 0.95} if chance.random() < 0.15 else set()
        # Items that sell only once fill it up, or else its size would tell what it holds.
        spare = max(not chosen, chance.choice(lengths) - len(chosen))
        chosen = [*sorted(chosen), *(f"z{len(baskets)}-{number}" for number in range(spare))]
        size = chance.choice([1] * 60 + [200])
        baskets.append({i: size * chance.randint(-int(losses * prices[i[0]]), prices[i[0]]) for i in chosen})
        is_blank = seed % 2 and chance.random() < 0.3
        customers.append(None if is_blank else f"c{int(regulars * chance.random() ** 2)}")
    return baskets, customers if regulars else None


def planted_shop(seed, n_baskets=6000, n_items=400, n_bundles=10):
    """Return sales and their bundles, among baskets of very unequal size, postage and a costly habit."""
    rng = np.random.default_rng(seed)
    popularity = 1 / np.arange(5, n_items + 5) ** 0.8
    prices = np.ceil(rng.lognormal(5.5, 0.7, n_items)).astype(int)
    sizes = np.minimum(np.ceil(rng.lognormal(1.5, 1.0, n_baskets)), n_items // 3).astype(int)
    draws = np.argsort(rng.exponential(size=(n_baskets, n_items)) / popularity, axis=1)
    contents = [set(row[:size].tolist()) for row, size in zip(draws, sizes, strict=True)]
    unused = iter(rng.permutation(n_items).tolist())
    bundles = [[next(unused) for _ in range(2 + number % 3)] for number in range(n_bundles)]
    for bundle in bundles:
        for number in rng.choice(n_baskets, int(n_baskets * rng.uniform(0.012, 0.025)), replace=False):
            contents[number] |= set(bundle)
    baskets = [
        {f"i{item:03}": int(prices[item] * rng.integers(1, 4)) for item in items} for items in contents
    ]
    customers = [f"c{number}" for number in rng.integers(0, n_baskets // 5, n_baskets)]
    for number in rng.choice(n_baskets, 50, replace=False):
        baskets[number] |= {"caviar": 20_000, "champagne": 15_000}
        customers[number] = "gourmet"
    for basket in baskets:
        basket |= {"postage": 5_000} if len(basket) >= 16 else {}
    return as_sales(baskets, customers), {tuple(f"i{item:03}" for item in sorted(one)) for one in bundles}
