"""Categories, average utility, and filtering loaded data."""

import json
import shutil

import harness
from harness import complete_journey, ratio
from setting import Setting, print_ratios

import huim

CATEGORIES = ["product_type", "product_category", "department"]


def against_spmf(setting: Setting) -> None:
    rows: dict[str, list[list[object]]] = {}
    for case in json.loads((setting.data / "categories" / "cases.json").read_text()):
        file, query = (
            harness.unpacked(setting.data / case["file"], setting.folder / case["file"].split("/")[0]),
            case["query"],
        )
        if not setting.wants(name := f"{file.stem} {query['min_utility']}"):
            continue
        reading = {
            key: shutil.copy(setting.data / path, file.parent) for key, path in case.get("read", {}).items()
        }
        seconds, result = setting.time(huim.mine, file, **reading, **query, threads=setting.threads)
        setting.check(name, len(result), case["itemsets"])
        parameters = [
            query["min_utility"],
            *(path.rpartition("/")[2] for path in case.get("read", {}).values()),
        ]
        spmf = setting.spmf and harness.spmf(
            setting.spmf, case["fastest_spmf"], file, *parameters, timeout=setting.timeout
        )
        peer = spmf and spmf.seconds
        rows.setdefault(case["fastest_spmf"], []).append(
            [name, len(result), peer, seconds, ratio(peer, seconds)]
        )
    for algorithm, table in rows.items():
        print_ratios(
            f"From the plain file, against {algorithm}",
            ["case", "itemsets", "SPMF s", "huim s", "faster x"],
            table,
        )


def across_levels(setting: Setting) -> None:
    sales = huim.read(
        complete_journey("transactions"), products=complete_journey("products"), category=CATEGORIES
    )
    alone, _ = setting.time(huim.mine, sales, top_k=100, threads=setting.threads)
    rows = []
    for levels in ("mixed", "same"):
        seconds, _ = setting.time(huim.mine, sales, top_k=100, levels=levels, threads=setting.threads)
        rows.append([levels, alone, seconds, seconds / alone])
    harness.print_table(
        "The top 100 of Complete Journey", ["levels", "products s", "all levels s", "times as long"], rows
    )


def filtering(setting: Setting) -> None:
    file, rows = complete_journey("transactions"), []
    reading, sales = setting.time(huim.read, file, keep="store_id")
    for filters in ({"since": "2017-07-01"}, {"where": "store_id = 367"}):
        seconds, filtered = setting.time(sales.filter, **filters)
        again, read = setting.time(huim.read, file, keep="store_id", **filters)
        setting.check(str(filters), (len(filtered), filtered.total_utility), (len(read), read.total_utility))
        rows.append([f"filter {filters}", again, seconds, again / seconds])
    for by in ("month", "store_id"):
        seconds, _ = setting.time(sales.split, by)
        rows.append([f"split by {by}", reading, seconds, reading / seconds])
    print_ratios("Complete Journey, loaded", ["step", "reading s", "loaded s", "faster x"], rows)
