"""Turning a header or a cell into the concepts of `vocabulary`, and matching those against its rules."""

import functools
import re
import unicodedata
from collections.abc import Mapping, Sequence

from huim.readers.vocabulary import REWRITES, WORDS

Meaning = frozenset[str]

UNKNOWN = "~"
LONGEST_PHRASE = 4
JOINTS = ("", "s", "n", "e", "es", "en")
"""What may end a word, or stand between the parts of a compound."""
SHORT_PARTS = ("id", "no", "nr", "vk", "ek", "of", "ht")
"""Any other two letters would be found in a compound by chance."""


def words_of(text: str) -> list[str]:
    """Split text into lower-case words without accents."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("%", " pct ").replace("#", " no ")
    text = re.sub(r"[$€£¥₹]", " money ", unicodedata.normalize("NFKD", text).casefold())
    text = re.sub(r"\bc/", "com ", re.sub(r"\bs/", "sem ", text))  # Portuguese: with and without
    return re.findall(r"[^\W\d_]+|\d+", re.sub("[\u0300-\u036f]", "", text))


@functools.cache
def _lexicon() -> dict[str, Meaning]:
    lexicon: dict[str, Meaning] = {}
    for concept, words in WORDS.items():
        plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode().replace("_", "")
        # German is also typed with ae, oe and ue.
        typed = words.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue").replace("_", "")
        for word in {*plain.split(), *typed.split()}:
            lexicon[word] = lexicon.get(word, frozenset()) | set(concept.split())
    return lexicon


@functools.lru_cache(16384)
def _compound(word: str) -> Meaning | None:
    """Return the concepts of a word that consists wholly of known ones."""
    lexicon = _lexicon()
    if word in lexicon:
        return lexicon[word]
    if len(word) > 7 and (masculine := re.sub("(?<=[ai][dt])(?:[aei]|as)$", "o", word)) in lexicon:
        return lexicon[masculine]
    for cut in range(min(len(word), 40) - 1, 1, -1):
        head, tail = word[:cut], word[cut:]
        if head not in lexicon or (cut == 2 and head not in SHORT_PARTS):
            continue
        for rest in (tail.removeprefix(joint) for joint in JOINTS if tail.startswith(joint)):
            if not rest and cut > 2:
                return lexicon[head]
            if (len(rest) > 2 or rest in SHORT_PARTS) and (others := _compound(rest)) is not None:
                return lexicon[head] | others
    return None


@functools.lru_cache(16384)
def meaning_of(text: str) -> Meaning:
    """Return the concepts in a text: `Total (incl. VAT)` gives `total` and `taxed`."""
    words, concepts = words_of(text[:100]), set[str]()
    while words:
        phrases = (size for size in range(LONGEST_PHRASE, 1, -1) if "".join(words[:size]) in _lexicon())
        size = next(phrases, 1)
        word, words = "".join(words[:size]), words[size:]
        found = frozenset(["number"]) if word.isdigit() else _compound(word)
        unknown = {UNKNOWN, "status"} if word.endswith("status") else {UNKNOWN}
        concepts |= unknown if found is None else found
    for before, after in REWRITES:
        if concepts.issuperset(before.split()):
            concepts = concepts.difference(before.split()).union(after.split())
    return frozenset(concepts)


@functools.lru_cache(65536)
def fits(meaning: Meaning, rule: str) -> bool:
    needed, _, allowed = rule.partition("/")
    choices = [set(choice.split("|")) for choice in needed.split()]
    others = meaning.difference(*choices, allowed.split())
    return all(meaning & choice for choice in choices) and (not others or "*" in allowed)


def kind_of(text: str, kinds: Mapping[str, Sequence[str]]) -> str:
    """Return the first kind that has a rule for this text, or nothing."""
    meaning = meaning_of(text)
    return next((kind for kind, rules in kinds.items() if any(fits(meaning, rule) for rule in rules)), "")
