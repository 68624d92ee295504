"""The best itemsets as bars, split by item."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from huim.report.best import Best, Part
from huim.report.style import COLORS, FAINT, Figure, as_text, axis, figure, hidden_axis, shortened

MOST_SEGMENTS = 5
LINE, BAR, GAP, AXIS = 17, 16, 14, 50  # pixels


class Segment(NamedTuple):
    caption: str
    utility: float
    color: str


def bars(best: Best, rows: int, characters: int) -> Figure:
    """Each bar stands under a key to its colours. The vertical axis counts pixels from the top."""
    colors: dict[int, str] = {}
    blocks: list[dict[str, Any]] = []
    notes, top, low, high = [], 0, 0.0, 0.0
    for rank, (parts, total) in enumerate(zip(best.parts[:rows], best.texts["utility"], strict=False), 1):
        segments = _segments(parts, best, colors)
        key = list(_key(rank, segments, characters))
        notes.append(_note("<br>".join(key), x=0, xref="paper", y=top, yanchor="top"))
        middle = top + len(key) * LINE + BAR / 2 + 2
        gains = losses = 0.0
        for caption, utility, color in segments:
            hover = f"{as_text(caption, characters)}: {utility:,.{best.transactions.scale}f} of {total}"
            blocks.append(
                {
                    "x": utility,
                    "y": middle,
                    "base": gains if utility > 0 else losses,
                    "color": color,
                    "hover": hover,
                }
            )
            gains, losses = gains + max(utility, 0), losses + min(utility, 0)
        notes.append(_note(f"<b>{total}</b>", x=gains, y=middle, xshift=4))
        top, low, high = int(middle + BAR / 2 + GAP), min(low, losses), max(high, gains)
    for_totals = ((high - low) or 1) * 14 / (characters - 14)
    return figure(
        [
            _trace(
                pl.DataFrame(
                    blocks,
                    dict.fromkeys(["x", "y", "base"], pl.Float64) | {"color": pl.String, "hover": pl.String},
                )
            )
        ],
        height=top + AXIS,
        margin={"l": 8, "r": 4, "t": 0, "b": AXIS},
        barmode="overlay",
        annotations=notes,
        xaxis=axis("Utility", range=[low, high + for_totals], showgrid=False, showline=True, linecolor=FAINT),
        yaxis=hidden_axis(top, 0),
    )


def _segments(parts: list[Part], best: Best, colors: dict[int, str]) -> list[Segment]:
    """Give each item a colour, the same in every bar. The least items of a long itemset share a segment."""
    own = len(parts) if len(parts) <= MOST_SEGMENTS else MOST_SEGMENTS - 1
    segments = [
        Segment(best.captions[code], utility, colors.setdefault(code, COLORS[len(colors) % len(COLORS)]))
        for code, utility in parts[:own]
    ]
    if rest := parts[own:]:
        segments.append(Segment(f"{len(rest):,} other items", sum(part.utility for part in rest), FAINT))
    return segments


def _key(rank: int, segments: list[Segment], characters: int) -> Iterator[str]:
    """Yield lines that name the segments."""
    line, used = f"<b>{rank}.</b>", 3
    for place, (caption, _, color) in enumerate(segments):
        size = len(shortened(caption, characters - 6)) + 3
        if place and used + size > characters:
            yield line
            line, used = "\N{FIGURE SPACE} ", 3
        line += f' <span style="color:{color}">■</span> {as_text(caption, characters - 6)} '
        used += size
    yield line


def _note(text: str, **place: Any) -> dict[str, Any]:
    return {"text": text, "showarrow": False, "align": "left", "xanchor": "left", "borderpad": 0, **place}


def _trace(blocks: pl.DataFrame) -> dict[str, Any]:
    return {
        "type": "bar",
        "orientation": "h",
        "width": BAR,
        **blocks.select("x", "y", "base", hovertext="hover").to_dict(as_series=False),
        "marker": {"color": blocks["color"].to_list(), "line": {"color": "white", "width": 1}},
        "hoverinfo": "text",
    }
