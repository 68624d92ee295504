"""Choosing the columns that say which item a line is, and what it is called."""

import re

from huim.errors import InputError
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence
from huim.readers.headers import has_role
from huim.support.wording import listed

LETTER = r"[^\W\d_]"
WORDED = re.compile(rf"^[^0-9]{{3,}}$|{LETTER}{{3}}.* |\s.*{LETTER}{{3}}")


def choose_item(chooser: Chooser, evidence: Evidence) -> str:
    """Return the item's column: a code if there is one, or else a name."""
    names = chooser.groups("name")
    codes = chooser.groups("code")
    groups = codes + sorted(names, key=lambda group: not _is_bare(chooser, group[0]))
    groups.sort(key=lambda group: chooser.says(group[0], "~ other"))
    # `Name` alone may be the customer's, unless it stands beside the amounts of a line.
    if not groups and chooser.own("quantity") and not chooser.own("customer"):
        groups = [[header for header, key in chooser.keys.items() if key == {"name"}]]
    if not any(groups):
        groups = chooser.groups("bare_id")
    found = [header for group in groups for header in group]
    filled = [header for header in found if not evidence.is_empty(header)] or found

    def is_item(header: str) -> bool:
        others = [other for other in filled if other != header]
        if header not in filled or not others:
            is_doubtful = len(evidence) >= 20 and chooser.says(header, "id")
            return header in filled and not (is_doubtful and evidence.counts_lines(header))
        return not evidence.counts_lines(header) or all(evidence.same_labels(header, o) for o in others)

    item = chooser.best("item", groups, is_item, evidence.same_labels) or chooser.given("name")
    if item is None:
        numbered = f" ({listed(found)} only numbers the rows)" if found else ""
        raise InputError(
            f"No column looks like the item{numbered}. Name it with `item`. "
            f"The columns are {listed(chooser.headers)}."
        )
    return item


def _is_bare(chooser: Chooser, header: str) -> bool:
    """Whether a header is just `Item` or `Product`, which beside `Item Name` is the code."""
    return chooser.keys[header] == {"item"}


def choose_names(chooser: Chooser, evidence: Evidence, item: str) -> tuple[str | None, str | None]:
    """Return the column of display names, and the one that stands in for a blank code."""
    if "name" in chooser.named:
        name = chooser.given("name")
        return (None, None) if name == item else (name, name)
    if has_role(item, "category"):
        return None, None
    plain = [h for h, key in chooser.keys.items() if key == {"name"} and h not in chooser.taken]
    names = [h for h in chooser.all("name") + plain if h != item and not evidence.is_empty(h)]
    if has_role(item, "name") and not _is_bare(chooser, item) and evidence.has(item, LETTER):
        return None, None
    is_product = has_role(item, "code", "name")
    worded = sorted(names, key=lambda header: not evidence.has(header, LETTER))
    name = next((h for h in worded if evidence.names(item, h, 0.6 if is_product else 0.9)), None)
    if name and has_role(item, "name") and not evidence.has(item, "[0-9]") and not chooser.says(name, "name"):
        name = None  # the item is a name already, and this is a longer description of it
    stand_ins = [header for header in worded if header not in plain and has_role(item, "code")]
    return name, name or next(iter(stand_ins), None)


def holds_names(evidence: Evidence, item: str) -> bool:
    """Whether the items are words that someone typed, and not codes."""
    labels = evidence.texts(item)[:500]
    return not has_role(item, "code") and 2 * sum(bool(WORDED.search(label)) for label in labels) > len(
        labels
    )
