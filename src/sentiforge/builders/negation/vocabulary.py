"""Typed vocabulary: nouns, the sentiment words that suit them, and their inflections."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sentiforge.records import Row
from sentiforge.templates import load_yaml

_SOUNDS_LIKE_A_VOWEL = re.compile(
    r"(?!eu|ewe|one\b|us[aeu]|uni[cfoqtv]|ut[ei]|ub)[aeiou]|hon(est|ou?r)|hour|heir", re.IGNORECASE
)


PLAIN_LISTS = ("part", "fact")
"""A group's lists that hold no sentiment: second aspects, and properties to deny."""


def word_lists() -> Any:
    return load_yaml("negation/words.yaml")


class Word(str):
    """A word with its regular inflections, which templates reach as `{slot.s}`."""

    plural = ""  # where it is irregular

    @property
    def s(self) -> str:
        if self.plural:
            return self.plural
        if re.search("[^aeiou]y$", self):
            return f"{self[:-1]}ies"
        return f"{self}es" if re.search("(s|x|z|ch|sh)$", self) else f"{self}s"

    @property
    def ed(self) -> str:
        return self._with("ed")

    @property
    def more(self) -> str:
        syllables = len(re.findall("[aeiouy]+", re.sub("(?<!l)e$", "", self)))
        is_short = self.isalpha() and syllables <= 1 + self.endswith("y")
        regular = self._with("er") if is_short else f"more {self}"
        return {"good": "better", "bad": "worse", "fun": "more fun"}.get(self, regular)

    def _with(self, ending: str) -> str:
        if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", self):
            return f"{self}{self[-1]}{ending}"
        return re.sub("(?<=[^aeiou])y$", "i", self).removesuffix("e") + ending


def article(next_word: str) -> str:
    return "an" if _SOUNDS_LIKE_A_VOWEL.match(next_word) else "a"


@dataclass(frozen=True)
class Group:
    """Nouns of one domain, and each word list as it applies to them."""

    domain: str
    nouns: Sequence[Word]
    person: bool
    words: Mapping[str, Sequence[Word]]


def make_group(domain: str, spec: Row) -> Group:
    shared = word_lists()
    good, bad = (
        list(dict.fromkeys([*spec[polarity], *shared["any_noun"][polarity]]))
        for polarity in ("positive", "negative")
    )
    words = {
        **{name: about["words"] for name, about in shared["lists"].items() if "words" in about},
        **{name: [x for x in good if x in takers] for name, takers in shared["prefixes"].items()},
        **{name: spec.get(name, []) for name in PLAIN_LISTS},
        "good": good,
        "bad": bad,
    }
    return Group(
        domain,
        [noun if isinstance(noun, Word) else Word(noun) for noun in spec["nouns"]],
        spec.get("person", False),
        {name: [Word(word) for word in listed] for name, listed in words.items()},
    )


def built_in_groups(edition: int = 1) -> list[Group]:
    domains = load_yaml("negation/domains.yaml")
    if edition > 1:
        changes = load_yaml("negation/edition2/domains.yaml")
        domains = {
            domain: [a | b for a, b in zip(specs, changes["extend"][domain], strict=True)]
            for domain, specs in domains.items()
        }
        for domain, specs in changes["add"].items():
            domains.setdefault(domain, []).extend(specs)
    return [make_group(domain, spec) for domain, specs in domains.items() for spec in specs]
