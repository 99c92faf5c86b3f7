"""Downloads a source file once, from the Hub or from GitHub."""

import hashlib
import logging
import os
from pathlib import Path
from urllib.parse import quote

from sentiforge.core.errors import DataError

_RETRIES = 2
_TIMEOUT_SECONDS = 60
_REMEDY = (
    "Pass --sources DIR to read a mirror laid out as DIR/OWNER/REPO/..., "
    "or --demo to use the synthetic corpus"
)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def from_hub(repository: str, name: str, revision: str) -> Path:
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
        raise _failed(repository, name, error) from error
    raise DataError(
        f"{repository} has no {name} at revision {revision}. It holds: {', '.join(held)}",
        remedy=_REMEDY,
    )


def from_github(repository: str, name: str, revision: str, sha256: str) -> Path:
    """Only a file with the pinned checksum enters the cache, or is taken from it."""
    import pooch  # It fetches with requests, whose own certificates also work on macOS.

    pooch.get_logger().setLevel(logging.WARNING)
    host = os.environ.get("SENTIFORGE_GITHUB_URL") or "https://raw.githubusercontent.com"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sentiforge"
    files = pooch.Pooch(
        cache / repository / revision,
        base_url="",
        registry={name: sha256},
        urls={name: f"{host.rstrip('/')}/{repository}/{revision}/{quote(name)}"},
        retry_if_failed=_RETRIES,
    )
    downloader = pooch.HTTPDownloader(chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
    try:
        return Path(files.fetch(name, downloader=downloader))
    except OSError as error:
        raise _failed(repository, name, error) from error
    except ValueError as error:
        raise DataError(
            f"{name} from {repository} does not have its pinned SHA-256", remedy=_REMEDY
        ) from error


def _failed(repository: str, name: str, error: Exception) -> DataError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
    cause = cause.partition(" for url")[0]  # An address may hold a password.
    return DataError(f"could not download {name} from {repository} ({cause})", remedy=_REMEDY)
