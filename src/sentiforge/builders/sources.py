"""Finds source files, in a mirror or at their pinned revision, and records what was read."""

import logging
from pathlib import Path

from sentiforge.core.errors import DataError
from sentiforge.corpora.downloads import file_sha256, from_github, from_hub
from sentiforge.records import Row
from sentiforge.templates import load_yaml

log = logging.getLogger(__name__)

STAND_IN_MARKER = "STAND-IN.txt"


class Sources:
    """The source files of one build. `records` goes into its manifest."""

    def __init__(self, mirror: Path | str | None) -> None:
        self._mirror = Path(mirror) if mirror else None
        self._records: dict[tuple[str, str], Row] = {}

    @property
    def records(self) -> list[Row]:
        return [self._records[key] for key in sorted(self._records)]

    def fetch(self, repository: str, name: str) -> Path:
        about = load_yaml("repositories.yaml")[repository]
        pinned = load_yaml(about["checksums"])[name] if "checksums" in about else ""
        if self._mirror is None and about["host"] == "github":
            path = from_github(repository, name, about["revision"], pinned)
        elif self._mirror is None:
            path = from_hub(repository, name, about["revision"])
        elif not (path := self._mirror / repository / name).is_file():
            raise DataError(
                "the mirror has no such file",
                path=path,
                remedy="Point --sources at a folder laid out as OWNER/REPO/..., "
                "or leave it out to download the sources",
            )
        if stand_in := bool(self._mirror) and path.with_name(STAND_IN_MARKER).exists():
            log.warning("%s is marked as a stand-in for the real corpus; the card says so.", path)
        sha256 = file_sha256(path)
        if pinned and sha256 != pinned:
            log.warning("%s differs from the pinned file; the card marks it unverified.", path)
        self._records[repository, name] = {
            "repository": repository,
            "path": name,
            "revision": "local" if self._mirror else about["revision"],
            "sha256": sha256,
            "verified": self._mirror is None or sha256 == pinned,
            "stand_in": stand_in,
            **{key: about[key] for key in ("licence", "terms", "citation")},
        }
        # The licence is known only for the published bytes, not for whatever a mirror holds.
        if "open_licence" in about and sha256 == pinned:
            self._records[repository, name]["open_licence"] = about["open_licence"]
        return path
