"""The keywords of `huim.read`."""

from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """How to read the data."""
