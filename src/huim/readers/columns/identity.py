"""Choosing the columns that say which basket a line is in, and which item it is."""

import polars as pl

from huim.errors import InputError
from huim.readers.columns.chooser import Chooser, option
from huim.readers.columns.evidence import Evidence, one_to_one
from huim.readers.headers import has_role
from huim.support.wording import listed
from huim.values.dates import day_text
from huim.values.distinct import distinct_rows, gather, matches, per_distinct
from huim.values.labels import NO_ORDER, SUMMARY, TOTAL, clean

# Late shipments and orders across midnight are rarer than this. Ids that restart are far more common.
PLAINLY_SPLIT = 0.1
KEY_SEPARATOR = "\x1f"


def choose_order(chooser: Chooser, rows: pl.DataFrame) -> list[str]:
    if chooser.named.get("order"):
        return list(dict.fromkeys(chooser.named["order"]))
    groups = [[h for h in group if rows[h].count() or rows.is_empty()] for group in chooser.groups("order")]
    found = [header for group in groups for header in group]
    if not found:
        raise InputError(
            "No column looks like the order, the id that a basket's lines share. "
            f"Name it with `order`. The columns are {listed(chooser.headers)}."
        )
    if len(found) == 1:
        return found
    ids = {header: clean(rows[header], blank=NO_ORDER).to_physical() for header in found}
    repeats = {header for header in found if ids[header].drop_nulls().is_duplicated().any()}
    usable = (repeats or found).__contains__
    return [str(chooser.best("order", groups, usable, lambda a, b: one_to_one(ids[a], ids[b])))]


def order_ids(rows: pl.DataFrame, columns: list[str], as_text: bool = True) -> pl.Series:
    """Return each row's order id. Totals, notes and a repeated header have none."""
    parts = [
        clean(
            rows[column],
            as_text=as_text or not rows[column].dtype.is_integer(),
            blank=f"{NO_ORDER}|{pl.escape_regex(column)}",
        )
        for column in columns
    ]
    if len(parts) == 1:
        return parts[0]
    keys, codes = distinct_rows(pl.DataFrame(parts))
    ids = keys.select(pl.concat_str(pl.all().cast(pl.String), separator=KEY_SEPARATOR)).to_series()
    return gather(ids.cast(pl.Enum(ids.drop_nulls().unique())), codes)


def is_written_once(ids: pl.Series) -> bool:
    """Whether each id stands on its order's first line only, as in a sheet with merged cells."""
    blanks = ids.is_null()
    between = int((blanks & ids.backward_fill().is_not_null()).sum())
    return between >= max(2, len(ids) / 5) and not blanks[0] and bool(ids.drop_nulls().is_unique().all())


def check_restarts(chooser: Chooser, evidence: Evidence, order: list[str], quantity: str | None) -> None:
    """Refuse ids that start again in each store or on each day, since their baskets would be merged."""
    sold = evidence.is_sale(quantity)
    days = chooser.named.get("date") or [header for group in chooser.groups("date")[:1] for header in group]
    stores = [header for header in chooser.all("store") if header not in chooser.joined]
    parts = {header: evidence.text(header) for header in stores}
    parts |= {header: per_distinct(evidence.rows[header], day_text) for header in days[:1]}
    shares = {
        header: evidence.share_split_by(part, sold) for header, part in parts.items() if header not in order
    }
    split = [header for header, share in shares.items() if share > PLAINLY_SPLIT / 10]
    if not split or not any(has_role(column, "order") for column in order):
        return
    finding = (
        f"{max(shares.values()):.0%} of the ids in {' + '.join(order)} come with more than one "
        f"{' or '.join(split)}. If the numbering restarts, give {option('order', split + order)}."
    )
    if max(shares.values()) > PLAINLY_SPLIT and "order" not in chooser.named:
        raise InputError(f"{finding} If each id is one basket, give {option('order', order[0])}.")
    chooser.notes.append(finding)


def choose_item(chooser: Chooser, evidence: Evidence) -> str:
    """Return the item's column: a code if there is one, or else a name."""
    names = chooser.groups("name")
    groups = chooser.groups("code") + sorted(names, key=lambda group: not _is_bare(chooser, group[0]))
    found = [header for group in groups for header in group]
    filled = [header for header in found if not evidence.is_empty(header)] or found

    def is_item(header: str) -> bool:
        others = [other for other in filled if other != header]
        if header not in filled or not others:
            is_doubtful = len(evidence.rows) >= 20 and chooser.keys[header].endswith(("id", "no", "number"))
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


def not_items(evidence: Evidence, item: str) -> str:
    """Return the pattern of sums' labels. `Total` is one if most orders have it, and otherwise a brand."""
    totals = matches(evidence.text(item), TOTAL).sum()
    return f"{SUMMARY}|{TOTAL}" if 2 * totals > evidence.orders.n_unique() else SUMMARY


def _is_bare(chooser: Chooser, header: str) -> bool:
    """Whether a header is just `Item` or `Product`, which beside `Item Name` is the code."""
    return chooser.keys[header] in ("item", "product", "article")


def choose_names(chooser: Chooser, evidence: Evidence, item: str) -> tuple[str | None, str | None]:
    """Return the column of display names, and the one that stands in for a blank code."""
    if "name" in chooser.named:
        name = chooser.given("name")
        return (None, None) if name == item else (name, name)
    if has_role(item, "category"):
        return None, None
    plain = [h for h, key in chooser.keys.items() if key in ("name", "title") and h not in chooser.taken]
    names = [h for h in chooser.all("name") + plain if h != item and not evidence.is_empty(h)]
    if has_role(item, "name") and not _is_bare(chooser, item) and evidence.has(item, r"\pL"):
        return None, None
    is_product = has_role(item, "code", "name")
    worded = sorted(names, key=lambda header: not evidence.has(header, r"\pL"))
    name = next((h for h in worded if evidence.names(item, h, 0.6 if is_product else 0.9)), None)
    if (
        name
        and has_role(item, "name")
        and not evidence.has(item, "[0-9]")
        and chooser.keys[name][-4:] != "name"
    ):
        name = None  # the item is a name already, and this is a longer description of it
    stand_ins = [header for header in worded if header not in plain and has_role(item, "code")]
    return name, name or next(iter(stand_ins), None)
