"""The query options: top-k, closed itemsets, a threshold below a cliff, and each option on generated data."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from harness import HUIM, ratio, run
from peers import totals_in_text
from setting import MB, Setting, print_ratios

import huim

KS = (10, 100, 1_000, 100_000)
SHAPES = {
    "ordinary": {"items": 1_000, "basket_length": 10},
    "200,000 items": {"items": 200_000, "basket_length": 10, "patterns": 50_000},
    "long baskets": {"items": 5_000, "basket_length": 60},
}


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


def options(setting: Setting) -> None:
    """Time each option on generated baskets and on ten copies of them, so the answer stays the same."""
    rows = []
    for shape, settings in SHAPES.items():
        names = [name for name in _queries(0, "", "") if setting.wants(f"{shape}: {name}")]
        if not names:
            continue
        size = setting.baskets // settings["basket_length"]
        files = _generated(setting, size, settings)
        loaded = [huim.read(file) for file in files]
        best = huim.mine(loaded[0], top_k=10_000)
        longest = best[int(np.argmax(np.diff(best.found.starts)))].itemset
        for name in names:
            queries = [
                _queries(best[-1].utility * times, longest[0], best[0].itemset[0])[name] for times in (1, 10)
            ]
            rows.append([f"{shape}: {name}", *_growth(setting, files, loaded, queries)])
    print_ratios(
        f"Each option on generated data of {setting.baskets:,} lines, and on ten times that",
        [
            "case",
            "itemsets",
            "mine s",
            "10x: mine s",
            "mine x",
            "10x: command s",
            "command x",
            "10x: MB",
            "memory x",
        ],
        rows,
    )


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


def _generated(setting: Setting, size: int, settings: dict[str, int]) -> list[Path]:
    small, large = setting.folder / "small.txt", setting.folder / "large.txt"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    run([*HUIM, "generate", f"--baskets={size}", "--seed=7", *flags, "-o", small])
    large.write_bytes(small.read_bytes() * 10)
    return [small, large]


def _growth(
    setting: Setting, files: list[Path], loaded: list[Any], queries: list[dict[str, Any]]
) -> list[Any]:
    limits = {"threads": setting.threads, "time_limit": setting.timeout}
    try:
        (small, few), (large, many) = (
            setting.time(huim.mine, baskets, **query, **limits)
            for baskets, query in zip(loaded, queries, strict=True)
        )
    except huim.LimitError:
        return [None, None, f"over {setting.timeout:g}", *[None] * 5]
    setting.check(f"{queries[1]} on ten times the baskets", len(many), len(few))
    output = setting.folder / "itemsets.csv"
    first, second = (
        setting.command("mine", file, **query, output=output)
        for file, query in zip(files, queries, strict=True)
    )
    command = [second.seconds, second.seconds / first.seconds]
    return [
        len(many),
        small,
        large,
        large / small,
        *command,
        second.peak_bytes / MB,
        ratio(second.peak_bytes, first.peak_bytes),
    ]
