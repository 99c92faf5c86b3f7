"""Puts a leaderboard folder in a static Space, in one commit."""

import re
from pathlib import Path

from sentiforge.artifacts import hub
from sentiforge.artifacts.hub import explained
from sentiforge.core.errors import DataError, UsageError

INDEX = "index.html"
MARK = b'<meta name="generator" content="Sentiforge leaderboard">'
SITE_FILE = re.compile(r"index\.html|results\.json|README\.md|eval_results(/[^/]+\.yaml)?")


def check_space(space: str) -> None:
    """What can be known before any work is done."""
    from huggingface_hub import get_token

    if not hub.REPOSITORY.fullmatch(space):
        raise UsageError(f"{space!r} is not the name of a Space", remedy="Write ORG/SPACE")
    if not get_token():
        raise DataError(
            "publishing needs a Hugging Face token", remedy="Run `hf auth login`, or set HF_TOKEN"
        )


def publish_site(folder: Path, space: str, *, private: bool) -> str:
    """Returns the Space's address. `private` applies only to a Space that this creates."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    api = HfApi()
    names = sorted(x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file())
    with explained(space), hub.quiet_bars():
        # The Hub fills a new Space with a sample page, which is nobody's work.
        if is_new := not api.repo_exists(space, repo_type="space"):
            api.create_repo(space, repo_type="space", space_sdk="static", private=private)
        info = api.space_info(space, timeout=hub.TIMEOUT_SECONDS)
        held = {file.rfilename for file in info.siblings or []} - {".gitattributes"}
        if held and not is_new:
            page = INDEX in held and api.hf_hub_download(
                space, INDEX, repo_type="space", revision=info.sha
            )
            if not page or MARK not in Path(page).read_bytes():
                raise DataError(
                    "is a Space that holds something other than a leaderboard",
                    path=space,
                    remedy="Name a Space that does not exist yet, or delete this one's files",
                )
        stale = sorted(x for x in held.difference(names) if is_new or SITE_FILE.fullmatch(x))
        api.create_commit(
            space,
            [
                *(CommitOperationAdd(name, folder / name) for name in names),
                *map(CommitOperationDelete, stale),
            ],
            repo_type="space",
            commit_message="Update the leaderboard",
            parent_commit=info.sha,
        )
    return f"{api.endpoint}/spaces/{space}"
