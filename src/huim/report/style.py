"""What the plots have in common. A figure is Plotly's plain description: its `data` and its `layout`."""

import html
from typing import Any

Figure = dict[str, Any]

WIDE, NARROW = 80, 42
"""How many characters fit across a plot on a desk and on a phone."""

INK, FAINT, GRID = "#1f2933", "#9aa5b1", "#e4e7eb"
COLORS = (
    *("#2f6fb3", "#e8833a", "#2e9e78", "#c8475b", "#8566b8", "#c9a11c"),
    *("#35a9c7", "#d673b0", "#8a6445", "#7fa83a", "#23406e", "#e8a08a"),
)


def figure(data: list[dict[str, Any]], **layout: Any) -> Figure:
    defaults = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "align": "left", "font": {"color": INK}},
        "dragmode": False,
    }
    return {"data": data, "layout": defaults | layout}


def axis(title: str, **settings: Any) -> dict[str, Any]:
    defaults = {"gridcolor": GRID, "zerolinecolor": FAINT, "automargin": True, "fixedrange": True}
    return {"title": {"text": title, "standoff": 8}} | defaults | settings


def hidden_axis(low: float, high: float) -> dict[str, Any]:
    return {"visible": False, "range": [low, high], "fixedrange": True}


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1].rstrip() + "…"


def as_text(text: str, characters: int) -> str:
    """Shorten users' text, and keep Plotly from reading tags or TeX in it."""
    return html.escape(shortened(text, characters), quote=False).replace("$", "&#36;")
