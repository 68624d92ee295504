"""The network of items that share an itemset.

It is drawn as an arc diagram. Each item has a line of its own, so names never overlap, whatever the screen.
"""

import textwrap
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from huim.report.best import Best
from huim.report.style import COLORS, Figure, as_text, figure, hidden_axis, shortened

LINKS_PER_ITEM = 3
SHORTEST_REACH = 3
"""An arc over n rows reaches out the square root of n. This keeps short ones from filling the width."""
ROW = 30  # pixels


class Link(NamedTuple):
    """Two items, with their utility and number of baskets as a pair."""

    utility: float
    baskets: int
    ends: tuple[int, int]


def network(best: Best, items: int, characters: int) -> Figure:
    links = _links(best, items)
    groups = _groups(links)
    codes = [code for group in groups for code in group]
    colors = {code: COLORS[place % len(COLORS)] for place, group in enumerate(groups) for code in group}
    rows = {code: row for row, code in enumerate(codes)}
    arcs = [_arc(link, links[0].utility, rows, colors[link.ends[0]], best) for link in reversed(links)]
    reach = max([SHORTEST_REACH, *(x for arc in arcs for x in arc["x"])])
    names = [_wrapped(best.captions[code], min(26, characters // 2)) for code in codes]
    return figure(
        [*arcs, _dots(codes, list(colors.values()), best)],
        height=ROW * len(codes) + 20,
        xaxis=hidden_axis(-0.07 * reach, 1.05 * reach),
        yaxis=hidden_axis(len(codes) - 0.5, -0.5)
        | {"visible": True, "showgrid": False, "zeroline": False, "automargin": True}
        | {"tickvals": list(rows.values()), "ticktext": names, "tickfont": {"size": 11}},
    )


def _links(best: Best, items: int) -> list[Link]:
    """Return each item's strongest links, strongest first, for the first items of the best itemsets."""
    itemsets = [[part.code for part in parts] for parts in best.parts if len(parts) > 1]
    chosen = set(list(dict.fromkeys(code for codes in itemsets for code in codes))[:items])
    pairs = sorted(
        {pair for codes in itemsets for pair in combinations(sorted(chosen.intersection(codes)), 2)}
    )
    counts, units = best.index.pairs(np.array(pairs, np.int32))
    links = sorted(
        map(Link, (units / 10**best.transactions.catalogue.scale).tolist(), counts.tolist(), pairs),
        reverse=True,
    )
    strongest = ([link for link in links if code in link.ends][:LINKS_PER_ITEM] for code in chosen)
    return sorted(set().union(*strongest), reverse=True)


def _groups(links: list[Link]) -> list[list[int]]:
    """Return the connected groups of items, in an order that keeps the ends of strong links close."""
    group_of = {code: [code] for link in links for code in link.ends}
    for *_, (one, other) in links:
        left, right = group_of[one], group_of[other]
        if left is not right:
            left = left if 2 * left.index(one) >= len(left) - 1 else left[::-1]
            right = right if 2 * right.index(other) < len(right) else right[::-1]
            group_of |= dict.fromkeys(left + right, left + right)
    return list({group[0]: group for group in group_of.values()}.values())


def _arc(link: Link, strongest: float, rows: dict[int, int], color: str, best: Best) -> dict[str, Any]:
    first, last = (rows[code] for code in link.ends)
    angles = np.linspace(0, np.pi, 33)
    names = [as_text(best.captions[code], 40) for code in link.ends]
    earned = f"Utility together: {best.money(link.utility)}"
    return {
        "type": "scatter",
        "mode": "lines",
        "x": (np.sin(angles) * abs(last - first) ** 0.5).round(3).tolist(),
        "y": (first + (last - first) * (1 - np.cos(angles)) / 2).round(3).tolist(),
        "line": {"color": color, "width": 1 + 6 * _part_of(link.utility, strongest)},
        "opacity": 0.45,
        "hovertext": "<br>".join([*names, earned, f"Baskets: {link.baskets:,}"]),
        "hoverinfo": "text",
    }


def _dots(codes: list[int], colors: list[str], best: Best) -> dict[str, Any]:
    scale = best.transactions.catalogue.scale
    counts, units = best.index.tally(np.arange(len(codes) + 1), np.array(codes, np.int32))
    sizes = [7 + 15 * _part_of(utility, units.max()) ** 0.5 for utility in units]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [0] * len(codes),
        "y": list(range(len(codes))),
        "marker": {"color": colors, "size": sizes, "opacity": 1, "line": {"color": "white", "width": 1.5}},
        "hovertext": [
            f"{as_text(best.captions[code], 40)}<br>Utility: {best.money(utility)}<br>Baskets: {count:,}"
            for code, count, utility in zip(codes, counts, units / 10**scale, strict=True)
        ],
        "hoverinfo": "text",
        "cliponaxis": False,
    }


def _part_of(utility: float, greatest: float) -> float:
    return float(utility / greatest) if utility > 0 else 0.0


def _wrapped(caption: str, characters: int) -> str:
    first = next(iter(textwrap.wrap(caption, characters)), "")
    lines = [first, shortened(caption.strip()[len(first) :].strip(), characters)]
    return "<br>".join(as_text(line, characters) for line in lines if line)
