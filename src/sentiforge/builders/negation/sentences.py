"""Sentence templates: their slots, their tag pattern and cue, and how they are filled."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from string import Formatter

from sentiforge.builders.negation.vocabulary import PLAIN_LISTS, Group, Word, article, word_lists
from sentiforge.builders.user_templates import fill
from sentiforge.core.errors import DataError
from sentiforge.records import Row
from sentiforge.templates import load_yaml

_SLOT = re.compile(r"\{([a-z]+2?)(?:\.\w+)?\}")
_TAG = "|".join(load_yaml("negation/tags.yaml"))
_TOKEN = re.compile(r"(\w*)\{([a-z]+)2?(?:\.\w+)?\}(\w*)|([\w'’]+)" + rf"(?:/({_TAG})\b)?")
_OVERRIDE = re.compile(rf"(?<=[\w'’])/(?:{_TAG})\b")
_CLAUSE_END = re.compile(
    r"[,;:.!?](?![^{]*\})|\b(?:but|although|because|if|that|which|who|how)\b(?:/[A-Z]+)?", re.I
)
_CONTRACTION = re.compile(r"(\w+?)(n['’]t|(?<=can)not)")
_INFORMAL = re.compile(r"(ai|ca|wo|do|does|did|is|are|was|were|has|have|had|(?:c|w|sh)ould)(nt)")
_STEMS = {"ca": "can", "wo": "will", "ai": "is", "sha": "will"}
_SLOT_TAGS = {"the": "DT", "noun": "NN", "part": "NN", "fact": "JJ"}
UNKNOWN_TAG = "X"
# Plain braces hide as control characters while the slots are worked on.
_HIDE_BRACES = str.maketrans("{}", "\0\1")
_ESCAPE_BRACES = str.maketrans({"\0": "{{", "\1": "}}"})
_ARTICLE = re.compile(r"\b([Aa]) (\{[^}]+\})")
# In these, "it" stands for the noun, so the noun must not be a person.
_IT_IS_THE_NOUN = re.compile(r"\{noun\}.*\bit\b(?<!about it)")
_PLURAL_DETERMINERS = {"the": "the", "this": "these", "that": "those"}
DETERMINERS = tuple(_PLURAL_DETERMINERS)


@dataclass(frozen=True)
class Template:
    id: str
    subset: str
    phenomenon: str
    answer: str
    text: str
    error: Callable[[str, str], DataError] | None = field(default=None, compare=False)
    """For a user's template: makes the error that names it, from a problem and a remedy."""

    @cached_property
    def _source(self) -> str:
        return "".join(
            words.translate(_HIDE_BRACES) + (f"{{{slot}}}" if slot else "")
            for words, slot, _, _ in Formatter().parse(self.text)
        )

    @cached_property
    def slots(self) -> list[str]:
        return _SLOT.findall(self._source)

    @cached_property
    def sentiment_slots(self) -> list[str]:
        """In reading order. The first holds the sentence's sentiment word."""
        return [slot for slot in dict.fromkeys(self.slots) if slot not in _SLOT_TAGS]

    @cached_property
    def plain_slots(self) -> list[str]:
        return [slot for slot in PLAIN_LISTS if slot in self.slots]

    @cached_property
    def _tagged(self) -> list[tuple[str, str]]:
        return _tag_all(self._source)

    @cached_property
    def pattern(self) -> str:
        return " ".join(tag for _, tag in self._tagged)

    @cached_property
    def cue(self) -> str | None:
        """The first negator."""
        return next((word for word, tag in self._tagged if tag == "NEG"), None)

    @cached_property
    def negators_in_clause(self) -> int:
        """How many share a clause with the sentiment word, affixes included."""
        word = self.sentiment_slots[0]
        clause = next(x for x in _CLAUSE_END.split(self._source) if word in _SLOT.findall(x))
        return sum(tag == "NEG" for _, tag in _tag_all(clause))

    def suits(self, group: Group) -> bool:
        if group.person and _IT_IS_THE_NOUN.search(self.text):
            return False
        slots = (*self.sentiment_slots, *self.plain_slots)
        return all(group.words[list_name(slot, "positive")] for slot in slots)

    def fill(self, words: Mapping[str, Word]) -> str:
        text = _OVERRIDE.sub("", self._source)
        text = text.replace("{the} {noun.s}", f"{_PLURAL_DETERMINERS[words['the']]} {{noun.s}}")
        text = text.replace("{the}", words["the"])
        text = _ARTICLE.sub(lambda m: f"{m[1]}{article(fill(m[2], words))[1:]} {m[2]}", text)
        # A text without a closing mark is informal, and keeps its small letters.
        if not re.search(r"[\w}]$", self.text):
            text = re.sub(r"(?:^|(?<=[.?!] ))\w", lambda m: m[0].upper(), text)
        return fill(text.translate(_ESCAPE_BRACES), words)


def list_name(slot: str, polarity: str) -> str:
    """The word list of a slot, in a sentence whose `{adj}` has this polarity."""
    same, other = ("good", "bad") if polarity == "positive" else ("bad", "good")
    name = slot.removesuffix("2")
    return {"adj": same, "opposite": other}.get(name, name)


@cache
def _tags() -> dict[str, str]:
    by_tag = load_yaml("negation/tags.yaml")
    return {word: tag for tag, words in by_tag.items() for word in words.split()}


def has_negator(phrase: str) -> bool:
    words = phrase.lower().split()
    return any(_tags().get(word) == "NEG" or _CONTRACTION.fullmatch(word) for word in words)


def _tag_all(text: str) -> list[tuple[str, str]]:
    return [pair for token in _TOKEN.finditer(text) for pair in _tag(token)]


def _tag(token: re.Match[str]) -> Iterator[tuple[str, str]]:
    prefix, slot, suffix, word, override = token.groups()
    if slot:
        if prefix:
            yield f"{prefix}-", "NEG"
        lists = word_lists()["lists"]
        yield slot, _SLOT_TAGS.get(slot) or lists[list_name(slot, "positive")]["tag"]
        if suffix:
            yield f"-{suffix}", "NEG"
        return
    word = word.lower()
    if not override and (parts := _CONTRACTION.fullmatch(word) or _INFORMAL.fullmatch(word)):
        yield parts[1], _tags().get(_STEMS.get(parts[1], parts[1]), UNKNOWN_TAG)
        yield word if word == "cannot" else parts[2], "NEG"
    else:
        yield word, override or _tags().get(word, UNKNOWN_TAG)


def read_templates(sentences: Row, after: Sequence[Template] = ()) -> list[Template]:
    """The templates of a file shaped like sentences.yaml, numbered on from those of `after`."""
    taken = Counter((template.subset, template.phenomenon) for template in after)
    templates = []
    for subset, phenomena in sentences.items():
        for phenomenon, by_answer in phenomena.items():
            lines = [
                (answer, line.strip())
                for answer, text in by_answer.items()
                for line in text.splitlines()
                if line.strip()
            ]
            stem = phenomenon if subset in ("core", phenomenon) else f"{subset}-{phenomenon}"
            templates += [
                Template(f"{stem}-{number:02d}", subset, phenomenon, answer, text)
                for number, (answer, text) in enumerate(lines, taken[subset, phenomenon] + 1)
            ]
    return templates


@cache
def all_templates(edition: int = 1) -> tuple[Template, ...]:
    templates = read_templates(load_yaml("negation/sentences.yaml"))
    if edition > 1:
        changes = load_yaml("negation/edition2/sentences.yaml")
        templates = [replace(x, text=changes["reword"].get(x.id, x.text)) for x in templates]
        templates += read_templates(changes["add"], after=templates)
        for old, new in changes["everywhere"].items():
            templates = [replace(x, text=x.text.replace(old, new)) for x in templates]
    return tuple(templates)


@cache
def control_template(name: str) -> Template:
    """The plain affirmative sentence for the words of a list. Its slot is named for the list."""
    about = word_lists()["lists"][name]
    text = about["control"].replace("{word", "{" + name)
    return Template(f"control-{name}", "control", "affirmative", about["polarity"], text)
