"""The plots as Plotly's plain descriptions: each has its `data` and its `layout`."""

import html
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from huim.report.drawing.axis import Axis
from huim.report.drawing.bars import Bar, Bars
from huim.report.drawing.network import Arc, Network
from huim.report.drawing.scatter import Scatter

Figure = dict[str, Any]

INK, GRID = "#1d2a2f", "#e3e6e3"
CHARACTERS = 80
"""How many fit across a plot."""
LINE, BAR, GAP, AXIS, ROW = 16, 16, 14, 50, 30  # pixels


def bars_figure(plot: Bars) -> Figure:
    """Each bar stands under a key to its colours, of one or more lines. So the y axis counts pixels."""
    texts, middles, top = [], [], 0
    for bar in plot.bars:
        key = list(_key(bar))
        middle = top + len(key) * LINE + BAR // 2 + 3
        middles += [middle] * len(bar.segments)
        end = sum(max(segment.amount, 0) for segment in bar.segments)
        texts.append(_label("<br>".join(key), x=0, xref="paper", y=top, yanchor="top", bgcolor="white"))
        texts.append(_label(f"<b>{_text(bar.total)}</b> {bar.detail}", x=end, y=middle, xshift=4))
        top = middle + BAR // 2 + GAP
    segments = [segment for bar in plot.bars for segment in bar.segments]
    trace = {
        "type": "bar",
        "orientation": "h",
        "width": BAR,
        "x": [segment.amount for segment in segments],
        "y": middles,
        "base": [segment.base for segment in segments],
        "marker": {"color": [segment.color for segment in segments], "line": {"color": "white", "width": 1}},
        "hovertext": [_lines([segment.name, segment.text]) for segment in segments],
    }
    low, high = plot.axis.low, plot.axis.high
    room_for_totals = 0.5 * ((high - low) or 1)
    return _figure(
        [trace],
        height=top + AXIS,
        margin={"l": 8, "r": 4, "t": 0, "b": AXIS},
        barmode="overlay",
        annotations=texts,
        xaxis=_axis(plot.axis) | {"range": [low, high + room_for_totals], "showgrid": False},
        yaxis=_hidden_axis(top, 0),
    )


def scatter_figure(plot: Scatter) -> Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": kind.name,
            "x": [point.x for point in kind.points],
            "y": [point.y for point in kind.points],
            "hovertext": [_lines(point.hover) for point in kind.points],
            "marker": {
                "size": 9,
                "opacity": 0.7,
                "color": kind.color,
                "symbol": "circle" + "-open" * kind.is_hollow,
            },
            "cliponaxis": False,
        }
        for kind in plot.kinds
    ]
    return _figure(
        traces,
        height=400,
        margin={"l": 4, "r": 24, "t": 16, "b": 4},
        showlegend=plot.has_legend,
        legend={"orientation": "h", "y": 1.03, "yanchor": "bottom"},
        xaxis=_axis(plot.x),
        yaxis=_axis(plot.y),
    )


def network_figure(plot: Network) -> Figure:
    rows = list(range(len(plot.nodes)))
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [0] * len(rows),
        "y": rows,
        "marker": {
            "color": [node.color for node in plot.nodes],
            "size": [node.size for node in plot.nodes],
            "opacity": 1,
            "line": {"color": "white", "width": 1.5},
        },
        "hovertext": [_lines(node.hover) for node in plot.nodes],
        "cliponaxis": False,
    }
    return _figure(
        [*map(_arc, plot.arcs), dots],
        height=ROW * len(rows) + 20,
        xaxis=_hidden_axis(-0.07 * plot.reach, 1.05 * plot.reach),
        yaxis=_hidden_axis(len(rows) - 0.5, -0.5)
        | {"visible": True, "showgrid": False, "zeroline": False, "automargin": True}
        | {"tickvals": rows, "ticktext": [_text(node.name) for node in plot.nodes]},
    )


def _key(bar: Bar) -> Iterator[str]:
    """Yield lines that name the segments, and the gravest mark."""
    pieces = [
        (one.name, f'<span style="color:{one.color}">■</span> {_text(one.name)}') for one in bar.segments
    ]
    pieces += [(mark.label, f"<i>({mark.label.lower()})</i>") for mark in bar.marks[:1]]
    line, used = f"<b>{bar.rank}.</b>", 3
    for place, (name, piece) in enumerate(pieces):
        if place and used + len(name) + 3 > CHARACTERS:
            yield line
            line, used = "\N{FIGURE SPACE} ", 3
        line += f" {piece} "
        used += len(name) + 3
    yield line


def _arc(arc: Arc) -> dict[str, Any]:
    angles = np.linspace(0, np.pi, 33)
    return {
        "type": "scatter",
        "mode": "lines",
        "x": (np.sin(angles) * arc.reach).round(3).tolist(),
        "y": (arc.first + (arc.last - arc.first) * (1 - np.cos(angles)) / 2).round(3).tolist(),
        "line": {"color": arc.color, "width": arc.width, "dash": "solid" if arc.is_real else "dot"},
        "opacity": 0.6,
        "hovertext": _lines(arc.hover),
    }


def _figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    defaults = {
        "template": "none",
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "align": "left", "font": {"color": INK}},
        "dragmode": False,
    }
    return {"data": [trace | {"hoverinfo": "text"} for trace in traces], "layout": defaults | layout}


def _axis(axis: Axis) -> dict[str, Any]:
    settings = {"title": {"text": axis.title, "standoff": 8}, "automargin": True, "fixedrange": True}
    settings |= {"gridcolor": GRID, "zeroline": axis.low < 0, "zerolinecolor": INK}
    if axis.ticks:
        ends = [axis.low, axis.high]
        settings |= {
            "tickvals": [value for value, _ in axis.ticks],
            "ticktext": [_text(text) for _, text in axis.ticks],
        }
        settings |= {"type": "log", "range": np.log10(ends).tolist()} if axis.is_log else {"range": ends}
    return settings


def _hidden_axis(low: float, high: float) -> dict[str, Any]:
    return {"visible": False, "range": [low, high], "fixedrange": True}


def _label(text: str, **place: Any) -> dict[str, Any]:
    return {"text": text, "showarrow": False, "align": "left", "xanchor": "left", "borderpad": 0, **place}


def _lines(texts: Iterable[str]) -> str:
    return "<br>".join(map(_text, texts))


def _text(text: str) -> str:
    """Keep Plotly from reading tags or TeX in users' text."""
    return html.escape(text, quote=False).replace("$", "&#36;")
