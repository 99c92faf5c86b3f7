"""The card that is published: the maintainer's edits, contact and tag, without the gold."""

import logging
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.artifacts.card import Card, read_card, split_card, write_card
from sentiforge.artifacts.reading import open_release
from sentiforge.core.errors import DataError
from sentiforge.core.release import Release
from sentiforge.core.text import escape_markdown, printable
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
_log = logging.getLogger(__name__)


def carry_edits(generated: Card, edited: Card, target: Card, secret: str | None) -> Card:
    """`target` with what `edited` changes in `generated`.

    `secret` is the seed of a private card. With one, no figure is carried unless marked public.
    """
    header = _header(generated.header, edited, target.header, secret)
    return Card(header, _body(generated.body, edited, target.body, secret))


def _header(generated: Row, edited: Card, target: Row, secret: str | None) -> Row:
    removed = generated.keys() - edited.header.keys()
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
        safe = list(_safe(added, secret))
        # A line stays if its rewording cannot go.
        if safe == added:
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


_TAG = "not-for-all-audiences"
_CONTACT = "**Maintainer:** "


def keep_edits(original: Release, staged: Release, folder: Path) -> None:
    """Give `staged`, freshly written in `folder`, the edits to the card of `original`."""
    if original.path is None:
        return
    path = original.path / layout.CARD
    on_disk = layout.manifest_in(original.path)
    if not (on_disk and path.is_file()):
        _log.warning("%s is gone or has no release, so no edits to it are published.", path)
        return
    if on_disk == layout.manifest_in(folder):
        (folder / layout.CARD).write_bytes(path.read_bytes())
        return
    source = original if on_disk == original.manifest else open_release(original.path)
    # The seed of a card with answers, when they are to be left behind.
    secret = str(on_disk["seed"]) if staged.withheld and not source.withheld else None
    edited = read_card(path)
    generated = split_card(write_card(source))
    _save(carry_edits(generated, edited, read_card(folder / layout.CARD), secret), folder)


def apply_choices(folder: Path, contact: str | None, not_for_all_audiences: bool) -> None:
    """Change the card in `folder`, which keeps its bytes if there is nothing to change."""
    card = read_card(folder / layout.CARD)
    header, body = card.header, card.body
    if not_for_all_audiences and _TAG not in _tags(card):
        header = {**header, "tags": [*_tags(card), _TAG]}
    if contact is not None:
        body = re.sub(rf"\n?^{re.escape(_CONTACT)}.*\n?", "", body, flags=re.MULTILINE)
        body = f"{body.rstrip()}\n\n{_CONTACT}{escape_markdown(contact.strip())}\n"
    if Card(header, body) != card:
        _save(Card(header, body), folder)


def _tags(card: Card) -> list[object]:
    tags = card.header.get("tags") or []
    if not isinstance(tags, list | str):
        raise DataError("its `tags` are not a list", path=layout.CARD, remedy="Write tags: [a, b]")
    return [tags] if isinstance(tags, str) else tags


def _save(card: Card, folder: Path) -> None:
    (folder / layout.CARD).write_bytes(card.text.encode(errors="replace"))
