"""The columns that the pages of `mine` and `bundles` share."""

import polars as pl

from huim.report.table import Column
from huim.report.wording import Money, figure, times, whole


def total(rows: pl.DataFrame, money: Money) -> Column:
    meaning = f"The {money.word} from these items, in the baskets that had them all."
    return Column(
        money.title, f"{meaning} Rows can share baskets, so do not add them up.", rows["utility"], money
    )


def against_chance(rows: pl.DataFrame) -> list[Column]:
    """Return how often the items were together, how often chance would have them so, and for how many."""
    columns = [
        Column("Baskets", "How many baskets (orders) had all of the items.", rows["count"], whole),
        Column(
            "By chance",
            "How many baskets would have them all if shoppers saw no link between them. It allows for "
            "popular items, and for large baskets, which hold a bit of everything.",
            rows["expected_count"],
            figure,
        ),
        Column(
            "Times chance",
            "Baskets, divided by those that chance would give. 1 means no link.",
            rows["adjusted_lift"],
            times,
        ),
        Column(
            "Customers",
            "How many different customers bought them together, as far as the data names them.",
            rows["customers"],
            whole,
        ),
    ]
    return [column for column in columns if column.values.count()]
