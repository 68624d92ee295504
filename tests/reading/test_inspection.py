import runpy
import shutil
from pathlib import Path

from click.testing import CliRunner

import huim
from huim.cli import huim as command

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_facts(read):
    found = huim.inspect(read("order,item,qty,price\n1,a,2,5\n1,b,1,3\n2,a,-1,5\nTotal,,2,\n"))
    assert found.columns == {"order": "order", "item": "item", "quantity": "qty", "price": "price"}
    assert (found.baskets, found.items, found.refund_baskets) == (2, 2, 1)
    assert (found.total_utility, found.losses, found.left_out["unplaced"]) == (8, -5, 1)
    assert (found.lengths["min"], found.lengths["mean"], found.lengths["max"]) == (1, 1.5, 2)
    assert found.best_items.rows() == [("a", 5, 2), ("b", 3, 1)]
    assert found.thresholds == {3: 3}


def test_thresholds_give_the_sizes_that_they_promise():
    data = huim.read(EXAMPLES / "groceries.csv")
    thresholds = huim.inspect(data).thresholds
    assert list(thresholds) == [10, 100, 1000]
    for size, threshold in thresholds.items():
        assert size <= huim.count(data, min_utility=threshold) <= 1.1 * size


def test_empty_data():
    assert "Baskets     0" in repr(huim.inspect([]))


def test_the_command():
    done = CliRunner().invoke(command, ["inspect", str(EXAMPLES / "groceries.csv"), "--item", "Category"])
    assert done.exit_code == 0
    assert "Utility     Quantity x (Unit Price - Unit Cost)" in done.stdout
    assert "--min-utility" in done.stdout
    assert "Drinks" in done.stdout


def test_the_example_is_what_its_script_writes(tmp_path):
    runpy.run_path(shutil.copy(EXAMPLES / "make_groceries.py", tmp_path), run_name="__main__")
    assert (tmp_path / "groceries.csv").read_text() == (EXAMPLES / "groceries.csv").read_text()
