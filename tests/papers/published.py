"""The algorithms step by step, on dictionaries, to check what the engine counts."""

from collections import Counter


def tallies(baskets, thresholds, min_support, settings):
    """Return the candidates, and what each rule saved."""
    counted = Counter()
    items = sorted(set().union(*baskets))
    twu = {x: sum(gains(b, b) for b in baskets if x in b) for x in items}
    least = min((thresholds[x] for x in items), default=0)
    order = [x for x in items if twu[x] >= least and sum(x in b for b in baskets) >= min_support]
    order.sort(key=twu.get)

    def after(x):
        return order[order.index(x) + 1 :]

    def why_skipped(x, px, y, py, gmu):
        shared = [b for b in baskets if x in b and y in b]
        prefix = min(sum(max(0, iutil) for iutil, _, _ in entries.values()) for entries in (px, py))
        if bound(px) < gmu:
            return "remaining_utility"
        if settings.eucs and (not shared or sum(gains(b, order) for b in shared) < gmu):
            return "eucs"
        if settings.escs and len(shared) < min_support:
            return "escs"
        if settings.rtwu and prefix + sum(gains(b, [x, *after(x)]) for b in shared) < gmu:
            return "rtwu"
        return None

    def search(prefix, lists):
        for place, (x, px) in enumerate(lists):
            gmu = min(thresholds[item] for item in [*prefix, x, *after(x)])
            extensions = []
            for y, py in lists[place + 1 :]:
                rule = why_skipped(x, px, y, py, gmu)
                counted[rule or "candidates"] += 1
                partnered = {tid: entry for tid, entry in px.items() if tid in py}
                if rule:
                    continue
                if settings.look_ahead and bound(partnered) < gmu:
                    counted["look_ahead"] += 1
                elif len(partnered) < min_support:
                    counted["support"] += settings.escs
                else:
                    extensions.append((y, {tid: (sum(px[tid][:2]), *py[tid][1:]) for tid in partnered}))
            search([*prefix, x], extensions)

    def first_list(x):
        return {tid: (0, b[x], gains(b, after(x))) for tid, b in enumerate(baskets) if x in b}

    search([], [(x, first_list(x)) for x in order])
    return +counted


def gains(basket, items):
    return sum(max(0, basket.get(item, 0)) for item in items)


def bound(entries):
    return sum(max(0, sum(entry)) for entry in entries.values())
