"""The saved reading."""

import tomllib

import polars as pl
import pytest
from click.testing import CliRunner

import huim
from huim.cli import huim as command
from tests.reading.helpers import baskets, save

WEEK_1 = 'Bon;Ding;"Größe ""x""";Day\n1;a;1,5;2025-01-01\n1;b;2;2025-01-01\n2;c;4;2025-01-02\n'
WEEK_2 = 'Bon;Ding;"Größe ""x""";Day\n7;a;2,5;2025-01-08\n7;c;9;2025-01-08\n'


def test_a_saved_reading_reads_the_next_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "settings").mkdir()
    save(tmp_path, "Ding,kind\na,x\nb,x\nc,y\n", "goods.csv")
    flags = ["--item", "Ding", "--utility", 'Größe "x"', "--products", "goods.csv", "--where", "kind = 'x'"]
    words = [
        "inspect",
        str(save(tmp_path, WEEK_1)),
        *flags,
        "--until",
        "2025-01-02",
        "--save",
        "settings/shop.toml",
    ]
    assert CliRunner().invoke(command, words).exit_code == 0
    config = tmp_path / "settings" / "shop.toml"
    assert tomllib.loads(config.read_text("utf-8"))["version"] == 1
    monkeypatch.chdir(tmp_path.parent)
    later = save(tmp_path, WEEK_2, "later.csv")
    assert baskets(huim.read(later, config=config)) == [{"a": 2.5}]
    assert baskets(huim.read(later, config=config, where="kind = 'y'")) == [{"c": 9}]


def test_version_1_keeps_its_meaning(tmp_path):
    config = save(
        tmp_path,
        '\ufeffversion = 1\norder = ["Bon"]\nItem = "Ding"\nline-cost = ""\nutility = \'Größe "x"\'\n',
        "a.toml",
    )
    assert baskets(huim.read(save(tmp_path, WEEK_2), config=config)) == [{"a": 2.5, "c": 9}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "version 2"),
        ('items = "a"', "Did you mean 'item'"),
        ("item: a", "not TOML"),
        ("top_k = 3", "no option"),
    ],
)
def test_bad_configs(tmp_path, text, message):
    with pytest.raises(huim.HuimError, match=message):
        huim.read(save(tmp_path, WEEK_1), config=save(tmp_path, text, "a.toml"))


def test_what_cannot_be_saved_is_refused(tmp_path):
    sales = save(tmp_path, "order,item\n1,a\n")
    with pytest.raises(huim.OutputError, match="`where` cannot be saved"):
        huim.inspect(sales, where=pl.col("item") == "a", save=tmp_path / "a.toml")
    with pytest.raises(huim.OutputError, match=r"\.toml"):
        huim.inspect(sales, save=sales)
    assert list(tmp_path.iterdir()) == [sales]
