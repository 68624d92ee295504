"""Time advice, measures, rules, explanations and the report, on tiny and on large answers.

    python benchmarks/analysis.py DATA [--case retail]

DATA is the folder with cases.json. Times are in milliseconds, the best of three, with kernels compiled.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import HUIM, best_run, best_time, print_table

import huim
from huim.report import render

GROCERIES = Path(__file__).parents[1] / "examples" / "groceries.csv"
ITEMSETS_FOR_RULES = 10_000

Case = tuple[Callable[[], huim.Transactions], dict[str, Any]]


def cases(data: Path) -> dict[str, Case]:
    """Return how to get each case's baskets, and its query."""
    retail = partial(huim.read, data / "sales" / "online_retail.csv.gz")
    mushroom, connect = (
        partial(huim.read, data / "benchmark" / f"{name}.txt.gz") for name in ("mushroom", "connect")
    )
    wide = partial(huim.generate, items=200_000, patterns=50_000)
    bundles = {"top_k": 10_000, "min_length": 2}
    return {
        "groceries, overview": (partial(huim.read, GROCERIES), {}),
        "retail, top 100 without DOT": (retail, {"top_k": 100, "exclude": "DOT"}),
        "retail, top 10,000": (retail, {"top_k": 10_000}),
        "retail, top 10,000 without DOT": (retail, {"top_k": 10_000, "exclude": "DOT"}),
        "connect, top 100": (connect, {"top_k": 100}),
        "mushroom, a million": (mushroom, {"min_utility": 100_000}),
        "generated, 100,000 baskets": (partial(wide, baskets=100_000), bundles),
        "generated, a million baskets": (partial(wide, baskets=1_000_000), bundles),
    }


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * best_time(work, budget=2)[0]


def features(result: huim.Itemsets) -> dict[str, Callable[[], object]]:
    return {
        "advice": result.advice,
        "measures": result.measures,
        "rules": result[:ITEMSETS_FOR_RULES].rules,
        "explain": partial(huim.explain, result.transactions, result[0].itemset),
        "report": partial(render, result),
    }


def in_python(chosen: dict[str, Case]) -> None:
    warm_up = features(huim.mine(GROCERIES))
    for work in warm_up.values():
        work()
    rows = []
    for name, (load, query) in chosen.items():
        seconds, transactions = best_time(load, budget=1)
        result = huim.mine(transactions, **query)
        length = len(result.found.items) / len(result)
        rows.append(
            [name, len(result), length, 1000 * seconds, *map(milliseconds, features(result).values())]
        )
    print_table("In Python", ["case", "itemsets", "length", "read", *warm_up], rows)


def through_the_command(file: Path, items: list[str]) -> None:
    with TemporaryDirectory() as folder:
        commands = {
            "count --top-k 1": ["count", file, "--top-k", 1],
            "mine": ["mine", file],
            "mine -o report.html": ["mine", file, "-o", Path(folder, "report.html")],
            "rules": ["rules", file],
            "explain": ["explain", file, *items],
        }
        runs = {name: best_run([*HUIM, *words]) for name, words in commands.items()}
    rows = [[name, 1000 * run.seconds, run.peak_bytes / 1e6] for name, run in runs.items()]
    print_table(f"The command, on {file.name}", ["command", "ms", "peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--case", default="", metavar="TEXT", help='only rows whose name has this, or "command"'
    )
    arguments = parser.parse_args()
    if chosen := {name: case for name, case in cases(arguments.data).items() if arguments.case in name}:
        in_python(chosen)
    if arguments.case in "command":
        through_the_command(GROCERIES, ["Red Wine", "Brie"])
        through_the_command(arguments.data / "sales" / "online_retail.csv.gz", ["85099B", "22386"])


if __name__ == "__main__":
    main()
