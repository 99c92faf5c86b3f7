"""Rules that know the sentiment word and the negators, but do not read the sentence."""

from collections import Counter
from collections.abc import Sequence

from sentiforge.builders.negation.sentences import Template

_FLIPPED = {"positive": "negative", "negative": "positive"}


def shortcut_scores(core: Sequence[tuple[Template, str, str]]) -> dict[str, float]:
    """Each rule's accuracy, from every sentence's template, word's polarity and answer."""
    right: Counter[str] = Counter()
    for template, word, answer in core:
        right.update({name: int(x == answer) for name, x in _guesses(template, word).items()})
    return {name: round(count / len(core), 4) for name, count in right.items()}


def _guesses(template: Template, word: str) -> dict[str, str]:
    on_any_cue = _FLIPPED[word] if template.cue else word
    by_clause = _FLIPPED[word] if template.negators_in_clause % 2 else word
    return {
        "Always positive": "positive",
        "Always negative": "negative",
        "The sentiment word's polarity, ignoring negation": word,
        "The sentiment word's polarity, flipped on any cue": on_any_cue,
        "A cue means negative": "negative" if template.cue else word,
        "The sentiment word's polarity, flipped for each negator in its clause": by_clause,
    }
