"""Find the product combinations that earn the most: exact high-utility itemset mining."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from huim import forks  # noqa: F401 (it must see every fork)
from huim.errors import HuimError, InputError, Interrupted, LimitError, OutputError, QueryError

if TYPE_CHECKING:
    from huim.analysis.explanation import explain
    from huim.generator import generate
    from huim.inspection import inspect
    from huim.itemsets import Itemsets
    from huim.mining import count, mine, stream
    from huim.readers import read
    from huim.thresholds import item_thresholds
    from huim.transactions import Transactions

# Each name is imported on first use, so that `huim --help` loads no NumPy, Numba or Polars.
_HOMES = {
    "Itemsets": "huim.itemsets",
    "Transactions": "huim.transactions",
    "count": "huim.mining",
    "explain": "huim.analysis.explanation",
    "generate": "huim.generator",
    "inspect": "huim.inspection",
    "item_thresholds": "huim.thresholds",
    "mine": "huim.mining",
    "read": "huim.readers",
    "stream": "huim.mining",
}

__all__ = [
    "HuimError",
    "InputError",
    "Interrupted",
    "Itemsets",
    "LimitError",
    "OutputError",
    "QueryError",
    "Transactions",
    "count",
    "explain",
    "generate",
    "inspect",
    "item_thresholds",
    "mine",
    "read",
    "stream",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'huim' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
