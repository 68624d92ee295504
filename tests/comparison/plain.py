"""The comparison of docs/compare.md, one basket at a time."""

import math
from collections import Counter, defaultdict
from statistics import fmean as mean
from typing import NamedTuple

LARGEST_SIZES = [*range(10), *(math.floor(10 * 6**step / 5**step) for step in range(60))]


class Basket(NamedTuple):
    group: str
    shopper: tuple
    size: int
    holds: bool
    utility: int


def band(size):
    return next(largest for largest in LARGEST_SIZES if size <= largest)


def deviance(units, group):
    """Score units of (group, kind, whether marked)."""
    sizes, marks = Counter(kind for _, kind, _ in units), Counter(kind for _, kind, mark in units if mark)
    own = [(kind, mark) for name, kind, mark in units if name == group]
    seen, due, total = sum(mark for _, mark in own), sum(marks[k] / sizes[k] for k, _ in own), marks.total()

    def cells(count):
        return count, len(own) - count, total - count, len(units) - len(own) - total + count

    score = sum(a * math.log(a / b) for a, b in zip(cells(seen), cells(due), strict=True) if a and b > 0)
    return math.copysign(max(score, 0), seen - due)


def weaker(a, b):
    return min(a, b, key=abs) if a * b > 0 else 0


def score(baskets, group, has_regulars):
    rates = weaker(
        deviance([(b.group, 0, b.holds) for b in baskets], group),
        deviance([(b.group, band(b.size), b.holds) for b in baskets], group),
    )
    if not has_regulars or not rates:
        return rates
    shoppers = defaultdict(list)
    for basket in baskets:
        shoppers[basket.shopper].append(basket)
    rate, dispersion = sum(b.holds for b in baskets) / len(baskets), 1
    for is_own in (True, False):
        side = [own for own in shoppers.values() if (own[0].group == group) == is_own]
        errors = [[b.holds - rate for b in own] for own in side]
        alone = max(sum(e * e for own in errors for e in own), sum(map(len, side)) * rate * (1 - rate))
        dispersion = max(dispersion, sum(sum(own) ** 2 for own in errors) / alone)
    buyers = [
        (
            own[0].group,
            (band(len(own)), band(round(sum(b.size for b in own) / len(own)))),
            any(b.holds for b in own),
        )
        for own in shoppers.values()
    ]
    stronger = max(abs(rates) / dispersion, abs(weaker(rates, deviance(buyers, group))))
    return math.copysign(max(stronger - math.log(2), 0), rates)


def usual_rates(own, rest):
    """Return the rate of each band in the rest, or else in the group."""
    rates = Counter()
    for side in (own, rest):
        sizes, holders = Counter(band(b.size) for b in side), Counter(band(b.size) for b in side if b.holds)
        for kind, size in sizes.items():
            rates[kind] = holders[kind] / size
    return rates


def extra_baskets(own, rest, length):
    rates, count = usual_rates(own, rest), sum(b.holds for b in own)
    hidden = mean(rates[band(b.size)] - rates[band(b.size - length)] for b in own + rest if b.holds)
    least = count - sum(rates[band(b.size)] for b in own)
    most = count - len(own) * mean(b.holds for b in rest)
    return math.copysign(max(abs(least), min(abs(least) / max(1 - hidden, 1e-9), abs(most))), least)


def differences(visits, itemset, level):
    """Return the row of each store where the itemset differs, given the p-value that it needs."""
    baskets = [
        Basket(
            visit.store,
            (visit.store, ("nobody", number) if visit.customer is None else visit.customer),
            len(visit.items),
            all(item in visit.items for item in itemset),
            sum(visit.items.get(item, 0) for item in itemset),
        )
        for number, visit in enumerate(visits)
    ]
    groups, needed = sorted({b.group for b in baskets}), math.log(2 / level)
    has_regulars = len({b.shopper for b in baskets}) < len(baskets)
    rows, signs, below = {}, {}, 0
    cap = 2 * sorted(abs(b.utility) for b in baskets if b.holds)[-2]
    baskets = [b._replace(utility=max(-cap, min(b.utility, cap))) for b in baskets]
    for group in groups:
        own, rest = [b for b in baskets if b.group == group], [b for b in baskets if b.group != group]
        held, rest_held = [b for b in own if b.holds], [b for b in rest if b.holds]
        below += len(own) * (len(held) * len(rest) < len(rest_held) * len(own))
        points, rates = score(baskets, group, has_regulars), usual_rates(own, rest)
        usual = sum(rates[band(b.size)] for b in own)
        if abs(points) < needed or (len(held) - usual) * points <= 0:
            continue
        higher, shown = (held, 1) if points > 0 else (rest_held, min(1, len(rest) / len(own)))
        rate, rest_rate, signs[group] = (
            len(held) / len(own),
            len(rest_held) / len(rest),
            math.copysign(1, points),
        )
        rows[group] = {
            "count": len(held),
            "rate": rate,
            "rest_rate": rest_rate,
            "ratio": rate / rest_rate if rest_rate else math.inf,
            "adjusted_ratio": len(held) / usual if usual else math.inf,
            "utility_change": extra_baskets(own, rest, len(itemset))
            * shown
            * mean(b.utility for b in higher),
            "p_value": 2 * math.exp(-abs(points)),
            "customers": len({b.shopper for b in held}),
        }
    if len(groups) == 2:
        return rows
    news = -1 if below < 0.4 * len(baskets) else 1
    others = [b for b in baskets if signs.get(b.group) != news]
    return {
        group: row
        for group, row in rows.items()
        if signs[group] == news or score(others, group, has_regulars) * signs[group] >= needed
    }
