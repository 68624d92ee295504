"""The query options: top-k, closed itemsets, a threshold below a cliff, and each option on generated data."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from harness import HUIM, ratio, run
from peers import totals_in_text
from setting import MB, Setting, print_ratios

import huim
from huim.options.spelling import flag_words

KS = (10, 100, 1_000, 100_000)
SHAPES = {
    "ordinary": {"items": 1_000, "basket_length": 10},
    "200,000 items": {"items": 200_000, "basket_length": 10, "patterns": 50_000},
    "long baskets": {"items": 5_000, "basket_length": 60},
}


class Cost(NamedTuple):
    itemsets: int | None = None
    seconds: float | None = None
    command_seconds: float | None = None
    megabytes: float | None = None


def top_k(setting: Setting) -> None:
    cases = json.loads((setting.data / "cases.json").read_text())["speed"]
    rows = []
    for name in dict.fromkeys(Path(case["file"]).name.split(".")[0] for case in cases):
        if ks := [k for k in KS if setting.wants(f"{name} top {k}.")]:
            file = setting.plain(name)
            baskets = huim.read(file)
            rows += [[f"{name} top {k}.", *_top_k(setting, file, baskets, k)] for k in ks]
    print_ratios(
        "Top-k against a run that is told the k-th utility, and from the file against SPMF's THUI",
        ["case", "top-k s", "told s", "slower x", "more ms", "from file s", "THUI s", "faster x"],
        rows,
    )


def _top_k(setting: Setting, file: Path, baskets: huim.Transactions, k: int) -> list[Any]:
    searching, best = setting.time(huim.mine, baskets, top_k=k, threads=setting.threads)
    told, reaching = setting.time(huim.mine, baskets, min_utility=best[-1].utility, threads=setting.threads)
    setting.check(f"the top {k} of {file.stem}", best.to_polars().equals(reaching[:k].to_polars()), True)
    from_file, _ = setting.time(huim.mine, file, top_k=k, threads=setting.threads)
    output = setting.folder / "itemsets.txt"
    if spmf := setting.run_spmf("THUI", file, k, output=output):
        totals = len(best), best.to_polars()["utility"].sum()
        setting.check(f"THUI's top {k} of {file.stem}", totals_in_text(output), totals)
    return [
        searching,
        told,
        searching / told,
        (searching - told) * 1000,
        from_file,
        *_beside(setting, spmf, from_file),
    ]


def closed(setting: Setting) -> None:
    rows = []
    for case in setting.cases("queries"):
        if case.query.keys() == {"min_utility", "kind"} and case.query["kind"] == "closed":
            seconds, result = setting.time(huim.mine, case.file, **case.query, threads=setting.threads)
            setting.check(f"mine on {case.name}", len(result), case.facts["itemsets"])
            if spmf := setting.run_spmf("EFIM-Closed", case.file, case.query["min_utility"]):
                setting.check(f"EFIM-Closed on {case.name}", spmf.itemsets, len(result))
            rows.append([case.name, len(result), seconds, *_beside(setting, spmf, seconds)])
    header = ["case", "itemsets", "huim s", "EFIM-Closed s", "faster x"]
    print_ratios("Closed itemsets, from the plain file", header, rows)


def _beside(setting: Setting, spmf: Any, seconds: float) -> list[Any]:
    """Return SPMF's time and the ratio. A run that timed out is left out of the means."""
    if spmf is None:
        return [setting.spmf and f"over {setting.timeout:g}", None]
    return [spmf.seconds, spmf.seconds / seconds]


def cliff(setting: Setting) -> None:
    baskets, rows = huim.read(setting.plain("ecommerce")), []
    plain, result = setting.time(huim.mine, baskets, min_utility=738_476, threads=setting.threads)
    for option, value in {"kind": "closed", "max_length": 3, "min_support": 20}.items():
        if setting.wants(name := f"ecommerce 100000 {option}={value}"):
            query = {"min_utility": 100_000, option: value, "threads": setting.threads}
            seconds, result = setting.time(huim.mine, baskets, **query)
            setting.check(f"count on {name}", huim.count(baskets, **query), len(result))
            rows.append([name, len(result), seconds, seconds / plain])
    title = f"Among 5.7 billion itemsets, against {plain:.3f} s for the plain query at 738,476"
    print_ratios(title, ["case", "itemsets", "mine s", "slower x"], rows)


def long_baskets(setting: Setting) -> None:
    baskets = huim.read(setting.data / "sales" / "online_retail.csv.gz")
    rows = []
    for query in ({"kind": "all"}, {"kind": "closed"}, {"exclude": "DOT"}):
        few, many = (
            setting.time(huim.mine, baskets, top_k=k, **query, threads=setting.threads)[0]
            for k in (100, 1000)
        )
        rows.append([" ".join(f"{name}={value}" for name, value in query.items()), few, many, many / few])
    print_ratios(
        "Online Retail, whose baskets reach 1,110 items",
        ["case", "top 100 s", "top 1,000 s", "slower x"],
        rows,
    )


def options(setting: Setting) -> None:
    """Time each option on generated data of two sizes, at thresholds that give 10,000 itemsets on each."""
    rows = []
    for shape, settings in SHAPES.items():
        if names := [name for name in _queries(0, "", "") if setting.wants(f"{shape}: {name}")]:
            small, large = (
                _time_options(setting, lines, settings, names)
                for lines in (setting.lines // 10, setting.lines)
            )
            for name in names:
                row = [large[name].itemsets]
                for few, many in zip(small[name][1:], large[name][1:], strict=True):
                    row += [many, ratio(many, few)]
                rows.append([f"{shape}: {name}", *row])
    print_ratios(
        f"Each option on {setting.lines:,} generated lines, and growth from a tenth; a dash is a time-out",
        ["case", "itemsets", "mine s", "mine x", "command s", "command x", "peak MB", "memory x"],
        rows,
    )


def _time_options(
    setting: Setting, lines: int, settings: dict[str, int], names: list[str]
) -> dict[str, Cost]:
    file, size = setting.folder / "generated.txt", lines // settings["basket_length"]
    run([*HUIM, "generate", *flag_words({"baskets": size, "seed": 7, **settings, "output": file})])
    baskets = huim.read(file)
    best = huim.mine(baskets, top_k=10_000)
    longest = max(best, key=lambda row: row.length)
    queries = _queries(best[-1].utility, longest.itemset[0], best[0].itemset[0])
    return {name: _cost(setting, file, baskets, queries[name]) for name in names}


def _cost(setting: Setting, file: Path, baskets: huim.Transactions, query: dict[str, Any]) -> Cost:
    try:
        seconds, result = setting.time(
            huim.mine, baskets, **query, threads=setting.threads, time_limit=setting.timeout
        )
    except huim.LimitError:
        return Cost()
    command = setting.command("mine", file, **query, output=(output := setting.folder / "itemsets.txt"))
    totals = len(result), result.to_polars()["utility"].sum()
    setting.check(f"the command with {query}", totals_in_text(output), totals)
    return Cost(len(result), seconds, command.seconds, command.peak_bytes / MB)


def _queries(threshold: Any, wanted: str, unwanted: str) -> dict[str, dict[str, Any]]:
    added = {
        "min_utility": {},
        "min_support": {"min_support": "0.05%"},
        "min_length": {"min_length": 4},
        "max_length": {"max_length": 3},
        "include": {"include": [wanted]},
        "exclude": {"exclude": [unwanted]},
        "min_bond": {"min_bond": 0.05},
        "closed": {"kind": "closed"},
        "maximal": {"kind": "maximal"},
    }
    return {
        "overview": {},
        "top_k": {"top_k": 1_000},
        "top_k closed": {"top_k": 1_000, "kind": "closed", "min_length": 2},
        "beta": {"beta": threshold // 1_000 + 1, "glmu": threshold},
        **{name: {"min_utility": threshold, **others} for name, others in added.items()},
    }
