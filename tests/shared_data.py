"""The benchmark and sales files, which are not part of the project. `HUIM_DATA` names their folder."""

import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("HUIM_DATA", Path(__file__).parents[2] / "shared" / "data"))
PRESENT = (FOLDER / "cases.json").exists()

if os.environ.get("CI") and not PRESENT:
    raise FileNotFoundError(f"CI must run the cases, but {FOLDER} has no cases.json")

needs_data = pytest.mark.skipif(not PRESENT, reason=f"no cases.json in {FOLDER}; set HUIM_DATA")


def cases(group):
    """Return one group of `cases.json` as pytest parameters, with whole paths."""
    if not PRESENT:
        return [pytest.param(None, marks=needs_data)]
    found = json.loads((FOLDER / "cases.json").read_text())[group]
    names = [" ".join([Path(case["file"]).name, *map(str, case["query"].values())]) for case in found]
    for case in found:
        case["file"] = FOLDER / case["file"]
        if "item_min_utility" in case["query"]:
            case["query"]["item_min_utility"] = FOLDER / case["query"]["item_min_utility"]
    return [pytest.param(case, id=name) for case, name in zip(found, names, strict=True)]
