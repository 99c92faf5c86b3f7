"""Finds labels, and yes or no, in flattened text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sentiforge.eval.extract.decoration import flatten
from sentiforge.eval.extract.prose import (
    Finder,
    Mention,
    Weight,
    candidates,
    is_closed,
    is_negated,
    preceded_by,
)

_YES_NO = re.compile(r"(?<![\w-])(?:yes|no|true|false)(?!\w|-\w|\. ?\d{1,4} (?:is|was)\b)")
_MEANING = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
# These words cannot follow the "no" of "no idea" or "no entries".
_NEW_CLAUSE = re.compile(r" (?:there|it|they|the|this|that|i|we|as|not|none)\b")
_ALTERNATIVE = re.compile(r" ?[/?]| (?:or|and|nor)\b|,? (?:if|unless)\b")
_NOTE_ON_AN_ENTRY = re.compile(r"\b(?:entry|tweet|line) #?\d+ ?[:-] ?\Z")
_UNDECIDED = re.compile(r"\b(?:maybe|perhaps|possibly|either|or|and) \Z|/ ?\Z")

_SEPARATOR = re.compile(r"(?<=[^ _-])[ _-]++(?=[^ _-])")
_INTRODUCTION = re.compile(
    r"\b(?:is|it's|are|as|be|seems|(?:assign|choose) the label|expresses|conveys|has|contains)"
    r" (?:an? )?(?:(?:\w{2,12}ly|very|somewhat) )?\Z"
)
_DEPENDENT = re.compile(
    r"(?:\b(?:(?<!week )(?<!month )of|or|and|from|less|lacks|after|before|until)|\/) ?\Z"
)
# A label may be a verb: "the share rose from 20% to 30%".
_MEASURE = re.compile(r"(?:\A|\. )(?:it|the (?:\w+ )?(?:share|proportion)(?: of \w+ \w+)?) \Z")
_BY_HOW_MUCH = re.compile(
    r" (?:from [\d.]+%? to|by|at) (?:about )?"
    r"[\d.]+(?:%| [a-z ]{0,12}points)?\.?\Z"
)
_LABEL_NOUN = re.compile(r" (?:sentiment|polarity|stance|tone|speech|language|stars?|overall)\b")


def find_yes_no(text: str) -> list[Mention]:
    mentions = []
    for match in candidates(_YES_NO, text):
        start, end = match.span()
        if preceded_by(_NOTE_ON_AN_ENTRY, text, start):
            continue
        word = match[0]
        stands_alone = (
            word == "yes" or is_closed(text, end) or (word == "no" and _NEW_CLAUSE.match(text, end))
        )
        if _ALTERNATIVE.match(text, end) or (stands_alone and preceded_by(_UNDECIDED, text, start)):
            mentions.append(Mention(start, end, None, Weight.RIVAL, closed=False))
        elif stands_alone and not is_negated(text, start):
            # Inside a sentence, "true" may describe anything.
            weight = Weight.CLAIM if word in ("yes", "no") else Weight.RIVAL
            mentions.append(Mention(start, end, _MEANING[word], weight, closed=True))
    return mentions


def plain_label(text: str, choices: Sequence[str]) -> str | None:
    if text in choices:
        return text
    folded = text.casefold()
    matches = {choice for choice in choices if choice.casefold() == folded}
    return matches.pop() if len(matches) == 1 else None


def _spelling(choice: str) -> str:
    """A pattern in which spaces, hyphens and underscores are alike, as are "non" and "not"."""
    words = [re.escape(word) for word in _SEPARATOR.split(flatten(choice))]
    if len(words) > 1 and words[0] in ("non", "not"):
        words[0] = "no[nt]"
    gap = "[ _-]" if any(map(str.isdigit, choice)) else "[ _-]?"
    return gap.join("(?:&|and)" if word in (r"\&", "and") else word for word in words)


@lru_cache(maxsize=256)
def label_finder(choices: tuple[str, ...]) -> Finder:
    # Longest first, so that "very positive" is never read as "positive".
    ordered = sorted(set(choices), key=lambda choice: (-len(flatten(choice)), choice))
    spellings = {choice: re.compile(_spelling(choice)) for choice in ordered if flatten(choice)}
    any_label = "|".join(spelling.pattern for spelling in spellings.values()) or "(?!)"
    pattern = re.compile(
        rf"(?<![\w+-])(?<!\w')(?<!\d[.,])(?:{any_label})(?![\w+#%]|'\w|(?<=\d)[.,]\d)"
    )

    def find(text: str) -> list[Mention]:
        mentions = []
        for match in candidates(pattern, text):
            start, end = match.span()
            if is_negated(text, start):
                continue
            meant = [choice for choice, regex in spellings.items() if regex.fullmatch(match[0])]
            if noun := _LABEL_NOUN.match(text, end):
                end = noun.end()
            closed = is_closed(text, end)
            # A label may be an everyday word, as in "none of these" or "free of hate".
            is_claim = preceded_by(_INTRODUCTION, text, start) or (
                closed and not preceded_by(_DEPENDENT, text, start)
            )
            if preceded_by(_MEASURE, text, start, reach=50) and _BY_HOW_MUCH.match(text, end):
                is_claim = True
            is_clear = len(meant) == 1 and not text.startswith(("?", " of ", "-"), end)
            value = meant[0] if is_clear else None
            weight = Weight.CLAIM if is_claim else Weight.RIVAL
            mentions.append(Mention(start, end, value, weight, closed))
        return mentions

    return find
