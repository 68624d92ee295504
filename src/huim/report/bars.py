"""The best itemsets as bars, split by item.

Each bar stands under a key to its colours, of one or more lines. So the vertical axis counts pixels.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from huim.report.best import Best, Part
from huim.report.style import COLORS, FAINT, WIDE, Figure, as_text, axis, figure, hidden_axis
from huim.support.wording import counted

MOST_SEGMENTS = 5
LONGEST_NAME = 36
LINE, BAR, GAP, AXIS = 16, 16, 14, 50  # pixels


class Segment(NamedTuple):
    caption: str
    utility: float
    color: str


class PlacedSegment(NamedTuple):
    """A segment in its place."""

    segment: Segment
    base: float
    middle: float


def bars(best: Best, rows: int, characters: int) -> Figure:
    colors: dict[int, str] = {}
    blocks: list[PlacedSegment] = []
    texts, top = [], 0
    for row, parts in enumerate(best.parts[:rows]):
        segments = _segments(parts, best, colors)
        key = list(_key(row + 1, segments, characters))
        middle = top + len(key) * LINE + BAR // 2 + 3
        blocks += _stacked(segments, middle)
        end = sum(max(segment.utility, 0) for segment in segments)
        texts.append(_text("<br>".join(key), x=0, xref="paper", y=top, yanchor="top"))
        texts.append(_text(_total(best, row, characters), x=end, y=middle, xshift=4))
        top = middle + BAR // 2 + GAP
    ends = [0, *(block.base + block.segment.utility for block in blocks)]
    room_for_totals = 0.5 * ((max(ends) - min(ends)) or 1)
    return figure(
        [_trace(blocks, best)],
        height=top + AXIS,
        margin={"l": 8, "r": 4, "t": 0, "b": AXIS},
        barmode="overlay",
        annotations=texts,
        xaxis=axis("Utility", range=[min(ends), max(ends) + room_for_totals], showgrid=False, zeroline=False),
        yaxis=hidden_axis(top, 0),
    )


def _segments(parts: list[Part], best: Best, colors: dict[int, str]) -> list[Segment]:
    """Give each item a colour, the same in every bar. The least items of a long itemset share a segment."""
    own = parts if len(parts) <= MOST_SEGMENTS else parts[: MOST_SEGMENTS - 1]
    for code, _ in own:
        beside, uses = {colors.get(part.code) for part in own}, Counter(colors.values())
        colors.setdefault(code, min((color for color in COLORS if color not in beside), key=uses.__getitem__))
    segments = [Segment(best.captions[code], utility, colors[code]) for code, utility in own]
    if rest := parts[len(own) :]:
        segments.append(Segment(f"{len(rest):,} other items", sum(part.utility for part in rest), FAINT))
    return segments


def _stacked(segments: list[Segment], middle: int) -> Iterator[PlacedSegment]:
    """Stack gains to the right of zero, and losses to its left."""
    ends = {True: 0.0, False: 0.0}
    for segment in segments:
        yield PlacedSegment(segment, ends[segment.utility > 0], middle)
        ends[segment.utility > 0] += segment.utility


def _key(rank: int, segments: list[Segment], characters: int) -> Iterator[str]:
    """Yield lines that name the segments."""
    line, used = f"<b>{rank}.</b>", 3
    for place, (caption, _, color) in enumerate(segments):
        size = min(len(caption), LONGEST_NAME) + 3
        if place and used + size > characters:
            yield line
            line, used = "\N{FIGURE SPACE} ", 3
        line += f' <span style="color:{color}">■</span> {as_text(caption, LONGEST_NAME)} '
        used += size
    yield line


def _total(best: Best, row: int, characters: int) -> str:
    total = f"<b>{best.texts['utility'][row]}</b>"
    return f"{total} in {counted(best.numbers['count'][row], 'basket')}" if characters >= WIDE else total


def _text(text: str, **place: Any) -> dict[str, Any]:
    return {"text": text, "showarrow": False, "align": "left", "xanchor": "left", "borderpad": 0, **place}


def _trace(blocks: list[PlacedSegment], best: Best) -> dict[str, Any]:
    segments = [block.segment for block in blocks]
    return {
        "type": "bar",
        "orientation": "h",
        "width": BAR,
        "x": [segment.utility for segment in segments],
        "y": [block.middle for block in blocks],
        "base": [block.base for block in blocks],
        "marker": {"color": [segment.color for segment in segments], "line": {"color": "white", "width": 1}},
        "hovertext": [
            f"{as_text(caption, WIDE)}<br>{best.money(utility)}" for caption, utility, _ in segments
        ],
        "hoverinfo": "text",
    }
