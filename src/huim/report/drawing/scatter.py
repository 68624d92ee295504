"""Utility against support, with a point for each itemset."""

from typing import NamedTuple

from huim.report.best import CHANCE, ONE_CUSTOMER, ONE_ITEM, ONE_ORDER, Best
from huim.report.drawing.axis import Axis, for_counts, ticked

UNMARKED = "No warning"
COLORS = {
    UNMARKED: "#14685f",
    CHANCE.label: "#8d999c",
    ONE_ITEM.label: "#d4ab1f",
    ONE_CUSTOMER.label: "#8566b8",
    ONE_ORDER.label: "#b0413e",
}


class Point(NamedTuple):
    x: int
    y: float
    hover: list[str]


class Kind(NamedTuple):
    """The points whose gravest mark is the same."""

    name: str
    color: str
    points: list[Point]

    @property
    def is_hollow(self) -> bool:
        return self.name == CHANCE.label


class Scatter(NamedTuple):
    kinds: list[Kind]
    x: Axis
    y: Axis

    @property
    def has_legend(self) -> bool:
        return any(kind.name != UNMARKED for kind in self.kinds)


def scatter(best: Best, rows: int) -> Scatter:
    counts = best.measures["count"].head(rows).to_list()
    utilities = best.measures["utility"].head(rows).cast(float).to_list()
    points: dict[str, list[Point]] = {name: [] for name in COLORS}
    for row, (count, utility) in enumerate(zip(counts, utilities, strict=True)):
        marks = [mark.label for mark in best.rows[row].marks]
        figures = [f"{best.money.title}: {best.money(utility)}", f"Baskets: {count:,}"]
        hover = [f"{row + 1}. {best.listing(row)}", *figures, *marks]
        points[marks[0] if marks else UNMARKED].append(Point(count, utility, hover))
    return Scatter(
        [Kind(name, COLORS[name], some) for name, some in points.items() if some],
        for_counts(counts, "Baskets"),
        ticked(utilities, best.money, best.money.title, least_step=10**-best.money.places),
    )
