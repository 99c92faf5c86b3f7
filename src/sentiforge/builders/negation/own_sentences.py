"""Checks the sentences of `--templates`, and sets them among ours."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sentiforge.builders.negation.sentences import Template, read_templates
from sentiforge.builders.negation.vocabulary import PLAIN_LISTS, Group, word_lists
from sentiforge.builders.user_templates import OwnTemplates
from sentiforge.core.errors import DataError

MAX_LENGTH = 500
MAX_TEMPLATES = 2_000
_ENDINGS = {"JJ": ["more"], "NN": ["s"], "VB": ["s", "ed"]}
_EITHER_POLARITY = {"adj", "adj2", "opposite", "opposite2"}
_AFFIX = re.compile(r"\b(?:un|im|in|dis|non)(?=\{)|(?<=\})less\b")


def with_own(
    ours: Sequence[Template], own: OwnTemplates, groups: Sequence[Group]
) -> list[Template]:
    """A phenomenon that the file names replaces ours of that subset. Any other is added."""
    theirs = read_templates(own.templates)
    if len(theirs) > MAX_TEMPLATES:
        raise own.error([], f"has more than {MAX_TEMPLATES:,} templates", "Keep fewer")
    for place, template in enumerate(theirs):
        keys = template.subset, template.phenomenon, template.answer, f"{template.text!r:.80}"
        _check_slots(own, keys, template.text)
        _check_meaning(template, groups, error := partial(own.error, keys))
        theirs[place] = replace(template, error=error)
    replaced = {(x.subset, x.phenomenon) for x in theirs}
    kept = [x for x in ours if not own.only and (x.subset, x.phenomenon) not in replaced]
    if not any(template.subset == "core" for template in (*kept, *theirs)):
        raise own.error(["only"], "leaves no core template to score", "Add one under core")
    return [*kept, *theirs]


def _check_slots(own: OwnTemplates, keys: Sequence[str], text: str) -> None:
    lists = word_lists()["lists"]
    lists = {"adj": lists["good"], "opposite": lists["bad"], **lists}
    forms = []
    for name, about in lists.items():
        stems = [name] if len(about.get("words", ())) == 1 else [name, f"{name}2"]
        forms += [*stems[1:], *(f"{x}.{end}" for x in stems for end in _ENDINGS[about["tag"]])]
    # Only the forms that the text uses, or the remedy would list a hundred.
    used = [form for form in forms if f"{{{form}}}" in text]
    own.check_slots(keys, text, ["the", "noun", "noun.s", *lists, *PLAIN_LISTS, *used])


def _check_meaning(
    template: Template, groups: Sequence[Group], error: Callable[[str, str], DataError]
) -> None:
    slots = set(template.slots)
    if len(template.text) > MAX_LENGTH:
        raise error(f"is longer than {MAX_LENGTH} characters", "Write one short text a line")
    if re.search(r"\w\{(?!\{)|(?<!\})\}\w", _AFFIX.sub("", template.text)):
        raise error(
            "joins letters to a slot",
            "Inflect with .s, .ed or .more. Only un, im, in, dis, non and less may touch a slot",
        )
    if "noun" not in slots:
        raise error("has no {noun}", "Write each template on one line, with {noun} in it")
    if template.subset == "neutral" and template.sentiment_slots:
        raise error("has a sentiment word", "Take it out, or move the template to litotes")
    if template.subset == "core" and not template.sentiment_slots:
        raise error("has no sentiment word", "Add a slot such as {good}, {bad} or {adj}")
    if template.answer == "same" and "adj" not in slots:
        raise error("has no {adj} to give it its answer", "Move it under positive or negative")
    if template.answer != "same" and slots & _EITHER_POLARITY:
        raise error(
            "has a fixed answer, but a word of either polarity",
            "Write {good} or {bad}, or move it under same",
        )
    if not any(map(template.suits, groups)):
        raise error(
            "suits no noun of the vocabulary",
            "{part} and {fact} need our vocabulary of --edition 2, a prefix's slot an adjective "
            "that takes it, and 'it' a noun that is no person",
        )
