"""Write groceries.csv: three months of a made-up corner shop's till export, with planted bundles.

Run `python examples/make_groceries.py`. The seed is fixed, so the file is the same each time.
"""

import csv
import random
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

SEED = 7
ORDERS = 1100
FIRST_DAY, DAYS = date(2025, 3, 1), 92

# By category: name, price, cost, and how often it is picked on its own. Staples sell most and earn least.
SHELVES = {
    "Bakery": [
        ("White Bread", 1.45, 1.30, 70), ("Baguette", 1.90, 0.80, 14), ("Croissant", 1.30, 0.55, 16),
        ("Burger Buns", 2.20, 1.20, 4), ("Bagels", 2.60, 1.40, 6), ("Tortillas", 2.30, 1.25, 4),
    ],
    "Dairy": [
        ("Whole Milk", 1.25, 1.18, 90), ("Eggs", 2.95, 2.70, 50), ("Butter", 2.80, 2.45, 28),
        ("Cheddar", 3.90, 2.60, 12), ("Brie", 5.40, 2.90, 3), ("Parmesan", 5.90, 3.30, 3),
        ("Greek Yogurt", 2.40, 1.60, 15), ("Cream Cheese", 2.10, 1.20, 5),
    ],
    "Produce": [
        ("Bananas", 1.10, 1.16, 60), ("Apples", 2.30, 1.75, 26), ("Avocado", 1.50, 0.90, 12),
        ("Limes", 1.20, 0.65, 5), ("Tomatoes", 2.10, 1.50, 22), ("Potatoes", 1.95, 1.60, 24),
        ("Onions", 1.15, 0.90, 22), ("Grapes", 3.20, 2.00, 8), ("Basil", 1.60, 0.70, 3),
        ("Blueberries", 3.50, 2.30, 7),
    ],
    "Meat & Fish": [
        ("Chicken Breast", 6.50, 5.20, 16), ("Beef Burgers", 6.90, 4.10, 3), ("Minced Beef", 5.20, 3.90, 9),
        ("Bacon", 3.60, 2.50, 10), ("Smoked Salmon", 7.80, 4.30, 2), ("Ribeye Steak", 14.50, 10.40, 2),
    ],
    "Pantry": [
        ("Spaghetti", 1.40, 0.85, 12), ("Pesto", 3.30, 1.60, 3), ("Olive Oil", 8.90, 6.40, 4),
        ("Rice", 2.20, 1.70, 12), ("Salsa", 2.70, 1.35, 3), ("Barbecue Sauce", 2.90, 1.40, 2),
        ("Granola", 4.20, 2.50, 5), ("Honey", 4.80, 3.10, 3), ("Baked Beans", 0.95, 0.80, 16),
    ],
    "Snacks": [
        ("Crackers", 2.50, 1.20, 5), ("Tortilla Chips", 2.40, 1.15, 7), ("Dark Chocolate", 2.80, 1.60, 12),
        ("Salted Crisps", 1.70, 1.00, 18),
    ],
    "Drinks": [
        ("Red Wine", 12.50, 7.40, 5), ("Craft Beer", 9.60, 6.30, 5), ("Coffee Beans", 8.40, 5.20, 6),
        ("Orange Juice", 2.90, 2.15, 18), ("Sparkling Water", 0.90, 0.55, 18), ("Black Tea", 2.60, 1.80, 9),
    ],
    "Household": [
        ("Toilet Paper", 4.50, 4.05, 16), ("Dish Soap", 1.90, 1.35, 7), ("Charcoal", 7.50, 4.00, 1),
    ],
}  # fmt: skip

# The share of orders that are for each meal. Such an order has most of the meal's items.
BUNDLES = {
    ("Red Wine", "Brie", "Crackers", "Grapes"): 0.065,
    ("Beef Burgers", "Burger Buns", "Charcoal", "Barbecue Sauce"): 0.05,
    ("Smoked Salmon", "Bagels", "Cream Cheese"): 0.06,
    ("Spaghetti", "Pesto", "Parmesan"): 0.07,
    ("Tortilla Chips", "Salsa", "Avocado", "Limes"): 0.055,
    ("Granola", "Greek Yogurt", "Blueberries"): 0.05,
}


class Product(NamedTuple):
    sku: str
    name: str
    category: str
    price: float
    cost: float
    weight: int


PRODUCTS = {
    name: Product(f"{shelf:02}{place:03}", name, category, price, cost, weight)
    for shelf, (category, products) in enumerate(SHELVES.items(), 1)
    for place, (name, price, cost, weight) in enumerate(products, 101)
}


def shop(chance: random.Random) -> dict[str, int]:
    """Return one order's products and quantities."""
    weights = [product.weight for product in PRODUCTS.values()]
    names = chance.choices(list(PRODUCTS), weights, k=1 + int(chance.expovariate(1 / 3.2)))
    for bundle, share in BUNDLES.items():
        if chance.random() < share:
            names += [name for name in bundle if chance.random() < 0.88]
    chance.shuffle(names)
    return {name: chance.choices([1, 2, 3], [76, 19, 5])[0] for name in names}


def line(receipt: str, day: date, name: str, quantity: int) -> list[object]:
    sku, _, category, price, cost, _ = PRODUCTS[name]
    return [receipt, day, sku, name, category, quantity, f"{price:.2f}", f"{cost:.2f}"]


def main() -> None:
    chance = random.Random(SEED)
    with Path(__file__).with_name("groceries.csv").open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["Receipt", "Date", "SKU", "Product", "Category", "Quantity", "Unit Price", "Unit Cost"])
        for number in range(ORDERS):
            receipt, day = f"R{10001 + number}", FIRST_DAY + timedelta(number * DAYS // ORDERS)
            order = shop(chance)
            out.writerows(line(receipt, day, name, quantity) for name, quantity in order.items())
            if chance.random() < 0.012:
                out.writerow(line(f"{receipt}-C", day, chance.choice(list(order)), -1))


if __name__ == "__main__":
    main()
