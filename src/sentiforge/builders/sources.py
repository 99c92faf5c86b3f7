"""Finds source files, in a mirror or at their pinned revision, and records what was read."""

import hashlib
import logging
from pathlib import Path

from sentiforge.errors import DataError
from sentiforge.release import Row
from sentiforge.templates import load_yaml

log = logging.getLogger(__name__)

STAND_IN_MARKER = "STAND-IN.txt"
_OFFLINE_REMEDY = (
    "Pass --sources DIR to read a mirror laid out as DIR/OWNER/REPO/..., "
    "or --demo to use the synthetic corpus"
)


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
        if self._mirror is None:
            path = _download_from_hub(repository, name, about["revision"])
        elif not (path := self._mirror / repository / name).is_file():
            raise DataError(
                "the mirror has no such file",
                path=path,
                remedy="Point --sources at a folder laid out as OWNER/REPO/..., "
                "or leave it out to download the sources",
            )
        if stand_in := bool(self._mirror) and path.with_name(STAND_IN_MARKER).exists():
            log.warning("%s is marked as a stand-in for the real corpus; the card says so.", path)
        self._records[repository, name] = {
            "repository": repository,
            "path": name,
            "revision": "local" if self._mirror else about["revision"],
            "sha256": file_sha256(path),
            "verified": self._mirror is None,
            "stand_in": stand_in,
            **{key: about[key] for key in ("licence", "terms", "citation")},
        }
        return path


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download_from_hub(repository: str, name: str, revision: str) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        try:
            return Path(
                hub.hf_hub_download(repository, name, repo_type="dataset", revision=revision)
            )
        except RemoteEntryNotFoundError:
            held = hub.list_repo_files(repository, repo_type="dataset", revision=revision)
    except Exception as error:  # the client raises its own, its transport's and the system's
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise DataError(
            f"could not download {name} from {repository} ({cause})", remedy=_OFFLINE_REMEDY
        ) from error
    raise DataError(
        f"{repository} has no {name} at revision {revision}. It holds: {', '.join(held)}",
        remedy=_OFFLINE_REMEDY,
    )
