"""Every keyword, declared once. The command makes its flags from these.

This module imports nothing heavy, so that `huim --help` is instant. A value of `None` means "not given".
"""

from huim.options.asking import QueryOptions, RunOptions
from huim.options.flag import Amount, Flag, PerItem
from huim.options.reading import ReadOptions

__all__ = ["Amount", "Flag", "Options", "PerItem", "QueryOptions", "ReadOptions", "RunOptions"]


class Options(ReadOptions, QueryOptions, RunOptions, total=False):
    """All that `mine`, `count` and `stream` take."""
