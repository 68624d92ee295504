"""Utility against support, with a point for each itemset."""

from typing import Any

import polars as pl

from huim.report.best import Best
from huim.report.style import COLORS, Figure, as_text, axis, figure

NAMED_ITEMS, NUMBERED_POINTS = 6, 3
KINDS = {
    "Well spread": {"color": COLORS[0], "symbol": "circle"},
    "Rests on one item": {"color": COLORS[1], "symbol": "diamond"},
    "Rests on one order": {"color": COLORS[3], "symbol": "x"},
}


def scatter(best: Best, characters: int) -> Figure:
    points = best.numbers.select(
        x="count",
        y=pl.col("utility").cast(pl.Float64),
        text=pl.Series(
            [str(rank) if rank <= NUMBERED_POINTS else "" for rank in range(1, best.found.size + 1)]
        ),
        hovertext=pl.Series(
            [_hover(best, row, characters) for row in range(best.found.size)], dtype=pl.String
        ),
        kind=pl.when("rests_on_one_order").then(2).when("rests_on_one_item").then(1).otherwise(0),
    )
    traces = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "name": name,
            **points.filter(kind=kind).drop("kind").to_dict(as_series=False),
            "textposition": "top center",
            "marker": {"size": 9, "opacity": 0.7, **marker},
            "hoverinfo": "text",
            "cliponaxis": False,
        }
        for kind, (name, marker) in enumerate(KINDS.items())
    ]
    return figure(
        traces,
        height=400,
        margin={"l": 4, "r": 12, "t": 16, "b": 4},
        showlegend=points["kind"].sum() > 0,
        legend={"orientation": "h", "y": 1.03, "yanchor": "bottom"},
        xaxis=axis("Baskets that hold it (support)", **_count_scale(best.found.counts.tolist())),
        yaxis=axis("Utility"),
    )


def _hover(best: Best, row: int, characters: int) -> str:
    parts, texts = best.parts[row], best.texts
    lines = [f"<b>{row + 1}. Utility {texts['utility'][row]}</b>"]
    lines += [f"Baskets: {texts['count'][row]} ({texts['support'][row]})"]
    lines += [as_text(best.captions[part.code], characters) for part in parts[:NAMED_ITEMS]]
    if len(parts) > NAMED_ITEMS:
        lines.append(f"and {len(parts) - NAMED_ITEMS:,} more")
    return "<br>".join(lines)


def _count_scale(counts: list[int]) -> dict[str, Any]:
    """Choose a scale on which the points spread out, and whose ticks are whole numbers."""
    least, most = min(counts, default=1), max(counts, default=1)
    if most > 30 * least:
        ticks = [step * 10**power for power in range(10) for step in (1, 3)]
        return {"type": "log", "tickvals": ticks, "tickformat": ","}
    return {"tickformat": ",", **({"dtick": 1} if most - least < 8 else {})}
