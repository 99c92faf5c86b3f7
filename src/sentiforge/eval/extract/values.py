"""Finds counts, percentages, labels and yes or no in flattened text."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from sentiforge.eval.extract.decoration import flatten
from sentiforge.eval.extract.prose import (
    MAX_NUMBER_LENGTH,
    Finder,
    Mention,
    Weight,
    candidates,
    is_closed,
    is_negated,
    plain_number,
    preceded_by,
)

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def _number_words() -> dict[str, int]:
    """English for 0 to 1,000, without hyphens or "and"."""
    small = _SMALL.split()
    names = small + [
        f"{ten} {unit}".strip() for ten in _TENS.split() for unit in ["", *small[1:10]]
    ]
    names += [f"{unit} hundred {rest}".strip() for unit in small[1:10] for rest in ["", *names[1:]]]
    return {name: value for value, name in enumerate([*names, "one thousand"])}


_WORDS = _number_words()
_WORD = rf"(?:{'|'.join([*_SMALL.split(), *_TENS.split(), 'hundred', 'thousand'])})\b"
_DIGITS = r"(?:\d++(?:[.,]\d++)*+|\.\d++)(?:e[-+]?\d++)?+"
_PERCENT = r" ?(?:%(?: points?)?|(?:percentage points?|per ?cent|points?|pp)\b)"
_OPERATOR = r"[ ()]{0,4}(?:[-+×x/÷^±–⁄]|\+/-|to|or|plus|minus|times|divided by)[ ()]{0,4}"
_THINGS = r"(?:entry|entries|tweets?|texts?|reviews?|posts?|items?)\b"
_NUMBER = re.compile(
    rf"(?<![\w#])(?<!\w[.-])(?:(?P<digits>(?:[-+]|(?<![^ \n])–|minus )?{_DIGITS})"
    rf"|(?P<words>(?:minus )?{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD})*+))"
    rf"(?P<percent>{_PERCENT})?+"
    rf"(?P<more>(?:{_OPERATOR}(?:{_DIGITS}|{_WORD})(?:{_PERCENT})?+)*+)"
    rf"(?P<whole> (?:out )?of (?:the |all )?(?:{_DIGITS}|{_WORD}))?+(?: {_THINGS})?+"
)
_THOUSANDS = re.compile(r"[-+]?(?!0)\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(?:\d{1,2}|\d{4,})")
_DECIMAL = re.compile(r"[-+]?\d*\.?\d+(?:e[-+]?\d{1,2})?")

_WORKING = re.compile(r"[ )]{0,3}[=≈]")
_REFERENCE = re.compile(
    r"(?:\b(?:entry|entries|tweets?|lines?|rows?|items?|step|question|code|status|the|these|those"
    r"|(?<=\w )all|out of|among|first|last)|\bno\.|\Aof|[\n.] ?of) \Z"
)
_CARRYING = re.compile(r"\b(?:with|have|has|carry|carries) (?:[a-z]+ ){0,2}\Z")
_LABELS = re.compile(r" (?:[a-z]{1,12} ){0,3}(?:label|emotion|topic)s?\b")
_THRESHOLD = re.compile(
    r"\b(?:with|having|(?:that|which|labels?|topics?|emotions?) (?:have|has|(?:appear|occur)s?"
    r"(?: in)?)) (?:at least|at most|(?:more|fewer|less) than|over|under) \Z"
)
_BREAKDOWN = re.compile(rf" (?:such|matching|qualifying) {_THINGS} ?[:(—–][^.\n]*+\.?\Z")
_OPERANDS_START = re.compile(r"\bdifference between (?:[\d.%]+ and )?\Z")
_OPERANDS_END = re.compile(r"(?: and [\d.%]{1,9})? is \d")
_GIVEN = re.compile(r" (?:(?:were|are) )?(?:given|provided)\b")
_REFERENCE_GAP = re.compile(r",? (?:and |or )?|,")
_BOUND = re.compile(
    r"(?:\b(?:than|at least|at most|over|under|above|below|up to|between(?: \S+ and)?|negative)"
    r"|[<>≤≥]=?|\\[lg]eq?) ?\Z"
)
_INEXACT = re.compile(
    r"[\w+?‰]|-\w|:\d| [¼-¾⅐-⅞]| (?:or (?:more|less|fewer)|and a half|point \w|hundred|thousand"
    r"|million|billion|dozen|half|third|quarter|fifth|tenth|in (?:\d|every)|per )"
)
_NAMED_SHARE = re.compile(r"(?:\b(?:percentage|percent|share)\b[^.\n]*(?: is|:)|[=≈]) ?\Z")
_NONE_AT_ALL = re.compile(
    r"(?:there (?:are|is|were) none|(?:there (?:are|is|were) )?(?:no|none of the) "
    rf"(?:[\w-]{{1,30}} ){{0,2}}{_THINGS}[\w ,'-]{{0,100}})\.?"
)
_NOT_A_ZERO = re.compile(
    r"\b(?:provided|given|attached|included|shown|available|but|except|other|apart|labels)\b"
)


def find_counts(text: str) -> list[Mention]:
    mentions = _find(text, is_percentage=False)
    if not mentions and _NONE_AT_ALL.fullmatch(text) and not _NOT_A_ZERO.search(text):
        return [Mention(0, len(text), "0", Weight.CLAIM, closed=True)]
    return mentions[:1] if _is_total(text, mentions) else mentions


def _is_total(text: str, mentions: list[Mention]) -> bool:
    """As in "15 such entries: 9 angry and 6 sad"."""
    if len(mentions) < 3 or not _BREAKDOWN.match(text, mentions[0].end):
        return False
    total, *parts = (Decimal(mention.value or "NaN") for mention in mentions)
    return total == sum(parts)


def find_percentages(text: str) -> list[Mention]:
    return _find(text, is_percentage=True)


def _find(text: str, is_percentage: bool) -> list[Mention]:
    mentions = []
    reference_end, threshold_end = None, 0
    for match in candidates(_NUMBER, text):
        start, end = match.span()
        if preceded_by(_THRESHOLD, text, start, reach=40):
            threshold_end = end
            continue
        if _WORKING.match(text, end) or _restates_question(text, start, end):
            continue
        # "Entries 3, 8 and 40" and "of the 100" point at the data.
        if not match["percent"] and (
            preceded_by(_REFERENCE, text, start, reach=12)
            or (reference_end and _continues_list(text, reference_end, start, end))
        ):
            reference_end = end
            continue
        closed = is_closed(text, end)
        in_percent = bool(match["percent"]) or "%" in match["more"]
        value = None if match["more"] else _value(match, is_percentage)
        weight = Weight.CLAIM
        if in_percent != is_percentage:
            if in_percent or match["whole"]:
                value, weight = None, Weight.ASIDE
            elif not (closed and preceded_by(_NAMED_SHARE, text, start, reach=80)):
                weight = Weight.ASIDE
        elif match[0] == "one" and not closed:
            weight = Weight.RIVAL if text.startswith(" of ", end) else Weight.ASIDE
        if (
            _INEXACT.match(text, end)
            or preceded_by(_BOUND, text, start)
            or is_negated(text, start, threshold_end)
        ):
            value = None
        mentions.append(Mention(start, end, value, weight, closed))
    return mentions


def _restates_question(text: str, start: int, end: int) -> bool:
    """As in "with exactly two labels" or "50 entries were given"."""
    if _OPERANDS_END.match(text, end) and preceded_by(_OPERANDS_START, text, start, reach=40):
        return True
    if _LABELS.match(text, end) and preceded_by(_CARRYING, text, start):
        return not text[start:end].endswith(("entries", "entry"))
    return _GIVEN.match(text, end) is not None


def _continues_list(text: str, previous_end: int, start: int, end: int) -> bool:
    """True for the 8 of "entries 3, 8 and 40", but not the 14 of "of the 50, 14 are"."""
    gap = _REFERENCE_GAP.fullmatch(text, previous_end, start)
    return gap is not None and (
        "and" in gap[0] or is_closed(text, end) or text.startswith(" and ", end)
    )


def _value(match: re.Match[str], is_percentage: bool) -> str | None:
    if words := match["words"]:
        name = words.removeprefix("minus ").replace("-", " ").replace(" and ", " ")
        sign = "-" if words.startswith("minus") else ""
        return plain_number(f"{sign}{_WORDS[name]}") if name in _WORDS else None
    digits = match["digits"].replace("–", "-").replace("minus ", "-")
    if len(digits) > MAX_NUMBER_LENGTH:
        return None
    if is_percentage and _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(",", ".")
    elif not is_percentage and _THOUSANDS.fullmatch(digits):
        digits = digits.replace(",", "")
    return plain_number(f"{Decimal(digits):f}") if _DECIMAL.fullmatch(digits) else None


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
