"""What the keywords' declarations are made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any

Amount = int | float | Decimal | Fraction | str
PerItem = Mapping[Any, Amount] | str | PathLike[str]


@dataclass(frozen=True)
class Flag:
    """A keyword's help, for docstrings and `--help` alike, and how it is typed. A `bool` takes no value."""

    help: str
    metavar: str | None = None
    type: Callable[[str], Any] = str
    choices: tuple[str, ...] = ()
    repeated: bool = False
    """The flag may be given several times, and the keyword takes a list."""


def as_list(values: Any) -> list[Any]:
    """Return what a repeatable keyword was given as a list: no value, one, or several."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | bytes) else [values]


def tables_in(tables: Any) -> list[Any]:
    """Like `as_list`, for a keyword that takes tables. A data frame is one value, though it is iterable."""
    return list(tables) if isinstance(tables, list | tuple) else [] if tables is None else [tables]


def those_of(keywords: type, options: Mapping[str, Any]) -> Any:
    """Return the options that are keys of this `TypedDict`."""
    return {name: options[name] for name in keywords.__annotations__ if name in options}


def other_than(keywords: type, options: Mapping[str, Any]) -> Any:
    return {name: value for name, value in options.items() if name not in keywords.__annotations__}
