"""Names, scales and colours, and the plots as Plotly figures."""

import random
import sys

import pytest

import huim
from huim.report.drawing.axis import for_counts, ticked
from huim.report.names import shortened
from tests.analysis.support import answer
from tests.report.support import COFFEES, shop


def test_shortened_names_keep_where_they_differ():
    short = shortened([*COFFEES, "Tea", "x" * 90], 44)
    assert [size in short[name] for name, size in zip(COFFEES, ("250 g", "500 g", "1 kg"), strict=True)] == [
        True
    ] * 3
    assert (short["Tea"], max(map(len, short.values()))) == ("Tea", 44)


@pytest.mark.parametrize("seed", range(30))
def test_shortened_names_never_become_alike(seed):
    chance = random.Random(seed)
    words = ["organic", "bean", "x" * 30, " ", "…", "1", "2"]
    names = {
        chance.choice([" ", ""]).join(chance.choices(words, k=chance.randint(1, 12))) for _ in range(300)
    }
    short = shortened(names, chance.choice([20, 44]))
    assert set(short) == names
    assert len(set(short.values())) == len(names)


@pytest.mark.parametrize("values", [[], [0], [-3, -2], [0.003, 0.0071], [-7e8, 5], [1, 10**6]])
def test_a_scale_holds_its_values_and_zero_with_few_distinct_ticks(values):
    axis = ticked(values, lambda tick, places: f"{tick:.{places}f}")
    assert all(0 <= axis.at(value) <= 100 for value in [0, *values])
    assert 2 <= len({text for _, text in axis.ticks}) == len(axis.ticks) <= 6
    counts = for_counts([int(abs(value)) for value in values], "Baskets")
    assert all(0 <= counts.at(int(abs(value))) <= 100 for value in values)
    assert all(tick == int(tick) for tick, _ in counts.ticks)


def test_the_same_plots_in_python(groceries):
    best = groceries[:3].measures()
    assert sum(groceries.plot.bars(rows=3).data[0].x) == pytest.approx(float(best["utility"].sum()))
    points = [
        point for trace in groceries.plot.scatter().data for point in zip(trace.x, trace.y, strict=True)
    ]
    assert sorted(points) == sorted((row.count, float(row.utility)) for row in groceries)
    assert sum(len(trace.x) for trace in groceries.plot.scatter(rows=7).data) == 7
    assert set(groceries.plot.network(items=3).layout.yaxis.ticktext) == set(groceries[0].names)
    for name in ("bars", "scatter", "network"):
        assert not any(trace.x for trace in getattr(groceries[:0].plot, name)().data)


def test_an_item_keeps_one_colour_and_its_neighbours_have_others(groceries):
    bars, dots = groceries.plot.bars(rows=100).data[0], groceries.plot.network().data[-1]
    colors = {
        (text.split("<br>")[0], color)
        for trace in (bars, groceries.plot.bars(rows=2).data[0], dots)
        for text, color in zip(trace.hovertext, trace.marker.color, strict=True)
    }
    assert len(colors) == len(dict(colors))
    assert len(set(zip(bars.y, bars.marker.color, strict=True))) == len(bars.y)


def test_losses_have_a_zero_line():
    result = answer([{"a": -2, "b": 5}, {"a": -1}])
    assert result.plot.bars().layout.xaxis.zeroline
    assert result.plot.scatter().layout.yaxis.zeroline


def test_chance_pairs_are_dotted():
    arcs = huim.mine(shop(), top_k=100, min_length=2).plot.network().data[:-1]
    assert {(arc.line.dash, "chance" in arc.hovertext) for arc in arcs} == {("solid", False), ("dot", True)}
    assert {arc.line.dash for arc in arcs if "Filler" in arc.hovertext} == {"dot"}


def test_plotly_reads_no_tags_or_tex_in_names():
    figure = huim.mine([{"<b>$x$</b>": 1, "tea": 1}], top_k=3).plot.bars()
    assert "&lt;b&gt;&#36;x&#36;&lt;/b&gt;" in figure.layout.annotations[0].text


def test_only_the_figures_need_plotly(groceries, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "plotly", None)
    groceries.write(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 300_000
    with pytest.raises(huim.OutputError, match="pip install plotly"):
        groceries.plot.bars()


def test_a_long_bar_names_its_largest_loss():
    basket = dict.fromkeys("abcdef", 2) | {"printer": -9}
    trace = answer([basket], [list(basket)]).plot.bars().data[0]
    assert (trace.hovertext[0].split("<br>")[0], trace.x[0], sum(trace.x)) == ("printer", -9, 3)
