"""The report's plots, for notebooks and scripts."""

from dataclasses import dataclass
from typing import Any

from huim.data.findings import Findings
from huim.query.numbers import whole_number
from huim.report import require_extra
from huim.report.bars import bars
from huim.report.best import MOST_ROWS, Best
from huim.report.network import network
from huim.report.scatter import scatter
from huim.report.style import WIDE, Figure
from huim.support.forks import fork_safe

BARS, NETWORK_ITEMS = 12, 24


@fork_safe
@dataclass(frozen=True, repr=False)
class Plots:
    """Each method returns a Plotly figure, to show, restyle or save."""

    itemsets: Findings

    def __repr__(self) -> str:
        return "<Plots: call .bars(), .scatter() or .network()>"

    def bars(self, rows: int = BARS) -> Any:
        """Plot the best itemsets, each split by item."""
        rows = whole_number(rows, "rows")
        return _drawn(bars(Best.of(self.itemsets, rows), rows, WIDE))

    def scatter(self, rows: int = MOST_ROWS) -> Any:
        """Plot the best itemsets' utility against their support."""
        return _drawn(scatter(Best.of(self.itemsets, whole_number(rows, "rows")), WIDE))

    def network(self, items: int = NETWORK_ITEMS) -> Any:
        """Plot the items of the best itemsets, linked where they share one."""
        return _drawn(network(Best.of(self.itemsets), whole_number(items, "items"), WIDE))


def _drawn(figure: Figure) -> Any:
    require_extra()
    from plotly.graph_objects import Figure as Drawing

    return Drawing(figure["data"], figure["layout"] | {"template": "none"})
