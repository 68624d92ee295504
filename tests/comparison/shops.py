"""Made-up shops with planted differences."""

import random
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

import huim

FILLERS = [f"f{number:02}" for number in range(40)]


class Visit(NamedTuple):
    day: date
    customer: int | None
    store: str
    items: dict


def visits(extras, size=4000, seed=0, customers=800, first=date(2025, 1, 1), days=365, stores="ABC"):
    """Random baskets, to which `extras(visit)` adds: a dict from a string of one-letter items to its odds."""
    chance, made = random.Random(seed), []
    for number in range(size):
        customer = chance.randrange(customers)
        items = dict.fromkeys(chance.sample(FILLERS, chance.randint(1, 6)), 1)
        visit = Visit(
            first + timedelta(number * days // size), customer, stores[customer % len(stores)], items
        )
        for letters, odds in extras(visit).items():
            if chance.random() < odds:
                items.update({letter: chance.randint(1, 5) for letter in letters})
        made.append(visit)
    return made


def lines(made):
    rows = [
        (number, visit.day, visit.customer, visit.store, item, amount)
        for number, visit in enumerate(made)
        for item, amount in visit.items.items()
    ]
    columns = ["order", "date", "customer", "store", "item", "utility"]
    return pl.DataFrame(rows, columns, orient="row", infer_schema_length=None)


def shop(extras, **details):
    return huim.read(lines(visits(extras, **details)), keep="store")


def found(comparison, *columns):
    """Return each row's group and letters, and any further columns."""
    return [(row["group"], "".join(row["itemset"]), *(row[name] for name in columns)) for row in comparison]
