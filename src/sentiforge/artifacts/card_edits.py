"""Moves a maintainer's edits from one generated card to another, leaving the gold behind."""

import logging
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from sentiforge.artifacts.card import Card
from sentiforge.escaping import printable
from sentiforge.records import Row

_PUBLIC = "<!-- public -->"
# A marked passage, a code block and a table each move whole. Other text moves line by line.
_UNIT = re.compile(
    rf"^{_PUBLIC}.*?<!-- /public -->|^```.*?^```[^\n]*|^\|[^\n]*(?:\n\|[^\n]*)*|^[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_NOT_A_STATISTIC = re.compile(
    r"https?://[^\s|]+|[\w.+-]+@[a-z][\w.-]+"  # addresses
    r"|(?<![\d.,])(?:19|20)\d\d(?:-\d\d-\d\d)?(?![.,]?\d)"  # years and dates
    r"|\b(?:v|arxiv[: ]|apache[- ]|cc[- ]by[a-z -]{1,7})\d[\d.]*"  # versions, papers, licences
    r"|\b(?:[a-z]+\d|utf-8)\b|^ *\d\d?\. ",  # names such as F1, and a list's numbers
    re.IGNORECASE | re.MULTILINE,
)
_KEYS_WITHOUT_GOLD = ("license", "size_categories", "extra_gated")
# Lines that earlier versions wrote, and that so are nobody's edits.
_RETIRED = (
    "### Guessing without reading",
    "The usual answer is the majority for yes/no, and the median share for numbers. "
    "A model must beat these rows to show that it read the texts.",
    "The labels are model-labelled and true by construction. A prediction is a label or a signed "
    "number, and the headline is `accuracy` on the `core` subset.",
    "The headline metric is `exact_match`.",
    "- Public corpora may be in a model's training data.",
    "- Samples keep their pool's label shares, so most questions have much the same answer on "
    "every sample.",
    "An item's prompt is `context + query`. Write each raw reply beside its item's `id`:",
)
_SNIPPET = "```python\nimport json\nfrom datasets import load_dataset\n"
_log = logging.getLogger(__name__)


def carry_edits(generated: Card, edited: Card, target: Card, secret: str | None) -> Card:
    """`target` with what `edited` changes in `generated`.

    `secret` is the seed of a private card. With one, no figure is carried unless marked public.
    """
    header = _header(generated.header, edited, target.header, secret)
    return Card(header, _body(generated.body, edited, target.body, secret))


def _header(generated: Row, edited: Card, target: Row, secret: str | None) -> Row:
    removed = set() if edited.is_older else generated.keys() - edited.header.keys()
    header = {key: value for key, value in target.items() if key not in removed}
    for key, value in edited.header.items():
        if key in generated and generated[key] == value:
            continue
        vouched = str(key).startswith(_KEYS_WITHOUT_GOLD)
        describes_gold = secret is not None and key == "dataset_info"
        if describes_gold or _may_leak(f"{key}: {value}", secret, vouched):
            _log.warning(
                "the card's header key %s may describe the answers, so your value is left out.",
                _excerpt(str(key), secret),
            )
        else:
            header[key] = value
    return header


def _body(generated: str, edited: Card, target: str, secret: str | None) -> str:
    base, theirs, ours = (_UNIT.findall(text) for text in (generated, edited.body, target))
    place = {
        old + step: new + step
        for old, new, size in SequenceMatcher(str.isspace, base, ours, False).get_matching_blocks()
        for step in range(size)
        if base[old + step]
    }
    inserted: dict[int, list[str]] = {}
    deleted: set[int] = set()
    changes = SequenceMatcher(lambda unit: not unit, base, theirs, False).get_opcodes()
    for kind, start, end, first, last in changes:
        if kind == "equal":
            continue
        added = theirs[first:last]
        if edited.is_older:
            added = [unit for unit in added if not (unit in _RETIRED or unit.startswith(_SNIPPET))]
        safe = list(_safe(added, secret))
        # What an older card lacks was never in it, and a line stays if its rewording cannot go.
        if not edited.is_older and safe == added:
            deleted |= {place[index] for index in range(start, end) if index in place}
        else:
            safe = [unit for unit in safe if not unit or unit not in ours]
        if not any(safe):
            continue
        following = next((place[i] for i in range(start, len(base)) if i in place), len(ours))
        if start - 1 in place:
            following = place[start - 1] + 1
        elif start not in place or kind == "insert":
            safe = ["", *safe, ""]
        inserted.setdefault(following, []).extend(safe)
    units = [
        unit
        for index, own in enumerate([*ours, ""])
        for unit in [*inserted.get(index, []), *[own] * (index not in deleted)]
    ]
    spaced = (u for filled, run in groupby(units, bool) for u in (run if filled else [""]))
    return "\n".join(spaced)


def _safe(units: list[str], secret: str | None) -> Iterator[str]:
    for unit in units:
        if _may_leak(unit, secret, vouched=unit.startswith(_PUBLIC)):
            _log.warning(
                "left out of the public card, since it holds a figure or the seed: %s. To publish "
                "a figure, put it between the lines %s and <!-- /public -->.",
                _excerpt(unit, secret),
                _PUBLIC,
            )
        else:
            yield unit


def _may_leak(text: str, secret: str | None, vouched: bool) -> bool:
    if secret is None:
        return False
    has_figure = any(map(str.isdigit, _NOT_A_STATISTIC.sub("", text)))
    return secret.lower() in text.lower() or (has_figure and not vouched)


def _excerpt(text: str, secret: str | None) -> str:
    hidden = re.sub(re.escape(secret), "SEED", text, flags=re.IGNORECASE) if secret else text
    return f'"{printable(hidden[:60])}{"..." * (len(hidden) > 60)}"'
