"""The one extractor: a raw reply in, a canonical answer or None out."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sentiforge.core.errors import UsageError
from sentiforge.eval.extract import tuples
from sentiforge.eval.extract.decoration import flatten, unwrap, without_quotations
from sentiforge.eval.extract.prose import Prose, before_next_question
from sentiforge.eval.extract.question import POLARITIES, read_question
from sentiforge.eval.extract.reasoning import without_reasoning
from sentiforge.eval.extract.values import mentions_in, plain_label, plain_number

ANSWER_TYPES = ("yes_no", "number", "percentage", "label", "tuples")
MAX_REPLY_LENGTH = 2**20

# At the very end of a cut-off reply, these show that its last value was written in full.
_CLOSING = re.compile(r"(?:\n *|[.!] +|[}>]|\w\*\*|```|[^\W\d][.!])\Z")
_BOLD = re.compile(r"\*\*([^*\n]{1,60}+)\*\*(?!:)")


def extract(
    reply: str,
    answer_type: str,
    choices: Sequence[str] = (),
    *,
    strict: bool = False,
    cut: bool = False,
    question: str = "",
) -> str | list[list[str]] | None:
    """The answer that `reply` gives, or None if it gives none or several.

    Numbers come as plain decimal text, and labels as spelled in `choices`. Ranges are not checked.
    `strict` forgives only outer whitespace and a label's letter case.
    `cut` says that a token budget ended the reply, so only an answer finished by then counts.
    `question` keeps its own dates, names and figures from being taken for the answer.
    """
    if answer_type not in ANSWER_TYPES:
        raise UsageError(
            f"Unknown answer type {answer_type!r}", remedy=f"Use one of {', '.join(ANSWER_TYPES)}"
        )
    text = reply.strip()
    if len(text) > MAX_REPLY_LENGTH:
        text = "" if strict else without_reasoning(text)
    if not text or len(text) > MAX_REPLY_LENGTH:
        return None
    if answer_type == "tuples":
        return tuples.read_strict(text) if strict else tuples.read_lenient(text, cut=cut)

    is_open = cut and not _CLOSING.search(reply[-20:])
    answer = _plain(text, answer_type, choices)
    if answer is None and not strict:
        text = unwrap(text, is_figure=answer_type in ("number", "percentage"))
        # Cut off, "1." may be the start of a list.
        bare = text if cut and text == "1." else text.removesuffix(".")
        bare = bare if cut else bare.removeprefix("The answer is ").removeprefix("Answer: ")
        answer = _plain(text, answer_type, choices) or _plain(bare, answer_type, choices)
        if answer is None and not (cut and text == "1."):
            return _read_prose(text, answer_type, tuple(choices), question, cut, is_open)
    return None if is_open and _could_go_on(text, answer_type, choices) else answer


def _read_prose(
    reply: str, answer_type: str, choices: tuple[str, ...], question: str, cut: bool, is_open: bool
) -> str | None:
    text = flatten(without_quotations(reply, choices))
    if own := before_next_question(text):
        text, cut = own + "\n", True  # It may have run on from the middle of its working.
    elif cut and not is_open:
        text += "\n"
    if not (mentions := mentions_in(text, answer_type, choices)):
        return None
    asked = read_question(question, answer_type, choices)
    if (masked := asked.masked(text)) != text:
        mentions = mentions_in(masked, answer_type, choices)
    bold: set[str | None] = set()
    for span in map(flatten, set(_BOLD.findall(reply))):
        found = mentions_in(span, answer_type, choices)
        bold |= {m.value for m in found if m.closed and span[m.end :] in ("", ".") and not m.start}
    return Prose(text, mentions, asked, bold, cut).answer() if mentions else None


def _could_go_on(text: str, answer_type: str, choices: Sequence[str]) -> bool:
    """Whether a bare answer is also the start of another, as 14 is of 140."""
    if answer_type in ("number", "percentage"):
        return not text.endswith("%")
    start = text.casefold()
    return any(len(x) > len(text) and x.casefold().startswith(start) for x in choices)


def _plain(text: str, answer_type: str, choices: Sequence[str]) -> str | None:
    """The answer, if the text is nothing else. This is both strict mode and the fast path."""
    if answer_type == "yes_no":
        word = text.lower()
        return word if word in ("yes", "no") else None
    if answer_type == "label":
        return plain_label(text, choices)
    return plain_number(text.removesuffix("%") if answer_type == "percentage" else text)


# Room for any float written out in full, as a numeric cell is.
MAX_SCORE_LENGTH = 400

_DIGIT = re.compile("[0-9]")
_SIGNED = re.compile(r"[-+−]?(?:[0-9]++(?:[.,][0-9]++)?|[.,][0-9]++)(?:[eE][-+−]?[0-9]{1,4})?")


def extract_score(reply: str, *, strict: bool = False, cut: bool = False) -> Decimal | None:
    """The number, if the reply is nothing else."""
    # Cut off, "0" may be the start of "0.8".
    if not _DIGIT.search(reply) or (cut and not reply[-1].isspace() and reply[-1] != "}"):
        return None
    number = _signed_number(reply.strip())
    if number is not None or strict or len(reply) > MAX_REPLY_LENGTH:
        return number
    number = _signed_number(unwrap(reply).removesuffix(".").strip("*`\"'"))
    return None if number is None or extract(reply, "label", POLARITIES, cut=cut) else number


def _signed_number(text: str) -> Decimal | None:
    if len(text) > MAX_SCORE_LENGTH or not _SIGNED.fullmatch(text):
        return None
    return Decimal(text.replace(",", ".").replace("−", "-"))
