"""The values that a reply mentions, whatever their type, and which of them is its answer."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import Enum, auto
from itertools import islice, pairwise
from typing import NamedTuple

MAX_CANDIDATES = 10_000
MAX_NUMBER_LENGTH = 50


class Weight(Enum):
    """What a mention counts for inside a sentence. Any of them can be a leading answer."""

    CLAIM = auto()  # can be the answer
    RIVAL = auto()  # cannot be the answer, but casts doubt on any other value
    ASIDE = auto()  # ignored


class Mention(NamedTuple):
    start: int
    end: int
    value: str | None  # None for what looks like an answer and is not one, such as a range
    weight: Weight
    closed: bool  # its phrase ends with it: "no, ..." but not "no idea"


Finder = Callable[[str], list[Mention]]

_PLAIN = re.compile(r"-?[0-9]++(?:\.[0-9]++)?")
_LINK = r"(?: ?[:=]| (?:is|would be|should be|must be)\b:?|\n| [-–—] )\s?"
FINAL_MARKER = re.compile(rf"\bfinal[ _](?:answer|label|count|result|verdict){_LINK}", re.I)
MARKER = re.compile(
    rf"(?<!if the )(?<!whether the )\banswer(?: to (?:the|this|your) question)?{_LINK}"
    r"|^(?:label|prediction|output|sentiment|stance|emotion|verdict|conclusion) ?:\s?"
    r"|^a:\s?(?![^\n]{0,200}+\nb:)",
    re.I | re.M,
)
REFUSAL = re.compile(
    r"\b(?:error|exception|timed out|rate limit|http|cannot|can't|can not|unable|impossible"
    r"|unclear|not (?:sure|possible|enough)|no idea|do(?:n't| not) know|please|options?:"
    r"|mixed|ambiguous|uncertain|depends|so far|too many requests"
    r"|bad (?:gateway|request)|unavailable)",
    re.I,
)
_EXPLICIT = re.compile(r"final|(?:answer|label) ?:")
_CLOSER = re.compile(
    r" ?(?:\Z|[\n,;:!()\]}—–…|]|\.(?!\w)|- |[\u2600-\u27bf\U0001f300-\U0001faff])"
    r"| (?:because|since)\b"
)
PREFACE = re.compile(
    r"(?:[ \n(\[{~≈:]|(?:about|approximately|approx\.|around|roughly|exactly|definitely) ){0,8}"
)
_LIST_GAP = re.compile(
    r"(?:[ ,;/|&()\[\]–—-]|\b(?:or|and|to|but|also|maybe|perhaps|possibly|vs)\b){1,12}"
)
SENTENCE_END = re.compile(r"\n|[.!?](?: |\n|\Z)")
CORRECTION = re.compile(r"\b(?:actually|wait|correction|i meant?|on second thought)\b")
# What shows that a value in a cut-off reply was not about to go on as "140", a sum or a list.
_FINISHED = re.compile(
    r"!?\n|(?<!\b1)\.\s|! |,? (?:because|since) "
    r"|[,;] (?!(?:or|and|if|unless|maybe|perhaps|but|plus|minus|then)\b)[a-z]+ "
)
_NEGATED = re.compile(
    r"(?:\b(?:not|no|never|neither|nor|hardly|without|than|instead of|far from|anything but"
    r"|if|whether|unless)|n't) (?:(?!but |so )[^,.;:!?\n—(])*+\Z|\b(?:non|not|anti|un)[ _-]\Z"
)


def plain_number(text: str) -> str | None:
    """ASCII digits with an optional minus and decimal point, without idle zeros."""
    if len(text) > MAX_NUMBER_LENGTH or not _PLAIN.fullmatch(text):
        return None
    whole, _, fraction = text.removeprefix("-").partition(".")
    size = f"{int(whole)}.{fraction}".rstrip("0").removesuffix(".")
    return f"-{size}" if text[0] == "-" and size != "0" else size


def candidates(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """All matches, or none past the limit: a model stuck in a loop must not stall scoring."""
    matches = list(islice(pattern.finditer(text), MAX_CANDIDATES + 1))
    return matches if len(matches) <= MAX_CANDIDATES else []


def is_closed(text: str, end: int) -> bool:
    return _CLOSER.match(text, end) is not None


def is_negated(text: str, start: int, since: int = 0) -> bool:
    """Whether the clause so far denies or supposes what comes at `start`."""
    return preceded_by(_NEGATED, text, start, reach=min(60, start - since))


def is_finished(text: str, mention: Mention) -> bool:
    if text.endswith(("entries", "tweets", "reviews"), 0, mention.end):
        return False  # "20 entries." may be the first step.
    return _FINISHED.match(text, mention.end) is not None


def preceded_by(pattern: re.Pattern[str], text: str, start: int, reach: int = 30) -> bool:
    return pattern.search(text, max(0, start - reach), start) is not None


def only(values: set[str | None]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None


def marked(
    marker: re.Pattern[str], text: str, mentions: list[Mention], cut: bool = False
) -> set[str | None]:
    """What each "answer:" introduces, with None where that is not one value."""
    starts = [mention.start for mention in mentions]
    places = [match.span() for match in marker.finditer(text)] + [(len(text), len(text))]
    answers: set[str | None] = set()
    for (head, start), (stop, _) in pairwise(places):
        following = mentions[bisect_left(starts, start) : bisect_left(starts, stop)]
        if first := leading(text, start, following, cut):
            answers |= first
            continue
        sentence_end = SENTENCE_END.search(text, start, stop)
        end = sentence_end.start() if sentence_end else stop
        inside = [m for m in following if m.start < end and m.weight is not Weight.ASIDE]
        # "Answer: mixed" is an answer that we cannot use; "Answer: let me count them" is not one.
        is_short = 0 < len(text[start:end].split()) <= 2 and (end + 1 < stop or stop == len(text))
        is_unusable = is_short and _EXPLICIT.match(text, head, start)
        if inside or is_unusable or REFUSAL.search(text, start, end):
            # "Answer: there are 20 positive entries. Next" may be the start of the working.
            is_open = cut and not (inside and is_finished(text, inside[-1]))
            answers.add(None if is_open else sole_claim(text, inside, start, end))
    return answers


def leading(
    text: str, start: int, mentions: Sequence[Mention], cut: bool = False
) -> set[str | None]:
    """The answer that stands by itself at `start`, with any that contest it."""
    if not mentions:
        return set()
    first = mentions[0]
    if not (first.closed and PREFACE.fullmatch(text, start, first.start)):
        return set()
    if first.value is None and first.weight is Weight.ASIDE:
        return set()
    answers = {None if cut and not is_finished(text, first) else first.value}
    correction = CORRECTION.search(text, first.end, mentions[-1].end)
    for before, other in pairwise(mentions):
        if other.value == first.value:
            continue
        corrects = correction and other.start > correction.start()
        if (
            (corrects and other.weight is Weight.CLAIM)
            or (before is first and is_listed(text, first, other))
            or stands_like(text, first, other)
        ):
            answers.add(other.value)
    return answers


def is_listed(text: str, first: Mention, second: Mention) -> bool:
    """As in "3, 8 and 40" or "positive (or neutral)", but not "12 (20 - 8)"."""
    if not _LIST_GAP.fullmatch(text, first.end, second.start):
        return False
    if text[first.end : second.start].strip() in ("(", "-", "–", "—", ";"):
        return second.closed and second.value is not None and second.weight is not Weight.ASIDE
    return True


def stands_like(text: str, first: Mention, other: Mention) -> bool:
    """Whether `other` is set out as an answer too: alone, or as the next row of a table."""
    if other.value is None or not other.closed:
        return False
    after_first, after_other = text[first.end : first.end + 2], text[other.end : other.end + 2]
    if after_first[:1] == after_other[:1] == ":":
        return True
    if not text.endswith(("\n", ". ", "! "), 0, other.start):
        return False
    return after_other == after_first or after_other[:1] in ("", "\n", ".", "!")


def sole_claim(text: str, mentions: Sequence[Mention], start: int, end: int) -> str | None:
    if not any(mention.weight is Weight.CLAIM for mention in mentions):
        return None
    # A word such as "unclear" is no refusal where it is a label.
    starts = {mention.start for mention in mentions}
    if any(match.start() not in starts for match in REFUSAL.finditer(text, start, end)):
        return None
    return only({mention.value for mention in mentions if mention.weight is not Weight.ASIDE})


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
