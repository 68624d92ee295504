"""However a ledger is laid out, its total is right, or a question offers the right one."""

import ast
import io
import os
import re
from decimal import Decimal

import huim
from tests.reading.ledgers import export

SEEDS = range(int(os.environ.get("HUIM_SEEDS", 120)))


def read(text, **options):
    return huim.read(io.BytesIO(text.encode()), **options)


def promises(message):
    """Return the keywords of each reading in a question, with its total."""
    for code, total in re.findall(r"give `(.*?)`: a total of (-?[0-9,.]*[0-9])", message):
        keywords = ast.parse(f"f({code})", mode="eval").body.keywords
        yield {word.arg: ast.literal_eval(word.value) for word in keywords}, Decimal(total.replace(",", ""))


def is_read_unasked(seed):
    text, total, rounding, baskets = export(seed)
    try:
        data = read(text)
    except huim.InputError as error:
        data, question = None, str(error)
    if data is None:
        offered = list(promises(question))
        assert any(abs(promised - total) <= rounding for _, promised in offered), (seed, total, question)
        for keywords, promised in offered:
            assert read(text, **keywords).total_utility == promised, (seed, keywords)
        return False
    assert abs(data.total_utility - total) <= rounding, (seed, total, data.total_utility, data.notes)
    assert len(data) == baskets, (seed, data.notes)
    assert sum(step.amount for step in data.reading.steps) == data.total_utility, seed
    again = read(text, **data.reading.keywords)
    assert (again.total_utility, len(again)) == (data.total_utility, baskets), (seed, data.reading.keywords)
    return True


def test_no_layout_is_silently_wrong_and_few_are_asked_about():
    unasked = sum(map(is_read_unasked, SEEDS))
    print(f"{unasked:,} of {len(SEEDS):,} layouts were read with no question")
    assert unasked >= 0.9 * len(SEEDS)
