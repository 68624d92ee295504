"""Scales, with few enough ticks that their labels stay apart on a phone."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

MOST_STEPS = 4


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()
    title: str = ""
    is_log: bool = False

    def at(self, value: float) -> float:
        """Return how far along a value is, as a percentage."""
        low, high, value = (math.log(one) if self.is_log else one for one in (self.low, self.high, value))
        return round(100 * (value - low) / ((high - low) or 1), 2)

    @property
    def characters(self) -> int:
        return max((len(text) for _, text in self.ticks), default=0)


def around_zero(values: Iterable[float], title: str = "") -> Axis:
    """Return a scale that just holds the values and zero."""
    ends = [0, *values]
    return Axis(min(ends), max(ends), title=title)


def ticked(
    values: Iterable[float],
    write: Callable[[float, int], str],
    title: str = "",
    steps: int = MOST_STEPS,
    least_step: float = 0,
) -> Axis:
    """Return a scale that holds the values and zero, and ends on round ticks. `write` is given the places."""
    low, high, *_ = around_zero(values)
    rough = max((high - low) / steps, least_step) or 1
    power = math.floor(math.log10(rough))
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10.0**power) >= rough)
    first = math.floor(low / step)
    ticks = [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
    places = max(0, -math.floor(math.log10(step)))
    return Axis(ticks[0], ticks[-1], [(tick, write(tick, places)) for tick in ticks], title)


def for_counts(counts: Sequence[int], title: str) -> Axis:
    """Return a scale of whole numbers, which goes by tens where the counts are far apart."""
    least, most = min(counts, default=0), max(counts, default=0)
    if not least or most <= 30 * least:
        return ticked(counts, lambda tick, _: f"{tick:,.0f}", title, least_step=1)
    first, last = math.floor(math.log10(least)), math.ceil(math.log10(most))
    powers = range(first, last + 1, math.ceil((last - first) / MOST_STEPS))
    return Axis(10**first, 10**last, [(10**power, f"{10**power:,}") for power in powers], title, is_log=True)
