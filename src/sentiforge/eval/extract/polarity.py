"""Reads a polarity that is given as a label or as a signed number."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sentiforge.eval.extract import MAX_REPLY_LENGTH, extract
from sentiforge.eval.extract.decoration import unwrap

# Room for any float written out in full, as a numeric cell is.
MAX_SCORE_LENGTH = 400

_SIGNED = re.compile(r"[-+−]?(?:[0-9]++(?:[.,][0-9]++)?|[.,][0-9]++)(?:[eE][-+−]?[0-9]{1,4})?")


def extract_polarity(
    reply: str,
    choices: Sequence[str],
    *,
    neutral_band: float = 0.0,
    strict: bool = False,
    cut: bool = False,
) -> str | None:
    """The label that `reply` gives. A number no further from 0 than `neutral_band` is neutral."""
    number = _signed_number(reply.strip())
    if number is None:
        label = extract(reply, "label", choices, strict=strict, cut=cut)
        if isinstance(label, str):
            return label
        if not strict and len(reply) <= MAX_REPLY_LENGTH:
            number = _signed_number(unwrap(reply).removesuffix(".").strip("*`\"'"))
    # Cut off, "0" may be the start of "0.8".
    if number is None or (cut and not reply[-1].isspace() and reply[-1] != "}"):
        return None
    if number.copy_abs() <= Decimal(str(neutral_band)):
        return "neutral"
    return "positive" if number > 0 else "negative"


def _signed_number(text: str) -> Decimal | None:
    if len(text) > MAX_SCORE_LENGTH or not _SIGNED.fullmatch(text):
        return None
    return Decimal(text.replace(",", ".").replace("−", "-"))
