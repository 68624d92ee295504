"""The HTML report: one file that works offline, for a reader who has no terminal.

page.py has the one design. itemsets.py, bundles.py, comparison.py and offers.py each fill it for one verb.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from huim.data.findings import Findings


def render(findings: Findings) -> str:
    """Return the page for what `mine` or `bundles` found."""
    from huim.analysis.bundles.record import BundleFindings
    from huim.report import bundles, itemsets

    return bundles.render(findings) if isinstance(findings, BundleFindings) else itemsets.render(findings)
