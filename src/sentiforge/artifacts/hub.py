"""Finds a release: a local folder, or a data set on the Hugging Face Hub, downloaded and cached."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.errors import DataError

TIMEOUT_SECONDS = 15
_NAME = r"\w(?:[\w.-]{0,94}\w)?"
REPOSITORY = re.compile(rf"(?!.*(?:--|\.\.)){_NAME}/{_NAME}(?<!\.git)", re.ASCII)
REVISION = re.compile(r"(?!.*\.\.)\w[\w.+/-]{0,199}(?<![./])", re.ASCII)
_NAME_A_FOLDER = "Name a folder that build-benchmark wrote, such as artifacts/BENCHMARK"
_log = logging.getLogger(__name__)


def locate(release: str | Path) -> Path:
    """The folder of a local release, or the cached copy of `ORG/NAME[@REVISION]`."""
    path = Path(release)
    if path.exists():
        return path
    repository, at, revision = str(release).partition("@")
    if not REPOSITORY.fullmatch(repository) or (at and not REVISION.fullmatch(revision)):
        remedy = f"{_NAME_A_FOLDER}, or a Hub data set as ORG/NAME[@REVISION]"
    elif isinstance(release, Path):
        remedy = f"{_NAME_A_FOLDER}. For a Hub data set, pass a str, not a Path"
    elif Path(path.parts[0]).is_dir():
        remedy = (
            f"{_NAME_A_FOLDER}. The Hub was not asked, since {path.parts[0]} is a folder here: "
            "for a Hub data set of this name, run from another folder"
        )
    else:
        return _fetch(release, repository, revision or "main")
    raise DataError("not found", path=release, remedy=remedy)


def _fetch(release: str, repository: str, revision: str) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.errors import RevisionNotFoundError

    try:
        # Asked first, since `download` alone would hide a refusal behind an old cached copy.
        info = hub.dataset_info(repository, revision=revision, timeout=TIMEOUT_SECONDS)
        if any(file.rfilename == layout.MANIFEST for file in info.siblings or []):
            return download(repository, revision)
    except RevisionNotFoundError as error:
        raise DataError(
            f"the Hub data set {repository} has no revision {revision}",
            remedy="Name one of its tags, branches or commits, or leave out @REVISION",
        ) from error
    except hub_errors() as error:
        if http_status(error) in (401, 403, 404):
            raise DataError(
                "not found as a folder here, nor as a Hub data set that you may read",
                path=release,
                remedy="Check the spelling. A private or gated data set needs `hf auth login` "
                "or HF_TOKEN",
            ) from error
        if not is_transient(error):
            raise DataError(
                f"could not be downloaded from the Hub ({cause(error)})",
                path=release,
                remedy="Check the connection and the cache folder, HF_HOME, and try again",
            ) from error
        return _cached(release, repository, revision, error)
    raise DataError(
        f"is a Hub data set, but not a release: it has no {layout.MANIFEST}",
        path=release,
        remedy="Name a data set that `sentiforge publish` wrote",
    )


def _cached(release: str, repository: str, revision: str, error: Exception) -> Path:
    try:
        folder = download(repository, revision, offline=True)
    except FileNotFoundError:
        raise DataError(
            f"not found as a folder here or in the cache, and the Hub is unreachable "
            f"({cause(error)})",
            path=release,
            remedy=f"{_NAME_A_FOLDER}, or check the connection",
        ) from error
    _log.warning(
        "the Hub is unreachable (%s), so %s is read from the cache, at commit %s.",
        cause(error),
        release,
        folder.name[:12],
    )
    return folder


def download(repository: str, revision: str, *, offline: bool = False) -> Path:
    """Bring a revision's release files, and no others, into the Hub client's cache."""
    import huggingface_hub as hub

    with quiet_bars():
        folder = hub.snapshot_download(
            repository,
            repo_type="dataset",
            revision=revision,
            allow_patterns=list(layout.FILE_PATTERNS),
            local_files_only=offline,
        )
    return Path(folder)


@contextmanager
def quiet_bars() -> Iterator[None]:
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    were_disabled = are_progress_bars_disabled()
    if not were_disabled:
        disable_progress_bars()
    try:
        yield
    finally:
        if not were_disabled:
            enable_progress_bars()


def hub_errors() -> tuple[type[Exception], ...]:
    """What the client raises: its own errors, its transport's, and those of its file transfers."""
    import httpx2

    return (OSError, ValueError, RuntimeError, httpx2.HTTPError)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def http_status(error: Exception) -> int | None:
    responses = (getattr(link, "response", None) for link in _chain(error))
    return next((int(found.status_code) for found in responses if found is not None), None)


def is_transient(error: Exception) -> bool:
    """Whether the Hub was out of reach or overloaded, as opposed to refusing."""
    import httpx2

    if status := http_status(error):
        return status in (408, 429) or status >= 500
    lost = (httpx2.TransportError, ConnectionError, TimeoutError)
    return any(isinstance(link, lost) for link in _chain(error))


def cause(error: Exception) -> str:
    """A short reason, without the addresses of transfers, which may be signed."""
    if status := http_status(error):
        said = next(filter(None, (getattr(x, "server_message", "") for x in _chain(error))), "")
        text = f"HTTP {status}: {said}" if said else f"HTTP {status}"
    else:
        text = str(error).strip().partition("\n")[0] or type(error).__name__
    return re.sub(r"\?\S+", "", " ".join(text.split()))[:300].rstrip(".")
