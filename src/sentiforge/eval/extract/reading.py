"""Decides which of the values that a reply mentions is its answer."""

import re
from decimal import Decimal

from sentiforge.eval.extract.numbers import plain_number
from sentiforge.eval.extract.prose import (
    CORRECTION,
    FINAL_MARKER,
    MARKER,
    PREFACE,
    REFUSAL,
    SENTENCE_END,
    Finder,
    Mention,
    Weight,
    is_finished,
    is_listed,
    leading,
    marked,
    only,
    preceded_by,
    sole_claim,
    stands_like,
)

NEXT_QUESTION = re.compile(
    r"^(?:question|q|text|sentence|review|tweet|input|user|human)(?: \d{1,3})?:", re.I | re.M
)
_SIGN_OFF = re.compile(
    r"(?<=[.!\n]) ?(?:(?:please )?(?:let me know|feel free)|(?:i )?hope (?:this|that)"
    r"|would you like|if you (?:need|have|want|would))\b[^\n\d.!?]{0,120}+[.!?]?\Z"
)
_CONCLUSION = re.compile(
    r"(?:so(?! far)|thus|therefore|hence|overall|in (?:total|conclusion|summary)|(?:al)?together"
    r"|combined|(?:the )?difference)\b"
)
_LAST_CLAUSE = re.compile(r"[,;] (?:and )?(?:so|thus|therefore|hence|for a total of) ")
_REMAINDER = re.compile(r"\b(?:rest|remain\w*|others?|not)\b")
_TOTAL = re.compile(r"in total|(?:al)?together|combined")
_PLEASANTRY = re.compile(r"(?:sure|certainly|okay|ok|of course)[.!,]?", re.I)
_GUESS = re.compile(r"\b(?:maybe|perhaps|possibly|might|could|does)\b")
_SUM = re.compile(r"[\d)%] ?[=≈] ?\Z")

_TEXT = r"(?:review|text|tweet|sentence|post|statement|comment)"
_VERDICT = re.compile(
    rf"(?:(?:^|[.,] )(?:the|this|its) (?:overall )?(?:sentiment|stance|emotion|polarity|{_TEXT})"
    rf"(?: (?:of|in|expressed in) (?:the|this) {_TEXT})? (?:is|expresses|conveys)"
    rf"|\bi(?: would|'d| will)? (?:(?:classify|label|rate) (?:it|this|(?:the|this) {_TEXT}) as"
    r"|(?:assign|choose) (?:it )?the label)):? (?:an? )?"
    r"(?:(?:mostly|mainly|largely|clearly|strongly|predominantly|generally) )?\Z",
    re.M,
)
_TURN = re.compile(r"\b(?:but|however|yet|overall|ultimately|equally|also|then)\b")


def read_prose(text: str, find: Finder, *, cut: bool, is_label: bool) -> str | None:
    """Try, in order: a stated answer; a conclusion; a verdict; the sole claim."""
    if (own := before_next_question(text)) is not None:
        mentions = find(own)
        if answers := _stated(own, mentions):
            return only(answers)
        if is_label and (verdict := _verdict(own, mentions)):
            return verdict
        # Any later "Answer:" may belong to the question that the model made up.
        return None if mentions else only(marked(FINAL_MARKER, text, find(text), cut))
    if not cut:
        text = _SIGN_OFF.sub("", _SIGN_OFF.sub("", text).rstrip()).rstrip()
    mentions = find(text)
    if not mentions:
        return None
    if cut:
        return _before_cut(text, mentions, is_label)
    if answers := _stated(text, mentions):
        return only(answers)
    return (
        _concluding(text, mentions)
        or (_verdict(text, mentions) if is_label else None)
        or sole_claim(text, mentions, 0, len(text))
    )


def before_next_question(text: str) -> str | None:
    """The part before a base model runs on to a question of its own, if it does."""
    question = NEXT_QUESTION.search(text)
    own = text[: question.start()].strip() if question else ""
    is_preface = own.endswith(":") or _PLEASANTRY.fullmatch(own)
    return own if own and not is_preface else None


def _stated(text: str, mentions: list[Mention]) -> set[str | None]:
    """Final answers, or else marked and leading ones, unless a conclusion overturns them."""
    if answers := marked(FINAL_MARKER, text, mentions):
        return answers
    labelled = marked(MARKER, text, mentions)
    answers = labelled | leading(text, 0, mentions)
    if not answers or not mentions:
        return answers
    last = mentions[-1]
    start = _conclusion_start(text, mentions)
    if start is None or not _ends_reply(text, last):
        return answers
    concluded = sole_claim(text, [m for m in mentions if m.start >= start], start, len(text))
    if concluded is None:
        return answers
    if CORRECTION.search(text, mentions[0].end, start):
        return {concluded}
    return answers if labelled else answers | {concluded}


def _before_cut(text: str, mentions: list[Mention], is_label: bool) -> str | None:
    """Only an answer set out as one: a conclusion or a lone value may be a step of the working."""
    if CORRECTION.search(text, mentions[0].end) and not FINAL_MARKER.search(text):
        return None
    answers = marked(FINAL_MARKER, text, mentions, cut=True) or (
        marked(MARKER, text, mentions, cut=True) | leading(text, 0, mentions, cut=True)
    )
    if answers or not is_label:
        return only(answers)
    return _verdict(text, mentions, cut=True)


def _ends_reply(text: str, mention: Mention) -> bool:
    return mention.closed and len(text) - mention.end <= 1


def _last_sentence(text: str) -> int:
    return max((m.end() for m in SENTENCE_END.finditer(text) if m.end() < len(text)), default=0)


def _conclusion_start(text: str, mentions: list[Mention]) -> int | None:
    """Where a closing "Therefore ..." or "..., so it is 14" starts."""
    start, last = _last_sentence(text), mentions[-1]
    clauses = list(_LAST_CLAUSE.finditer(text, start, last.start))
    if clauses and _ends_reply(text, last):
        start = clauses[-1].start()
    elif not (start and _CONCLUSION.match(text, start)):
        return None
    if _GUESS.search(text, start):
        return None
    is_number = last.value is not None and last.value.replace(".", "").isdecimal()
    if is_number and _TOTAL.match(text, start) and not _adds_up(text, mentions, start):
        return None
    return None if is_number and _REMAINDER.search(text, start) else start


def _adds_up(text: str, mentions: list[Mention], start: int) -> bool:
    """A total that is not the sum of what came before may be the size of the sample."""
    parts = [m.value or "" for m in mentions if m.start < start and m.weight is Weight.CLAIM]
    values = [*parts, mentions[-1].value or ""]
    if not all(map(plain_number, values)):
        return False
    *terms, total = map(Decimal, values)
    return total == sum(terms) or total in terms or preceded_by(_SUM, text, mentions[-1].start)


def _concluding(text: str, mentions: list[Mention]) -> str | None:
    """The answer in a last sentence that is bare, a sum or a conclusion."""
    sentence, last = _last_sentence(text), mentions[-1]
    if last.start < sentence:
        return None
    start = _conclusion_start(text, mentions)
    if sentence and _ends_reply(text, last):
        if PREFACE.fullmatch(text, sentence, last.start):
            # The last line of a bare list is no conclusion.
            others = (m for m in mentions if m.value != last.value)
            return None if any(stands_like(text, last, m) for m in others) else last.value
        if start is None and preceded_by(_SUM, text, last.start):
            start = sentence
    if start is None:
        return None
    return sole_claim(text, [m for m in mentions if m.start >= start], start, len(text))


def _verdict(text: str, mentions: list[Mention], cut: bool = False) -> str | None:
    """The label given to the whole text, where others only describe a part: "a positive remark"."""
    verdicts = (m for m in mentions if m.closed and preceded_by(_VERDICT, text, m.start, reach=90))
    first = next(verdicts, None)
    if first is None or REFUSAL.search(text) or CORRECTION.search(text, first.end):
        return None
    if cut and not is_finished(text, first):
        return None
    others = [m for m in mentions if m.value != first.value]
    if any(m.closed or m.weight is Weight.CLAIM for m in others):
        return None
    later = next((m for m in others if m.start > first.start), None)
    if later and (is_listed(text, first, later) or _TURN.search(text, first.end, others[-1].start)):
        return None
    return first.value
