"""Learning from the bulk of the sales which columns are written the other way round."""

from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence
from huim.readers.columns.formula import Formula
from huim.readers.columns.questions import ask
from huim.support.arrays import Flags
from huim.support.wording import listed

BULK = 0.7
FEW = 5


def negated_columns(chooser: Chooser, evidence: Evidence, formula: Formula, may_be_sales: Flags) -> list[str]:
    """Return the columns in which what a sale has is negative. `may_be_sales` are not typed as returns."""
    telling = list(dict.fromkeys(filter(None, [formula.quantity, formula.sign])))
    negated = list(chooser.named.get("negated", ())) or _of_sales(chooser, evidence, telling, may_be_sales)
    sales = may_be_sales
    for column in telling:
        sales = sales & ~(evidence.numbers(column) * (-1 if column in negated else 1) < 0)
    for _, column in formula.deductions:
        numbers = evidence.numbers(column)[sales]
        if (numbers < 0).sum() > (numbers > 0).sum() and column not in negated:
            negated.append(column)
    return negated


def _of_sales(chooser: Chooser, evidence: Evidence, columns: list[str], rows: Flags) -> list[str]:
    counts = {
        c: (int((evidence.numbers(c)[rows] < 0).sum()), int((evidence.numbers(c)[rows] > 0).sum()))
        for c in columns
    }
    negative = [column for column, (below, above) in counts.items() if below > max(2, BULK * (below + above))]
    if not negative or "negated" in chooser.named:
        return []
    below, above = counts[negative[0]]
    # Units that leave the stock beside money that comes in are sales. A unit's price is positive either way.
    totals = [
        column for column in columns if column not in negative and not chooser.says(column, "price unit")
    ]
    if totals or (above and below >= 4 * FEW):
        chooser.notes.append(f"{listed(negative)} is negative on a sale, as in a ledger.")
        return negative
    if below < FEW:
        return []
    raise ask(
        f"{listed(negative)} is negative on {'most rows' if above else 'every row'}.",
        ("If sales are written so", {"negated": negative if len(negative) > 1 else negative[0]}),
        ("If these are returns", {"negated": ""}),
    )
