"""What the keywords' declarations are made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any

Amount = int | float | Decimal | Fraction | str
PerItem = Mapping[Any, Amount] | str | PathLike[str]


@dataclass(frozen=True)
class Flag:
    """How a keyword appears on the command line. A `bool` flag takes no value."""

    help: str
    metavar: str | None = None
    type: Callable[[str], Any] = str
    choices: tuple[str, ...] = ()
    repeated: bool = False
