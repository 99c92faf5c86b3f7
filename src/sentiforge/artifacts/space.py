"""Puts a leaderboard folder in a static Space, in one commit."""

import re
from pathlib import Path

from sentiforge.artifacts.hub import REPOSITORY, Repository, require_token
from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.writing import files_in

INDEX = "index.html"
MARK = b'<meta name="generator" content="Sentiforge leaderboard">'
SITE_FILE = re.compile(r"index\.html|results\.json|README\.md|eval_results(/[^/]+\.yaml)?")


def check_space(space: str) -> None:
    """What can be known before any work is done."""
    if not REPOSITORY.fullmatch(space):
        raise UsageError(f"{space!r} is not the name of a Space", remedy="Write ORG/SPACE")
    require_token()


def publish_site(folder: Path, space: str, *, private: bool) -> str:
    """Returns the Space's address. `private` applies only to a Space that this creates."""
    hub, files = Repository(space, "space"), files_in(folder)
    found = hub.find()
    # The Hub fills a new Space with a sample page, which is nobody's work.
    parent = found or hub.create(public=not private)
    held = parent.files - {".gitattributes"}
    is_ours = found and INDEX in held and MARK in hub.file(INDEX, parent.commit).read_bytes()
    if found and held and not is_ours:
        raise DataError(
            "is a Space that holds something other than a leaderboard",
            path=space,
            remedy="Name a Space that does not exist yet, or delete this one's files",
        )
    stale = sorted(x for x in held.difference(files) if not found or SITE_FILE.fullmatch(x))
    hub.commit(parent, "Update the leaderboard", files, stale)
    return hub.url
