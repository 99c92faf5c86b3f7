"""Sentence templates: their slots, their tag pattern and cue, and how they are filled."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from sentiforge.builders.negation.vocabulary import Group, Word, article, word_lists
from sentiforge.templates import load_yaml

_SLOT = re.compile(r"\{([a-z]+2?)(?:\.\w+)?\}")
_TOKEN = re.compile(r"(\w*)\{([a-z]+)2?(?:\.\w+)?\}(\w*)|([\w'’]+)(?:/([A-Z]+))?")
_CONTRACTION = re.compile(r"(\w+?)(n['’]t|(?<=can)not)")
_STEMS = {"ca": "can", "wo": "will"}
_ARTICLE = re.compile(r"\ba (?=\{)(\S+)")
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

    @cached_property
    def sentiment_slots(self) -> list[str]:
        """In reading order. The first holds the sentence's sentiment word."""
        return [slot for slot in _SLOT.findall(self.text) if slot not in ("the", "noun")]

    @cached_property
    def _tagged(self) -> list[tuple[str, str]]:
        return [pair for token in _TOKEN.finditer(self.text) for pair in _tag(token)]

    @cached_property
    def pattern(self) -> str:
        return " ".join(tag for _, tag in self._tagged)

    @cached_property
    def cue(self) -> str | None:
        """The first negator."""
        return next((word for word, tag in self._tagged if tag == "NEG"), None)

    def suits(self, group: Group) -> bool:
        if group.person and _IT_IS_THE_NOUN.search(self.text):
            return False
        return all(group.words[list_name(slot, "positive")] for slot in self.sentiment_slots)

    def fill(self, words: Mapping[str, Word]) -> str:
        text = re.sub("/[A-Z]+", "", self.text)
        text = text.replace("{the} {noun.s}", f"{_PLURAL_DETERMINERS[words['the']]} {{noun.s}}")
        text = text.replace("{the}", words["the"])
        text = _ARTICLE.sub(lambda m: f"{article(m[1].format_map(words))} {m[1]}", text)
        return re.sub(r"(?:^|(?<=\. ))\w", lambda m: m[0].upper(), text).format_map(words)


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


def _tag(token: re.Match[str]) -> Iterator[tuple[str, str]]:
    prefix, slot, suffix, word, override = token.groups()
    if slot:
        if prefix:
            yield f"{prefix}-", "NEG"
        tags = {"the": "DT", "noun": "NN"}
        yield slot, tags.get(slot) or word_lists()["lists"][list_name(slot, "positive")]["tag"]
        if suffix:
            yield f"-{suffix}", "NEG"
    elif parts := _CONTRACTION.fullmatch(word):
        yield parts[1], _tags()[_STEMS.get(parts[1], parts[1])]
        yield word if word == "cannot" else parts[2], "NEG"
    else:
        yield word, override or _tags()[word.lower()]


@cache
def all_templates() -> tuple[Template, ...]:
    templates = []
    for subset, phenomena in load_yaml("negation/sentences.yaml").items():
        for phenomenon, by_answer in phenomena.items():
            lines = [(answer, x) for answer, text in by_answer.items() for x in text.splitlines()]
            stem = phenomenon if subset != "paper" else f"paper-{phenomenon}"
            templates += [
                Template(f"{stem}-{number:02d}", subset, phenomenon, answer, text)
                for number, (answer, text) in enumerate(lines, 1)
            ]
    return tuple(templates)


@cache
def control_template(name: str) -> Template:
    """The plain affirmative sentence for the words of a list. Its slot is named for the list."""
    about = word_lists()["lists"][name]
    text = about["control"].replace("{word", "{" + name)
    return Template(f"control-{name}", "control", "affirmative", about["polarity"], text)
