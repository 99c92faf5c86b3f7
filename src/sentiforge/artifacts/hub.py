"""The Hugging Face Hub: downloads, commits and tags."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from sentiforge.artifacts import layout
from sentiforge.core.errors import DataError
from sentiforge.records import Row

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


RETRY_WAITS = (0.5, 2.0, 6.0)
MAX_WAIT_SECONDS = 60
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN to a token that may write"
_REFUSALS = {
    401: ("the Hub did not accept the token", _LOG_IN),
    403: (
        "the token may not write there",
        "Check the name, and use a token with write access to that user or organisation",
    ),
    412: (
        "someone else changed the repository meanwhile, so nothing was committed",
        "Look at their commit, then publish again",
    ),
    429: ("the Hub is limiting requests", "Wait a few minutes, then publish again"),
}
T = TypeVar("T")


@dataclass(frozen=True)
class State:
    """A repository at one commit. `manifest` is None unless it holds a release."""

    commit: str
    public: bool
    files: frozenset[str]
    manifest: Row | None


@contextmanager
def explained(repository: str, command: str = "publish") -> Iterator[None]:
    """Turn the client's errors into ones that say what to do."""
    try:
        yield
    except hub_errors() as error:
        other = (
            ("the Hub is unreachable or failing", "Check the connection, then publish again")
            if is_transient(error)
            else ("publishing failed", "Mend the cause, then publish again")
        )
        problem, remedy = _REFUSALS.get(http_status(error) or 0, other)
        remedy = remedy.replace("publish again", f"{command} again")
        raise DataError(f"{problem} ({cause(error)})", path=repository, remedy=remedy) from error


def _retry(call: Callable[[], T], when: Callable[[Exception], bool] = is_transient) -> T:
    for wait in RETRY_WAITS:
        try:
            return call()
        except hub_errors() as error:
            if not when(error):
                raise
            asked = getattr(getattr(error, "response", None), "headers", {}).get("Retry-After", "")
            seconds = int(asked) if asked.isdecimal() else wait
            if seconds > MAX_WAIT_SECONDS:
                raise
            _log.warning("the Hub failed (%s); trying again in %g s.", cause(error), seconds)
            time.sleep(seconds)
    return call()


def _is_limited(error: Exception) -> bool:
    """When to retry a pull request. After a lost reply, a second try could open a second one."""
    return http_status(error) == 429


class Remote:
    """A data set repository, beside the local files (`names` in `folder`) meant for it."""

    def __init__(self, repository: str, folder: Path, names: list[str]) -> None:
        from huggingface_hub import HfApi, get_token

        if not get_token():
            raise DataError("publishing needs a Hugging Face token", remedy=_LOG_IN)
        self._api = HfApi()
        self._repository, self._folder, self._names = repository, folder, names
        self.url = f"{self._api.endpoint}/datasets/{repository}"

    def state(self, revision: str = "main") -> State | None:
        """None if there is no such repository."""
        try:
            info = _retry(
                lambda: self._api.dataset_info(
                    self._repository, revision=revision, timeout=TIMEOUT_SECONDS
                )
            )
        except hub_errors() as error:
            if http_status(error) == 404:
                return None
            raise
        commit = str(info.sha)
        names = frozenset(file.rfilename for file in info.siblings or [])
        manifest = None
        if layout.MANIFEST in names:
            manifest = layout.as_manifest(self._read(layout.MANIFEST, commit))
        return State(commit, not info.private, names, manifest)

    def _read(self, name: str, commit: str) -> bytes:
        path = _retry(
            lambda: self._api.hf_hub_download(
                self._repository, name, repo_type="dataset", revision=commit
            )
        )
        return Path(path).read_bytes()

    def create(self, *, public: bool) -> State:
        _retry(
            lambda: self._api.create_repo(
                self._repository, repo_type="dataset", private=not public, exist_ok=True
            )
        )
        if state := self.state():
            return state
        raise DataError(
            "cannot be read after its creation",
            path=self._repository,
            remedy="Use a token that may both read and write there",
        )

    def _stale(self, state: State) -> list[str]:
        """An earlier release's files that this one lacks. A user's own schema is not one."""
        return [
            name
            for name in sorted(state.files.difference(self._names))
            if layout.is_release_file(name)
            and (name.endswith(".parquet") or files("sentiforge").joinpath(name).is_file())
        ]

    def holds(self, state: State) -> bool:
        """Whether that commit is this release. Parquet bytes vary with pyarrow, so rows decide."""
        if not state.files.issuperset(self._names) or self._stale(state):
            return False
        for name in self._names:
            is_text = not name.endswith(".parquet")
            if is_text and self._read(name, state.commit) != (self._folder / name).read_bytes():
                return False
        try:
            from sentiforge.artifacts.reading import open_release

            open_release(_retry(lambda: download(self._repository, state.commit)))
        except DataError:
            return False
        return True

    def commit(self, parent: State, fingerprint: str, *, create_pr: bool) -> tuple[str, str | None]:
        """Make the one commit. Returns it, and the address of its pull request if it has one."""
        from huggingface_hub import CommitOperationAdd, CommitOperationDelete

        def attempt() -> tuple[str, str | None]:
            info = self._api.create_commit(
                self._repository,
                [
                    *(CommitOperationAdd(name, self._folder / name) for name in self._names),
                    *(CommitOperationDelete(name) for name in self._stale(parent)),
                ],
                repo_type="dataset",
                commit_message=f"Publish release {fingerprint[:12]}",
                commit_description=f"Fingerprint: {fingerprint}",
                parent_commit=parent.commit,
                create_pr=create_pr,
            )
            return info.oid, info.pr_url

        if create_pr:
            return _retry(attempt, when=_is_limited)
        try:
            return _retry(attempt)
        except hub_errors() as error:
            # The parent may have moved because a try whose reply was lost went through.
            if http_status(error) == 412 and (head := self.state()) and self.holds(head):
                return head.commit, None
            raise

    def propose(self, parent: State, title: str) -> str:
        """Open one pull request that adds the files and deletes none. Returns its address."""
        from huggingface_hub import CommitOperationAdd

        def attempt() -> str | None:
            return self._api.create_commit(
                self._repository,
                [CommitOperationAdd(name, self._folder / name) for name in self._names],
                repo_type="dataset",
                commit_message=title,
                parent_commit=parent.commit,
                create_pr=True,
            ).pr_url

        return _retry(attempt, when=_is_limited) or self.url

    def has_tag(self, tag: str) -> bool:
        """Whether the tag is on this release already. Refuses a name that is otherwise taken."""
        refs = _retry(lambda: self._api.list_repo_refs(self._repository, repo_type="dataset"))
        if any(branch.name == tag for branch in refs.branches):
            problem = f"has a branch named {tag}"
        elif all(found.name != tag for found in refs.tags):
            return False
        elif (state := self.state(tag)) and self.holds(state):
            return True
        else:
            problem = f"has the tag {tag} on other content, and tags are never moved"
        raise DataError(problem, path=self._repository, remedy="Choose another --tag")

    def tag(self, tag: str, commit: str) -> None:
        try:
            _retry(
                lambda: self._api.create_tag(
                    self._repository, tag=tag, revision=commit, repo_type="dataset"
                )
            )
        except hub_errors() as error:
            if http_status(error) != 409 or not self.has_tag(tag):
                raise DataError(
                    f"the release is at commit {commit}, but tagging failed ({cause(error)})",
                    path=self._repository,
                    remedy="Publish again, which will only add the tag",
                ) from error
