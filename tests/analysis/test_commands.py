"""`huim explain` and `huim rules`."""

import csv
import io
import json

import openpyxl
import pytest
from click.testing import CliRunner

import huim
from huim.cli import huim as command
from tests.analysis.support import GROCERIES

LABELS = ["=1+1", "<script>alert(1)</script>", "[bold]x", "\x1b[31mred"]


def run(*words):
    return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False, color=True)


def json_rows(*words):
    return [json.loads(line) for line in run(*words, "--format", "jsonl").stdout.splitlines()]


@pytest.fixture
def hostile(tmp_path):
    with (tmp_path / "sales.csv").open("w", newline="") as file:
        lines = [(f"={order}{LABELS[3]}", item, 2) for order in range(3) for item in LABELS]
        csv.writer(file).writerows([("order", "item", "profit"), *lines])
    return tmp_path / "sales.csv"


def test_explain_prints_what_python_does():
    explanation = huim.explain(GROCERIES, ["Red Wine", "Brie"])
    assert run("explain", GROCERIES, "Red Wine", "02105").stdout == f"{explanation}\n"
    orders = json_rows("explain", GROCERIES, "Red Wine", "Brie", "--show", "orders")
    assert [row["order"] for row in orders] == explanation.orders["order"].to_list()
    (row,) = json_rows("explain", GROCERIES, "Red Wine", "Brie")
    assert (row["count"], row["bond"]) == (len(orders), explanation.measures["bond"].item())


def test_rules_are_those_of_the_overview():
    rules = huim.mine(GROCERIES).rules()
    rows = json_rows("rules", GROCERIES)
    assert rows == [rule | {"utility": float(rule["utility"])} for rule in rules] != []


@pytest.mark.parametrize("side", ["antecedent", "consequent"])
def test_rules_for_an_item_that_is_in_none_of_the_best_itemsets(side):
    assert not huim.mine(GROCERIES).filter(include="Black Tea")
    rows = json_rows("rules", GROCERIES, f"--{side}", "Black Tea")
    assert rows
    assert all("Black Tea" in row[f"{side}_names"] for row in rows)


def test_rules_take_the_options_of_mine():
    rows = json_rows("rules", GROCERIES, "--top-k", 1, "--max-length", 2, "--item", "Category")
    assert rows[0]["antecedents"] == rows[1]["consequents"]
    assert len(rows) == 2
    named = run("rules", GROCERIES, "--algorithm", "fhm", "--min-utility", 500, "--consequent", "Brie")
    assert "Brie" in named.stdout


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["explain", "Bree"], 2, "Did you mean 'Brie'"),
        (["explain", "Brie", "-o", GROCERIES], 2, "it is an input"),
        (["rules", "--min-confidence", 40], 2, "--min-confidence must be from 0 to 1"),
        (["rules", "--max-results", 150], 3, "more than 150 rules, the limit that --max-results"),
        (["rules", "--min-lift", 9999], 0, "No rule passes the filters"),
    ],
)
def test_refusals(words, code, message):
    ran = run(words[0], GROCERIES, *words[1:])
    assert (ran.exit_code, ran.stdout) == (code, "")
    assert message in ran.stderr


def test_labels_stay_text_in_the_terminal(hostile):
    texts = [run("rules", hostile).stdout, run("explain", hostile, *LABELS[2:]).stdout]
    for text in [*texts, repr(huim.mine(hostile).rules()), repr(huim.explain(hostile, LABELS[2:]))]:
        assert "\x1b" not in text
        assert all(label.replace("\x1b", r"\x1b") in text for label in LABELS)


@pytest.mark.parametrize(
    "words",
    [["rules"], ["explain", "[bold]x", "--show", "additions"], ["explain", "=1+1", "--show", "orders"]],
)
def test_labels_stay_text_in_spreadsheets(hostile, tmp_path, words):
    run(words[0], hostile, *words[1:], "-o", tmp_path / "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert any(str(cell.value).startswith("=") for cell in cells)
    assert all(cell.data_type != "f" for cell in cells)
    rows = list(csv.reader(io.StringIO(run(words[0], hostile, *words[1:], "--format", "csv").stdout)))
    assert len(rows) > 1
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_tables_fit_a_narrow_terminal(monkeypatch):
    for module in ("terminal", "rules", "explain"):
        monkeypatch.setattr(f"huim.cli.{module}.terminal_width", lambda err=False: 80)
    rules, explanation = run("rules", GROCERIES).stdout, run("explain", GROCERIES, "Brie").stdout
    assert "Red Wine => Crackers" in rules
    assert max(map(len, (rules + explanation).splitlines())) <= 80
