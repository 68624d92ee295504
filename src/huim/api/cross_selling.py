"""`huim.rules`: mine the itemsets that can give them, then split those."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from huim.analysis.rule_query import parse
from huim.api.mining import mine
from huim.data.transactions import Transactions
from huim.options import QueryOptions, ReadOptions, RunOptions, those_of
from huim.options.rules import MineRulesOptions, RuleOptions
from huim.options.signatures import documented
from huim.query import check, resolve
from huim.readers import Source, read
from huim.results.rules import Rules
from huim.support.forks import fork_safe


@fork_safe
@documented(MineRulesOptions)
def rules(source: Source, **options: Unpack[MineRulesOptions]) -> Rules:
    """Find what to offer with what: mine itemsets as `huim.mine` does, and split each into rules.

    Only itemsets with the `antecedent` and a sole `consequent` are looked for, so any item gets its rules.
    `max_results` and `time_limit` apply to the itemsets and to the rules.

    Parameters
    ----------
    source
        Anything that `huim.read` takes. To ask several questions, read once and pass the `Transactions`.
    {options}

    Raises
    ------
    InputError
        If the data cannot be read, or could be read in more than one way.
    QueryError
        If an option is invalid, or the options contradict each other.
    LimitError
        If `max_results`, `time_limit` or the end of memory is met.

    Examples
    --------
    >>> rules("examples/groceries.csv", antecedent="Pesto")[0]["consequent_names"]
    ['Parmesan']
    """
    check(options)
    transactions = read(source, those_of(ReadOptions, options))
    for_rules = those_of(RuleOptions, options)
    for_mining = those_of(QueryOptions, options) | those_of(RunOptions, options)
    query = parse(for_rules, transactions)
    # Every rule has these items, so the best itemsets without them would be of no use.
    needed = {
        *query.include,
        *query.antecedent,
        *(query.consequent if len(set(query.consequent)) == 1 else ()),
    }
    assumed = _assumptions(options, len(needed) + query.longest if needed else None, transactions)
    if needed and options.get("algorithm", "auto") == "auto":
        for_mining["include"] = transactions.catalogue.labels.gather(sorted(needed)).to_list()
    itemsets = mine(transactions, **for_mining, **assumed)
    stats = replace(itemsets.stats, assumed=(*assumed, *itemsets.stats.assumed))
    return replace(itemsets, stats=stats).rules(**for_rules)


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
