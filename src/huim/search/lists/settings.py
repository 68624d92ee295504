"""What each published algorithm does."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    options: frozenset[str] = frozenset({"min_utility", "exclude"})
    """The query keywords that the algorithm has."""
    threaded: bool = False
    """Whether it uses all cores unless told otherwise."""
    eucs: bool = False
    """Skip a join if the TWU of the two last items is too low."""
    rtwu: bool = False
    """Skip a join if the prefix's utility plus the RTWU of the two last items is too low."""
    escs: bool = False
    """Skip a join if the two last items share too few baskets."""
    look_ahead: bool = False
    """Give up a join once too much of the bound has found no partner."""
    recompute: bool = False
    """Work out each itemset's thresholds from its items, without the EMMU table or its prefix's."""


_FHM = Settings(eucs=True, look_ahead=True)
_EAHUI = replace(_FHM, rtwu=True)
_FMHUI = replace(_FHM, options=_FHM.options | {"item_min_utility"})
_SFMHUI = replace(_FMHUI, options=_FMHUI.options | {"min_support"}, escs=True)

SETTINGS = {
    "hui-miner": Settings(),
    "fhm": _FHM,
    "eahui": _EAHUI,
    "peahui": replace(_EAHUI, threaded=True),
    "mhui": replace(_FMHUI, recompute=True),
    "smhui": replace(_SFMHUI, recompute=True),
    "fmhui": _FMHUI,
    "sfmhui": _SFMHUI,
}
