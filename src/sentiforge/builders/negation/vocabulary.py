"""Nouns, the sentiment words that suit them and their inflections: ours, or `--vocabulary`."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from sentiforge.core.errors import DataError
from sentiforge.corpora.labels import merge_spellings
from sentiforge.records import Row
from sentiforge.tables import Table, read_table
from sentiforge.templates import load_yaml

log = logging.getLogger(__name__)


MAX_ROWS = 10_000
MAX_WORD_LENGTH = 60
OPPOSITE = {"positive": "negative", "negative": "positive"}
_COLUMNS = ("noun", "positive", "negative")
_YES = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": False}
CONTRACTION = re.compile(r"(\w+?)(n['’]t|(?<=can)not)")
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
class NounGroup:
    """Nouns of one domain, and each word list as it applies to them."""

    domain: str
    nouns: Sequence[Word]
    person: bool
    words: Mapping[str, Sequence[Word]]


def make_group(domain: str, spec: Row) -> NounGroup:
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
    return NounGroup(
        domain,
        [noun if isinstance(noun, Word) else Word(noun) for noun in spec["nouns"]],
        spec.get("person", False),
        {name: [Word(word) for word in listed] for name, listed in words.items()},
    )


def built_in_groups() -> list[NounGroup]:
    domains = load_yaml("negation/domains.yaml")
    return [make_group(domain, spec) for domain, specs in domains.items() for spec in specs]


@cache
def word_tags() -> dict[str, str]:
    by_tag = load_yaml("negation/tags.yaml")
    return {word: tag for tag, words in by_tag.items() for word in words.split()}


def has_negator(phrase: str) -> bool:
    words = phrase.lower().split()
    return any(word_tags().get(word) == "NEG" or CONTRACTION.fullmatch(word) for word in words)


def read_vocabulary(path: Path | str, encoding: str | None = None) -> list[NounGroup]:
    table = read_table(path, expect=_COLUMNS, encoding=encoding)
    if len(table) > MAX_ROWS:
        raise DataError(f"has more than {MAX_ROWS:,} rows", path=path, remedy="Shorten it")
    columns = {
        name: [
            " ".join(normalize("NFC", cell).replace("\0", " ").split()) for cell in table.text(name)
        ]
        for name in (*_COLUMNS, *filter(table.find, ("plural", "domain", "person")))
    }
    specs: dict[str, Row] = {}
    spellings = merge_spellings(Counter(columns.get("domain", ())), "domain")
    domain = Path(path).stem.encode(errors="replace").decode()
    for row in range(len(table)):
        cells = {name: values[row] for name, values in columns.items()}
        domain = spellings.get(cells.get("domain", "")) or domain
        spec = specs.setdefault(domain, {"nouns": [], "positive": [], "negative": []})
        _add_row(table, row, cells, spec)
    if not specs:
        raise DataError("has no words", path=path, remedy="Add rows under the header")
    for domain, spec in specs.items():
        if not (spec["nouns"] and spec["positive"] and spec["negative"]):
            raise DataError(
                f"the domain {domain!r} lacks a noun, a positive or a negative adjective",
                path=path,
                remedy="Give each domain at least one of each",
            )
    return [make_group(domain, spec) for domain, spec in specs.items()]


def _add_row(table: Table, row: int, cells: dict[str, str], spec: Row) -> None:
    for name in (*_COLUMNS, "plural"):
        word = cells.get(name, "")
        if len(word) > MAX_WORD_LENGTH or re.search("[,;]", word) or has_negator(word):
            raise table.error(
                row,
                f"{word!r:.70} is long, or holds a list or a negator",
                f"Give one word or phrase of up to {MAX_WORD_LENGTH} characters a cell, "
                "and leave negation to the templates",
            )
    if (person := _YES.get(cells.get("person", "").lower())) is None:
        raise table.error(row, f"person is {cells['person']!r:.40}", "Write yes or no")
    spec["person"] = spec.get("person") or person
    if cells["noun"]:
        spec["nouns"].append(noun := Word(cells["noun"]))
        noun.plural = cells.get("plural", "")
    for polarity, opposite in OPPOSITE.items():
        word = cells[polarity]
        known = [*spec[opposite], *word_lists()["any_noun"][opposite]]
        if word.casefold() in map(str.casefold, known):
            raise table.error(row, f"{word!r} is both positive and negative", "Keep it in one")
        if _has_negating_affix(word.lower()):
            log.info("%r is left out: it holds a negation, and controls must hold none.", word)
        elif word:
            spec[polarity].append(word)


def _has_negating_affix(word: str) -> bool:
    prefixed = (p + base for p, bases in word_lists()["prefixes"].items() for base in bases)
    return word.endswith("less") or word in prefixed
