"""The card that is published: the maintainer's own, with the contact and the tag they chose."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.artifacts.card import Card, read_card, split_card, write_card
from sentiforge.artifacts.card_edits import carry_edits
from sentiforge.artifacts.reading import open_release
from sentiforge.errors import DataError, UsageError
from sentiforge.escaping import escape_markdown
from sentiforge.release import Release
from sentiforge.templates import render

_TAG = "not-for-all-audiences"
_CONTACT = "**Maintainer:** "
_log = logging.getLogger(__name__)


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
    edited = _without_imposed_tag(read_card(path))
    if edited.is_older:
        _log.warning(
            "an earlier version wrote %s, so what you added is carried over, but not what you "
            "deleted, nor changes to its Python snippet.",
            path,
        )
    generated = split_card(write_card(source))
    _save(carry_edits(generated, edited, read_card(folder / layout.CARD), secret), folder)


def apply_choices(folder: Path, contact: str | None, not_for_all_audiences: bool) -> None:
    """Change the card in `folder`, which keeps its bytes if there is nothing to change."""
    found = read_card(folder / layout.CARD)
    card = found if not_for_all_audiences else _without_imposed_tag(found)
    header, body = card.header, card.body
    if not_for_all_audiences and _TAG not in _tags(card):
        header = {**header, "tags": [*_tags(card), _TAG]}
    if card.is_older:
        body = f"{body.rstrip()}\n\n## Submit\n\n{render('cards/submit.md.j2').strip()}\n"
    if contact is not None:
        if not contact.strip():
            raise UsageError("--contact is empty", remedy="Give a name or an address")
        body = re.sub(rf"\n?^{re.escape(_CONTACT)}.*\n?", "", body, flags=re.MULTILINE)
        body = f"{body.rstrip()}\n\n{_CONTACT}{escape_markdown(contact.strip())}\n"
    if Card(header, body) != found:
        _save(Card(header, body), folder)


def _tags(card: Card) -> list[object]:
    tags = card.header.get("tags") or []
    if not isinstance(tags, list | str):
        raise DataError("its `tags` are not a list", path=layout.CARD, remedy="Write tags: [a, b]")
    return [tags] if isinstance(tags, str) else tags


def _without_imposed_tag(card: Card) -> Card:
    """Earlier versions set the tag unasked. On a later card it is the maintainer's edit."""
    if not (card.is_older and _TAG in _tags(card)):
        return card
    _log.warning("the card's tag %s is published only with --%s.", _TAG, _TAG)
    return replace(card, header={**card.header, "tags": [t for t in _tags(card) if t != _TAG]})


def _save(card: Card, folder: Path) -> None:
    (folder / layout.CARD).write_bytes(card.text.encode(errors="replace"))
