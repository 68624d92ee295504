"""Invented shops."""

import random
from datetime import date, timedelta
from pathlib import Path

import polars as pl

GROCERIES = Path(__file__).parents[2] / "examples" / "groceries.csv"


def random_baskets(seed, size=None):
    """Common and rare items, some at a loss or for nothing."""
    chance = random.Random(seed)
    odds = {f"i{number:02}": chance.choice([0.5, 0.2, 0.05, 0.01]) for number in range(chance.randint(2, 30))}
    prices = {item: chance.choice([-2, 0, 1, 1, 3, 3, 20]) for item in odds}
    size = size or chance.choice([1, 3, 20, 150])
    baskets = [{item: prices[item] for item in odds if chance.random() < odds[item]} for _ in range(size)]
    return [*filter(None, baskets), {"i00": 5, "i01": 5}]


def lines(baskets, **columns):
    """Return order lines. Each of `columns` maps the items to a value."""
    rows = [(order, *line) for order, basket in enumerate(baskets) for line in basket.items()]
    frame = pl.DataFrame(rows, ["order", "item", "profit"], orient="row")
    return frame.with_columns(
        pl.col("item").replace_strict(values, default=None).alias(name) for name, values in columns.items()
    )


def dated(baskets):
    """Return order lines, with ten baskets a day."""
    days = {order: date(2025, 1, 1) + timedelta(order // 10) for order in range(len(baskets))}
    return lines(baskets).with_columns(date=pl.col("order").replace_strict(days))


def paired(size, seed=0):
    """Each of 20 devices sells with its own refill, among best sellers that go with anything."""
    chance, baskets = random.Random(seed), []
    for _ in range(size):
        number, staples = chance.randrange(20), chance.sample(range(8), chance.randint(0, 2))
        baskets.append({f"device {number}": 9, f"refill {number}": 4, **{f"staple {s}": 2 for s in staples}})
    return baskets


def offered(offers, cart, n=5):
    return offers.recommend(cart, n)["offer"].to_list()
