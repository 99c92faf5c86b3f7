"""Downloads a source file once, from the Hub or from GitHub."""

import hashlib
import logging
import os
import time
from pathlib import Path
from urllib.parse import quote

from sentiforge.artifacts.hub import TRIES, HubError, Repository
from sentiforge.core.errors import DataError
from sentiforge.core.writing import cache_folder

_TIMEOUT_SECONDS = 60
_MAX_WAIT_SECONDS = 300
_USUAL_LIMIT_SECONDS = 60
_MIRROR = (
    "--sources DIR to read a mirror laid out as DIR/OWNER/REPO/..., "
    "or --demo to use the synthetic corpus"
)
log = logging.getLogger(__name__)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def from_hub(repository: str, name: str, revision: str) -> Path:
    hub = Repository(repository)
    try:
        return hub.file(name, revision)
    except HubError as error:
        if error.code != "EntryNotFound":
            raise _failed(repository, name, error.reason) from error
    held = ", ".join(sorted(hub.snapshot(revision).files))
    problem = f"{repository} has no {name} at revision {revision}. It holds: {held}"
    raise DataError(problem, remedy=f"Pass {_MIRROR}")


def from_github(repository: str, name: str, revision: str, sha256: str) -> Path:
    """Only a file with the pinned checksum enters the cache, or is taken from it."""
    import pooch  # It fetches with requests, whose own certificates also work on macOS.

    pooch.get_logger().setLevel(logging.WARNING)
    host = os.environ.get("SENTIFORGE_GITHUB_URL") or "https://raw.githubusercontent.com"
    files = pooch.Pooch(
        cache_folder() / repository / revision,
        base_url="",
        registry={name: sha256},
        urls={name: f"{host.rstrip('/')}/{repository}/{revision}/{quote(name)}"},
    )
    downloader = pooch.HTTPDownloader(chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
    failures = 0
    while True:
        try:
            return Path(files.fetch(name, downloader=downloader))
        except ValueError as error:
            problem = f"{name} from {repository} does not have its pinned SHA-256"
            raise DataError(problem, remedy=f"Pass {_MIRROR}") from error
        except OSError as error:
            failures += 1
            cause = str(error).partition(" for url")[0]  # An address may hold a password.
            if asked := _asked_wait(error):
                cause = f"GitHub is limiting requests, and asks for a wait of {asked:,} s"
            if failures == TRIES or asked > _MAX_WAIT_SECONDS:
                raise _failed(repository, name, cause) from error
            if asked:
                log.info("%s. Waiting.", cause)
            time.sleep(asked or failures / 2)


def _asked_wait(error: OSError) -> int:
    """In seconds, and 0 unless the error is a limit on requests."""
    response = getattr(error, "response", None)
    if response is None or response.status_code != 429:
        return 0
    asked = response.headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() else _USUAL_LIMIT_SECONDS


def _failed(repository: str, name: str, cause: str) -> DataError:
    return DataError(
        f"could not download {name} from {repository} ({cause})",
        remedy=f"Run the command again: it resumes, as finished files are kept. Or pass {_MIRROR}",
    )
