"""The first itemsets as bars, split by item."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from huim.report.best import Best
from huim.report.drawing.axis import Axis, around_zero
from huim.report.names import named_and_rest
from huim.report.table import Mark
from huim.support.wording import counted

BARS = 12
REST = "#b4bdbf"


class Segment(NamedTuple):
    name: str
    color: str
    base: float
    amount: float
    text: str


class Bar(NamedTuple):
    rank: int
    segments: list[Segment]
    total: str
    detail: str
    marks: Sequence[Mark]


class Bars(NamedTuple):
    bars: list[Bar]
    axis: Axis


def bars(best: Best, rows: int = BARS) -> Bars:
    drawn = [_bar(best, row) for row in range(min(rows, len(best)))]
    ends = (segment.base + segment.amount for bar in drawn for segment in bar.segments)
    return Bars(drawn, around_zero(ends, best.money.title + " per item" * best.is_by_average))


def caption(plot: Bars, best: Best) -> str:
    """Say how to read these bars, and nothing of what they do not have."""
    word, is_split = best.money.word, any(len(bar.segments) > 1 for bar in plot.bars)
    sentences = [
        f"Each bar is split into the {word} from each item, in the baskets that had them all."
        if is_split
        else f"The longer the bar, the more {word}."
    ]
    if best.is_by_average:
        sentences.append("The amounts are divided by the number of items.")
    if plot.axis.low < 0:
        sentences.append("What lies left of the line is below zero, and is taken off the total.")
    return " ".join(sentences)


def _bar(best: Best, row: int) -> Bar:
    total, count, length = (best.measures[name][row] for name in ("utility", "count", "length"))
    text = best.money.mean(total / length) if best.is_by_average else best.money(total)
    return Bar(
        row + 1, list(_segments(best, row)), text, f"in {counted(count, 'basket')}", best.rows[row].marks
    )


def _segments(best: Best, row: int) -> Iterator[Segment]:
    """Stack gains to the right of zero, and losses to its left. A long row's least items share a segment."""
    parts = best.by_size(row)
    named, rest = named_and_rest(parts)
    pieces = [(best.names[code].short, best.colors[code], utility) for code, utility in named]
    if rest:
        pieces.append((rest, REST, sum(part.utility for part in parts[len(named) :])))
    write, divisor = (best.money.mean, len(parts)) if best.is_by_average else (best.money, 1)
    ends = {True: 0.0, False: 0.0}
    for name, color, utility in pieces:
        amount = utility / divisor
        yield Segment(name, color, ends[amount > 0], amount, write(amount))
        ends[amount > 0] += amount
