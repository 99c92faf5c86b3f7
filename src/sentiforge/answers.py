"""How a computed value is written in the `answer` column."""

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
