"""The definition of docs/bundles.md, by brute force. Baskets are dicts, and a blank customer is None."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import chain, combinations
from statistics import mean


def band(size):
    step = 0
    while size > 10 * 1.2**step:
        step += 1
    return size if size <= 10 else 10 + step


class Shop:
    def __init__(self, baskets, customers=None):
        self.baskets, self.customers = baskets, customers or [None] * len(baskets)
        self.items = sorted(item for item, count in Counter(chain(*baskets)).items() if count > 1)
        self.holders, self.by_band, self.bands, self.expected, self.gain = map(
            cache, (self.holders, self.by_band, self.bands, self.expected, self.gain)
        )

    def holders(self, items):
        among = self.holders(items[:-1]) if len(items) > 1 else range(len(self.baskets))
        return [number for number in among if items[-1] in self.baskets[number]]

    def by_band(self, items, apart):
        return Counter(map(self.bands(apart)[0].__getitem__, self.holders(items)))

    def bands(self, apart):
        """Return each basket's band, and each band's number of baskets and mean size."""
        keys = [
            (band(len(b)), apart and c is None) for b, c in zip(self.baskets, self.customers, strict=True)
        ]
        sizes = defaultdict(list)
        for key, basket in zip(keys, self.baskets, strict=True):
            sizes[key].append(len(basket))
        return keys, {key: (len(values), mean(values)) for key, values in sizes.items()}

    def expected_of_split(self, left, right, apart=False):
        in_left, in_right = self.by_band(left, apart), self.by_band(right, apart)

        def room(size, given, share, others):
            places = [size - len(given) - j for j in range(len(others))]
            if min(places) <= 0:
                return 0
            return math.prod(free / (free + len(given) * (1 - share)) for free in places)

        total = 0
        for key in in_left.keys() & in_right.keys():
            a, b, (n, size) = in_left[key], in_right[key], self.bands(apart)[1][key]
            total += a * b / n * min(1, max(room(size, left, a / n, right), room(size, right, b / n, left)))
        return total

    def expected(self, items, apart=False):
        sizes = range(1, len(items)) if len(items) <= 6 else [1]
        sides = (side for size in sizes for side in combinations(items, size))
        return max(self.expected_of_split(side, without(items, *side), apart) for side in sides)

    def visits(self, items):
        return Counter(self.customers[n] for n in self.holders(items) if self.customers[n] is not None)

    def p_value(self, items, expected):
        count, visits = len(self.holders(items)), self.visits(items)
        if expected == 0:
            return 0.0 if count else 0.5
        squares = sum(n * n for n in visits.values()) + count - visits.total()
        surprise = (count * math.log(count / expected) if count else 0) - (count - expected)
        z = math.copysign(
            math.sqrt(2 * max(surprise, 0) / (squares / count if count else 1)), count - expected
        )
        return math.erfc(z / math.sqrt(2)) / 2

    def gain(self, items):
        orders = sorted(
            ([self.baskets[n][i] for i in items] for n in self.holders(items)), key=sum, reverse=True
        )
        cap = 2 * max(0, sum(orders[1]) if len(orders) > 1 else 0)
        if sum(orders[0]) > cap:
            orders[0] = [amount * cap / sum(orders[0]) for amount in orders[0]]
        parts = [sum(column) for column in zip(*orders, strict=True)]
        return (sum(parts) - max(parts)) * (1 - self.expected(items) / len(orders))

    def bundles(
        self,
        top_k=20,
        min_support=5,
        min_length=2,
        max_length=4,
        include=(),
        exclude=(),
        distinct=True,
        category=None,
    ):
        n_items = sum(len(self.holders((item,))) >= min(5, min_support) for item in self.items)

        def level(length):
            return 0.05 / (max_length - min_length + 1) / max(1, math.comb(n_items, length))

        def passes(items, expected, most):
            count = len(self.holders(items))
            return count >= max(min_support, 1.25 * expected) and self.p_value(items, expected) <= most

        def is_link(items, item):
            most = level(2) ** 0.5 if len(items) == 2 else level(2)
            return passes(items, self.expected_of_split(without(items, item), (item,)), most)

        @cache
        def grows(items):
            if len(items) <= max(1, len(include)):
                return True
            return any(grows(without(items, i)) and is_link(items, i) for i in without(items, *include))

        found = []
        for length in range(min_length, max_length + 1):
            for items in combinations(without(self.items, *exclude), length):
                if (
                    set(include) <= set(items)
                    and len(self.holders(items)) >= min_support
                    and (category is None or len({category[item] for item in items} - {None}) > 1)
                    and passes(items, self.expected(items), level(length))
                    and self.p_value(items, self.expected(items, apart=True)) <= level(length)
                    and (
                        length == len(include)
                        or any(grows(without(items, i)) for i in without(items, *include))
                    )
                    and self.gain(items) > 0
                ):
                    found.append(items)
        taken, seen = [], set()
        for items in sorted(found, key=lambda items: (-self.gain(items), len(items), items)):
            own = set(items) - set(include)
            if not (distinct and own and 2 * len(own & seen) >= len(own)):
                taken.append(items)
                seen |= own
        return taken[:top_k]


def without(items, *others):
    return tuple(item for item in items if item not in others)
