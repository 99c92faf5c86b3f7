"""Gives each label or target one spelling."""

import logging
import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from itertools import islice

log = logging.getLogger(__name__)

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_ZERO_DECIMALS = re.compile(r"^(-?\d+)\.0+$")
_DIGITS = re.compile(r"\d")
_TIMES_RARER = 10
_SIMILARITY = 0.8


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


def warn_of_typos(counts: Mapping[str, int], names: Mapping[str, str]) -> None:
    """`counts` is by the file's own values, and `names` gives the label that each became."""
    rows: Counter[str] = Counter()
    for value, count in counts.items():
        rows[names[value]] += count
    ranked = sorted(filter(None, rows), key=lambda name: (-rows[name], name))
    meant: dict[str, str] = {}
    for rare in ranked:
        for common in ranked:
            if rows[rare] * _TIMES_RARER <= rows[common] and _is_slip(rare, common):
                meant[rare] = meant.get(common, common)
                break
    if not meant:
        return
    found = "; ".join(
        f"{rare!r} ({rows[rare]:,}) for {common!r} ({rows[common]:,})"
        for rare, common in meant.items()
    )
    # A map has to name every value, and the flag cannot hold a name with its own punctuation.
    pairs = {name_key(value): meant.get(names[value], names[value]) for value in sorted(counts)}
    if re.search("[,=]", "".join([*pairs, *pairs.values()])):
        remedy = "correct the file, since --label-map takes no name with a comma or an equals sign"
    else:
        remedy = "pass --label-map " + shlex.quote(",".join(map("=".join, pairs.items())))
    log.warning("Likely typos among the labels: %s. To merge them, %s", found, remedy)


def _is_slip(rare: str, common: str) -> bool:
    """A letter or so apart. A prefix such as un-, or another number, makes another label."""
    rare, common = name_key(rare), name_key(common)
    if abs(len(rare) - len(common)) > 1 or _DIGITS.sub("", rare) == _DIGITS.sub("", common):
        return False
    swapped = sorted(rare) == sorted(common) and sum(map(str.__ne__, rare, common)) == 2
    return swapped or SequenceMatcher(None, rare, common).ratio() >= _SIMILARITY


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short where they are long or many."""
    shown = [repr(name[:40]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + ", ..." * (len(shown) > most)
