"""Draws distinct sentences from the templates, and measures the shortcuts that they allow."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sentiforge.builders.negation.templates import (
    DETERMINERS,
    SentenceTemplate,
    control_template,
    list_name,
)
from sentiforge.builders.negation.vocabulary import OPPOSITE, NounGroup, Word
from sentiforge.core.release import Progress
from sentiforge.core.seeding import Draws

log = logging.getLogger(__name__)

_REPEATS_BEFORE_GIVING_UP = 60


@dataclass(frozen=True)
class Sentence:
    text: str
    template: SentenceTemplate
    domain: str
    answer: str
    control: "Sentence | None" = None

    @property
    def is_control(self) -> bool:
        return self.template.subset == "control"


def write_sentences(
    templates: Sequence[SentenceTemplate],
    groups: Sequence[NounGroup],
    count: int,
    seed: int | str,
    progress: Progress,
) -> list[Sentence]:
    # Templates of either polarity go last, so that they can even out the others.
    templates = sorted(templates, key=lambda template: template.answer == "same")
    flexible_left = sum(template.answer == "same" for template in templates)
    sentences: dict[str, Sentence] = {}
    surplus = short = 0
    for done, template in enumerate(templates, 1):
        positive = Fraction(1, 2)
        if template.answer == "same":
            positive -= Fraction(surplus, 2 * count * flexible_left)
            flexible_left -= 1
        written = list(_write(template, groups, count, positive, seed, sentences))
        short += len(written) < count
        for sentence in written:
            if sentence.control:
                _add(sentence.control, sentences)
                surplus += 1 if sentence.answer == "positive" else -1
        progress("Building negation", done, len(templates))
    if short:
        log.info(
            "The vocabulary gives fewer than %d distinct sentences for %d of %d templates.",
            *(count, short, len(templates)),
        )
    return list(sentences.values())


def _write(
    template: SentenceTemplate,
    groups: Sequence[NounGroup],
    count: int,
    positive: Fraction,
    seed: int | str,
    sentences: dict[str, Sentence],
) -> Iterator[Sentence]:
    """Add up to `count` new sentences, taking the domains in turn."""
    draws = Draws(seed, "negation", template.id)
    by_domain: dict[str, list[tuple[NounGroup, Word]]] = {}
    for group in filter(template.suits, groups):
        by_domain.setdefault(group.domain, []).extend((group, noun) for noun in group.nouns)
    domains = draws.shuffled(list(by_domain.values()))
    written = repeats = turn = 0
    while domains and written < count and repeats < _REPEATS_BEFORE_GIVING_UP:
        if not repeats:
            # Not in step with the domains, or a domain would give the polarity away.
            polarity = "positive" if draws.below(1_000) < 1_000 * positive else "negative"
        turn += 1
        sentence = _fill(template, *draws.choice(domains[turn % len(domains)]), polarity, draws)
        if _add(sentence, sentences):
            written, repeats = written + 1, 0
            yield sentence
        else:
            repeats += 1


def _add(new: Sentence, sentences: dict[str, Sentence]) -> bool:
    """Whether its text was new. A user's template must not contradict another, or be a control."""
    old = sentences.setdefault(new.text, new)
    if old.answer != new.answer or old.is_control != new.is_control:
        for one, other in (new, old), (old, new):
            if one.template.error:
                raise one.template.error(
                    f"gives {new.text!r:.80}, which {other.template.id} gives as {other.answer}",
                    "Reword it, or check its answer",
                )
    return old is new


def _fill(
    template: SentenceTemplate, group: NounGroup, noun: Word, polarity: str, draws: Draws
) -> Sentence:
    words = {"the": Word(draws.choice(DETERMINERS)), "noun": noun}
    for slot in template.sentiment_slots:
        listed = group.words[list_name(slot, polarity)]
        unused = [x for x in listed if x not in words.values()]
        words[slot] = draws.choice(unused or listed)
    words |= {slot: draws.choice(group.words[slot]) for slot in template.plain_slots}
    control = None
    if template.subset == "core":
        first = template.sentiment_slots[0]
        twin = control_template(name := list_name(first, polarity))
        text = twin.fill({**words, name: words[first]})
        control = Sentence(text, twin, group.domain, twin.answer)
    answer = polarity if template.answer == "same" else template.answer
    return Sentence(template.fill(words), template, group.domain, answer, control)


def shortcut_scores(sentences: Sequence[Sentence]) -> dict[str, float]:
    """On core, the accuracy of rules that know the sentiment word and the negators, and no more."""
    core = [(_guesses(x.template, x.control.answer), x.answer) for x in sentences if x.control]
    right: Counter[str] = Counter()
    for guesses, answer in core:
        right.update({rule: int(guess == answer) for rule, guess in guesses.items()})
    return {rule: round(count / len(core), 4) for rule, count in right.items()}


def _guesses(template: SentenceTemplate, word: str) -> dict[str, str]:
    on_any_cue = OPPOSITE[word] if template.cue else word
    by_clause = OPPOSITE[word] if template.negators_in_clause % 2 else word
    return {
        "Always positive": "positive",
        "Always negative": "negative",
        "The sentiment word's polarity, ignoring negation": word,
        "The sentiment word's polarity, flipped on any cue": on_any_cue,
        "A cue means negative": "negative" if template.cue else word,
        "The sentiment word's polarity, flipped for each negator in its clause": by_clause,
    }
