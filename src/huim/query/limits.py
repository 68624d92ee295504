"""`max_results` and `time_limit`, and what to say when one is met: on one machine, on Spark and for rules."""

from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple

from huim.errors import LimitError
from huim.query import numbers


class Limits(NamedTuple):
    max_results: float = inf
    time_limit: float = inf
    """In seconds."""
    noun: str = "itemsets"
    ways_out: str = ""
    """A sentence on the options that would make the work smaller."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Limits":
        most, seconds = options.get("max_results"), options.get("time_limit")
        return cls(
            inf if most is None else numbers.whole_number(most, "max_results", least=0),
            inf if seconds in (None, inf) else float(numbers.number(seconds, "time_limit")),
        )

    def check_size(self, size: int) -> None:
        if size > self.max_results:
            raise self.error(
                f"There are more than {self.max_results:,} {self.noun}, the limit that `max_results` sets."
            )

    def check_time(self, seconds: float) -> None:
        if seconds > self.time_limit:
            raise self.out_of_time()

    def out_of_time(self) -> LimitError:
        return self.error(f"The search ran past `time_limit={self.time_limit:g}`.")

    def out_of_memory(self) -> LimitError:
        return self.error(f"The {self.noun} would exhaust memory.")

    def error(self, cause: str) -> LimitError:
        return LimitError(f"{cause} {self.ways_out}".strip())
