"""Gives each label or target one spelling."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

log = logging.getLogger(__name__)

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_ZERO_DECIMALS = re.compile(r"^(-?\d+)\.0+$")


def tidy(name: str) -> str:
    """One line with single spaces, and no control characters."""
    visible = _INVISIBLE.sub("", _CONTROLS.sub(" ", name))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or letter width, and for 5 and 5.0."""
    return _ZERO_DECIMALS.sub(r"\1", tidy(name).translate(_NARROW).casefold())


def merge_spellings(counts: Mapping[str, int], kind: str) -> dict[str, str]:
    """From each spelling to its name's most frequent one. Row order never breaks a tie."""
    groups: dict[str, list[str]] = defaultdict(list)
    for spelling in counts:
        groups[name_key(spelling)].append(spelling)
    # pandas writes whole numbers as 5.0 once a column has a gap.
    whole = all(key.removeprefix("-").isdecimal() for key in groups if key)
    chosen, merged = {}, []
    for key, spellings in groups.items():
        votes: Counter[str] = Counter()
        for spelling in spellings:
            votes[tidy(spelling)] += counts[spelling]
        name = key if whole else min(votes.items(), key=lambda vote: (-vote[1], vote[0]))[0]
        chosen.update(dict.fromkeys(spellings, name))
        if key and len(spellings) > 1:
            merged.append(f"{listed(sorted(spellings))} as {name!r}")
    if merged:
        more = f"; and {len(merged) - 10:,} more" if len(merged) > 10 else ""
        shown = "; ".join(sorted(merged)[:10])
        log.warning("Merged %ss that differ only in case or spacing: %s%s.", kind, shown, more)
    if dotted := [key for key in groups if key.endswith(".") and key[:-1] in groups and key[:-1]]:
        shown = listed(sorted(dotted))
        log.warning("These %ss differ from others only in a full stop: %s.", kind, shown)
    return chosen


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short where they are long or many."""
    shown = [repr(name[:40]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + ", ..." * (len(shown) > most)
