"""Each kind of ordinary use, on small data, so that `compile` meets every kernel with its argument types.

A new verb, or an option with kernels of its own, gets a line here. A test checks that no kernel is missed.
"""

from pathlib import Path
from typing import Any

import polars as pl

import huim
from huim.generator import export

# One for each form of the search. The wide data has too many items for a dense root, and the narrow has not.
QUERIES: list[dict[str, Any]] = [
    {},
    {"min_utility": "1%"},
    {"min_utility": "1%", "kind": "closed"},
    {"min_utility": "1%", "kind": "maximal"},
    {"top_k": 10, "min_bond": 0.01},
    {"top_k": 10, "min_support": 100},
    {"min_utility": "1%", "algorithm": "hui-miner"},
    {"min_utility": "1%", "algorithm": "peahui"},
    {"min_utility": "1%", "min_support": 2, "algorithm": "sfmhui"},
]


def rehearse(folder: Path) -> None:
    """Use all of the library. The files go into the folder."""
    for n_items in (20, 300):
        sales = _read(huim.generate(baskets=1000, items=n_items, basket_length=5, seed=1), folder)
        _search(sales)
        _analyse(sales, folder)


def _read(generated: huim.Transactions, folder: Path) -> huim.Transactions:
    (folder / "sales.txt").write_bytes(b"".join(text.tobytes() for text in export.spmf_text(generated)))
    huim.read(folder / "sales.txt")
    lines = pl.concat(export.order_lines(generated))
    huim.read(lines)
    lines.sample(fraction=1, shuffle=True, seed=1).write_csv(folder / "sales.csv")
    huim.inspect(folder / "sales.csv")
    return huim.read(folder / "sales.csv")


def _search(sales: huim.Transactions) -> None:
    for query in QUERIES:
        huim.mine(sales, **query)
        huim.count(sales, **query or {"top_k": 10})
    first, *others = huim.mine(sales).to_polars()["itemset"][0]
    huim.mine(sales, include=[first], exclude=others, top_k=10)
    huim.explain(sales, [first, *others])


def _analyse(sales: huim.Transactions, folder: Path) -> None:
    best = huim.mine(sales)
    best.measures()
    best.advice()
    best.rules().write(folder / "rules.csv")
    for name in ("best.txt", "best.csv", "best.jsonl"):
        best.write(folder / name)
