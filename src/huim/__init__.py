"""Find the product combinations that earn the most: exact high-utility itemset mining."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from huim.errors import HuimError, InputError, Interrupted, LimitError, OutputError, QueryError
from huim.support import forks  # noqa: F401 (it must see every fork)

if TYPE_CHECKING:
    from huim.analysis.explaining import explain
    from huim.api.mining import count, mine, stream
    from huim.api.thresholds import item_thresholds
    from huim.data.transactions import Transactions
    from huim.generator import generate
    from huim.readers import read
    from huim.results.inspection import inspect
    from huim.results.itemsets import Itemsets

# Each name is imported on first use, so that `huim --help` loads no NumPy, Numba or Polars.
_HOMES = {
    "Itemsets": "huim.results.itemsets",
    "Transactions": "huim.data.transactions",
    "count": "huim.api.mining",
    "explain": "huim.analysis.explaining",
    "generate": "huim.generator",
    "inspect": "huim.results.inspection",
    "item_thresholds": "huim.api.thresholds",
    "mine": "huim.api.mining",
    "read": "huim.readers",
    "stream": "huim.api.mining",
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
