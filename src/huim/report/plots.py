"""The report's plots, for notebooks and scripts."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from huim.data.findings import Findings
from huim.errors import OutputError
from huim.query.numbers import whole_number
from huim.report.best import Best
from huim.report.drawing.bars import BARS, bars
from huim.report.drawing.figures import Figure, bars_figure, network_figure, scatter_figure
from huim.report.drawing.network import ITEMS, network
from huim.report.drawing.scatter import scatter
from huim.report.table import MOST_ROWS
from huim.support.forks import fork_safe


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
        return _drawn(bars_figure(bars(self._best(rows), rows)))

    def scatter(self, rows: int = MOST_ROWS) -> Any:
        """Plot the best itemsets' utility against their support."""
        rows = whole_number(rows, "rows")
        return _drawn(scatter_figure(scatter(self._best(rows), rows)))

    def network(self, items: int = ITEMS) -> Any:
        """Plot the items of the best itemsets, linked where they share one."""
        return _drawn(network_figure(network(self._best(), whole_number(items, "items"), with_chance=True)))

    def _best(self, rows: int = 0) -> Best:
        """Take at least the report's rows, so that every plot gives an item the same colour and name."""
        return Best.of(self.itemsets, max(rows, MOST_ROWS))


def _drawn(figure: Figure) -> Any:
    if find_spec("plotly") is None:
        raise OutputError("Plotly figures need huim's plot extra. Install it with: pip install plotly")
    from plotly.graph_objects import Figure as Drawing

    return Drawing(figure["data"], figure["layout"])
