"""Rules straight from the baskets: mine the itemsets that can give them, then split those."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from huim.analysis.cross_selling import Rules, rules
from huim.analysis.rule_query import parse
from huim.api.mining import mine
from huim.data.transactions import Transactions
from huim.options import Options, QueryOptions
from huim.options.rules import RuleOptions
from huim.query import check, resolve
from huim.results.itemsets import Itemsets


def mine_rules(transactions: Transactions, options: Mapping[str, Any]) -> tuple[Itemsets, Rules]:
    """Take the options of `mine` and of `rules` together."""
    for_rules = {name: value for name, value in options.items() if name in RuleOptions.__annotations__}
    for_mining = {name: value for name, value in options.items() if name in Options.__annotations__}
    query = parse(for_rules, transactions)
    # Every rule has these items, so the best itemsets without them would be of no use.
    needed = {
        *query.include,
        *query.antecedent,
        *(query.consequent if len(set(query.consequent)) == 1 else ()),
    }
    assumed = _assumptions(options, len(needed) + query.longest if needed else None, transactions)
    if needed and options.get("algorithm", "auto") == "auto":
        for_mining["include"] = transactions.labels.gather(sorted(needed)).to_list()
    itemsets = mine(transactions, **for_mining, **assumed)
    stats = replace(itemsets.stats, assumed=(*assumed, *itemsets.stats.assumed))
    return replace(itemsets, stats=stats), rules(itemsets, **for_rules)


def _assumptions(
    options: Mapping[str, Any], max_length: int | None, transactions: Transactions
) -> dict[str, Any]:
    """With no query option, take the overview, up to `max_length`. Otherwise only leave out single items."""
    if options.get("algorithm", "auto") != "auto":
        return {}
    if options.keys().isdisjoint(QueryOptions.__annotations__):
        assumed = dict(resolve(check({})[0], transactions, assume=True).options)
        return assumed | {"max_length": max_length or assumed["max_length"]}
    return {} if "min_length" in options or options.get("max_length") == 1 else {"min_length": 2}
