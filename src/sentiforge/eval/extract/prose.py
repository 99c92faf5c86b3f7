"""The values that a reply mentions, whatever their type, and those that it sets out as answers."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import islice, pairwise
from typing import NamedTuple

MAX_CANDIDATES = 10_000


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
