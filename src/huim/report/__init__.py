"""The HTML report, and its plots for use in Python. Both need the `plot` extra."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from huim.errors import OutputError

if TYPE_CHECKING:
    from huim.data.findings import Findings


def require_extra() -> None:
    """Raise `OutputError`, with the install command, if a library for reports and plots is missing."""
    if missing := [name for name in ("plotly", "jinja2") if find_spec(name) is None]:
        raise OutputError(
            f"Reports and plots need huim's plot extra. Install it with: pip install {' '.join(missing)}"
        )


def render(itemsets: Findings) -> str:
    """Return one HTML page that needs no other file and no network."""
    require_extra()
    from huim.report.page import page

    return page(itemsets)
