"""How values are written in the `answer` column."""

import json
import math
from fractions import Fraction


def format_answer(value: int | Fraction, answer_type: str) -> str:
    if answer_type == "yes_no":
        return "yes" if value else "no"
    if answer_type == "number":
        return str(value)
    hundredths = math.floor(abs(Fraction(value)) * 100 + Fraction(1, 2))
    sign = "-" if value < 0 and hundredths else ""
    return f"{sign}{hundredths // 100}.{hundredths % 100:02d}"


def read_tuples(answer: str) -> list[list[str]] | None:
    """None unless the answer is a JSON list of lists of strings."""
    try:
        rows = json.loads(answer)
    except (ValueError, RecursionError):
        return None
    is_tuples = isinstance(rows, list) and all(
        isinstance(row, list) and all(isinstance(field, str) for field in row) for row in rows
    )
    return rows if is_tuples else None
