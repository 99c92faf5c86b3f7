"""What the question itself says, which is never its answer but shows where that stands."""

import re
from functools import lru_cache
from typing import NamedTuple

from sentiforge.eval.extract.decoration import POLARITIES, flatten
from sentiforge.eval.extract.periods import DAY, IN_DIGITS, IS_PERIOD, MONTH

HIGH = r"highest|its high|largest|greatest|peak(?:ed|s)?|maximum"
LOW = r"lowest|its low|smallest|minimum"
_OTHERS = ("rest", "remaining", "remainder", "other", "others", "not")
_FILLER = re.compile(
    r"\([^()]*\)|\b(?:how|many|what|is|are|the|of|in|for|there|do|does|have|has|that|with|as"
    r"|entries|posts|labelled|target|number|percentage|share|week|absolute|counts?)\b"
)
_FIGURE = re.compile(r"(?:\b([a-z]+) )?\b((?:\d+|one|two)\b%?)(?=( or \w+| labels?| points)?)")
_DATES = re.compile(
    rf"\b(?:{IN_DIGITS}|{MONTH}(?: {DAY}(?:[-–]{DAY})?)?,? \d{{4}}"
    rf"|{MONTH} {DAY}(?! (?:\w+ )?(?:posts|entries)))"
)


class Question(NamedTuple):
    text: str
    own: list[re.Pattern[str]]  # its dates, names and figures, as a reply would repeat them
    stems: frozenset[str]  # a sentence that has them all restates the question
    extreme: re.Pattern[str]  # words for the end that it asks for, such as "lowest"
    opposite: re.Pattern[str]  # words for what it does not ask, such as "the rest"

    def masked(self, reply: str) -> str:
        reply = reply.replace(self.text, "_" * len(self.text))
        for pattern in self.own:
            reply = pattern.sub(lambda match: "_" * len(match[0]), reply)
        return reply


def stems_of(text: str) -> frozenset[str]:
    return frozenset(word[:5] for word in re.findall(r"[^\W_]+", text))


@lru_cache(maxsize=2**14)
def read_question(question: str, answer_type: str, choices: tuple[str, ...]) -> Question:
    question = question.removeprefix("Question: ").partition("\nGive only")[0]
    text = flatten(question)
    names = (flatten(x) for x in re.findall(r'"([^"]+)"', question) if x not in choices)
    own = ["rise, fall,? or hold", *(re.escape(name) for name in names if " " in name)]
    asked, other = (LOW, HIGH) if re.search(LOW, text) else (HIGH, LOW)
    other += "|second|third|next|runner-up"
    if is_figure := answer_type in ("number", "percentage"):
        own += re.findall(r"\b\d{4}\b", text)
        own += [rf"{DAY} {MONTH}"] if re.search(IN_DIGITS, text) else []
        for before, figure, after in _FIGURE.findall(_DATES.sub("", text)):
            own += [rf"(?<={before} ){figure}(?![.,]\d)"] if before else []
            own += [figure + after] if after else []
        is_direct = '"' in question and not re.search(r"\b(?:not|neither|most)\b", text)
        words = [*_OTHERS, *(POLARITIES if is_direct else ())]
        asked, other = "(?!)", "|".join(x for x in words if x[:5] not in stems_of(text))
    elif not text and choices and IS_PERIOD.fullmatch(choices[0]):
        asked, other = f"{HIGH}|{LOW}", "second|third|next"
    elif answer_type != "label" or not re.search(asked, text):
        asked = other = "(?!)"
    elif len(choices) == 2:
        asked += "|lower" if asked == LOW else "|higher"
    return Question(
        text,
        [re.compile(rf"(?<![\w./-])(?:{x})(?![\w/-])") for x in own] + [_DATES] * is_figure,
        stems_of(_FILLER.sub(" ", text) if is_figure else ""),
        re.compile(rf"\b(?:{asked})\b"),
        re.compile(rf"\b(?:{other})\b"),
    )
