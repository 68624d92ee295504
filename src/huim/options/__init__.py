"""Every keyword, declared once. Signatures, docstrings and the command's flags are made from these.

This module imports nothing heavy, so that `huim --help` is instant. A value of `None` means "not given".
"""

from huim.options.asking import QueryOptions, RunOptions
from huim.options.flag import Amount, Flag, PerItem, as_list, other_than, those_of
from huim.options.reading import ReadOptions

__all__ = [
    "FILE_KEYWORDS",
    "Amount",
    "Flag",
    "Options",
    "PerItem",
    "QueryOptions",
    "ReadOptions",
    "RunOptions",
    "as_list",
    "other_than",
    "those_of",
]


class Options(QueryOptions, ReadOptions, RunOptions, total=False):
    """All that `mine`, `count` and `stream` take."""


FILE_KEYWORDS = [
    name for name, hint in Options.__annotations__.items() if hint.__metadata__[0].metavar == "FILE"
]
"""Those whose values may be paths."""
