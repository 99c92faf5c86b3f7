"""Reads a user's table of nouns and adjectives."""

import logging
import re
from collections import Counter
from pathlib import Path
from unicodedata import normalize

from sentiforge.builders.negation.sentences import has_negator
from sentiforge.builders.negation.vocabulary import Group, Word, make_group, word_lists
from sentiforge.core.errors import DataError
from sentiforge.corpora.labels import merge_spellings
from sentiforge.records import Row
from sentiforge.tables import Table, read_table

log = logging.getLogger(__name__)

MAX_ROWS = 10_000
MAX_WORD_LENGTH = 60
_OPPOSITE = {"positive": "negative", "negative": "positive"}
_COLUMNS = ("noun", "positive", "negative")
_YES = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": False}


def read_vocabulary(path: Path | str, encoding: str | None = None) -> list[Group]:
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
    for polarity, opposite in _OPPOSITE.items():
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
