"""Write seasons.csv: a made-up year of three shops' receipts, with bundles that depend on when and where.

Run `python examples/make_seasons.py`. The seed is fixed, so the file is the same each time.
"""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

from make_groceries import PRODUCTS

SEED = 11
ORDERS, CUSTOMERS = 2000, 450
FIRST_DAY, DAYS = date(2025, 1, 1), 365
STORES = ("Harbour", "Market", "Station")

PRICES = {name: product.price for name, product in PRODUCTS.items()}
PRICES |= {"Flour": 1.60, "Cinnamon": 2.90, "Matcha": 9.50, "Oat Milk": 2.10}
WEIGHTS = {name: product.weight for name, product in PRODUCTS.items()} | {
    "Flour": 8,
    "Cinnamon": 3,
    "Oat Milk": 8,
}


def meals(day: date, store: str, customer: int) -> dict[tuple[str, ...], float]:
    """Return the share of such orders that are for each meal."""
    return {
        ("Spaghetti", "Pesto", "Parmesan"): 0.08,
        ("Flour", "Butter", "Cinnamon"): 0.22 if day.month >= 10 else 0.03,
        ("Beef Burgers", "Burger Buns", "Charcoal"): 0.2 if 6 <= day.month <= 8 else 0.02,
        ("Matcha", "Oat Milk"): 0.09 if day.month >= 7 else 0,
        ("Smoked Salmon", "Bagels", "Cream Cheese"): 0.14 if store == "Harbour" else 0.03,
        ("Ribeye Steak", "Red Wine"): 0.9 if customer == 1 else 0,  # One regular's habit.
    }


def main() -> None:
    chance = random.Random(SEED)
    with Path(__file__).with_name("seasons.csv").open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["Receipt", "Date", "Store", "Customer", "Product", "Sales"])
        for number in range(ORDERS):
            day = FIRST_DAY + timedelta(number * DAYS // ORDERS)
            customer = 1 if chance.random() < 0.025 else chance.randint(2, CUSTOMERS)
            store = STORES[customer % len(STORES)]
            names = chance.choices(
                list(WEIGHTS), list(WEIGHTS.values()), k=1 + int(chance.expovariate(1 / 2.5))
            )
            for meal, share in meals(day, store, customer).items():
                names += meal * (chance.random() < share)
            for name in sorted(set(names)):
                out.writerow(
                    [number + 1, day, store, customer, name, f"{PRICES[name] * names.count(name):.2f}"]
                )


if __name__ == "__main__":
    main()
