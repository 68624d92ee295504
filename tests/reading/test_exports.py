"""Invented exports with known totals, each read with no more keywords than its case gives."""

import json
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import huim
from tests.shared_data import FOLDER, PRESENT, needs_data

EXPORTS = FOLDER / "exports"
CASES = json.loads((EXPORTS / "cases.json").read_text()) if PRESENT else []
ROUNDING = Decimal("0.25")
PYTHON_OBJECTS = {
    "pd.read_json(F,lines=True)": lambda file: pd.read_json(file, lines=True),
    "pd.read_csv(F,header=None).values.tolist()": lambda file: pd.read_csv(file, header=None).values.tolist(),
    "pd.read_csv(F,header=None).values": lambda file: pd.read_csv(file, header=None).values,
    "json.load(open(F))": lambda file: json.loads(Path(file).read_text()),
}


def read(case):
    file, options = EXPORTS / case["file"], dict(case.get("read", {}))
    options |= {key: file.parent / options[key] for key in ("prices", "products") if key in options}
    source = PYTHON_OBJECTS[case["python"].replace(" ", "")](file) if "python" in case else file
    return huim.read(source, **options)


@needs_data
@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_export(case):
    try:
        data = read(case)
    except huim.HuimError:
        if case.get("may_ask"):
            return
        raise
    assert any(abs(data.total_utility - Decimal(total)) <= ROUNDING for total in case["total"])
    assert len(data) == case.get("baskets", len(data))
    assert len(data.items) == case.get("items", len(data.items))
    if "best" in case:
        best = huim.mine(data, top_k=1, min_length=2)[0]
        assert sorted(map(str, best.itemset)) == sorted(map(str, case["best"]))
