"""The Hub repository that a release goes to: its state, commits and tags, with bounded retries."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from sentiforge.artifacts import hub, layout
from sentiforge.artifacts.reading import open_release
from sentiforge.errors import DataError
from sentiforge.records import Row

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
_log = logging.getLogger(__name__)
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
    except hub.hub_errors() as error:
        other = (
            ("the Hub is unreachable or failing", "Check the connection, then publish again")
            if hub.is_transient(error)
            else ("publishing failed", "Mend the cause, then publish again")
        )
        problem, remedy = _REFUSALS.get(hub.http_status(error) or 0, other)
        remedy = remedy.replace("publish again", f"{command} again")
        raise DataError(
            f"{problem} ({hub.cause(error)})", path=repository, remedy=remedy
        ) from error


def _retry(call: Callable[[], T], when: Callable[[Exception], bool] = hub.is_transient) -> T:
    for wait in RETRY_WAITS:
        try:
            return call()
        except hub.hub_errors() as error:
            if not when(error):
                raise
            asked = getattr(getattr(error, "response", None), "headers", {}).get("Retry-After", "")
            seconds = int(asked) if asked.isdecimal() else wait
            if seconds > MAX_WAIT_SECONDS:
                raise
            _log.warning("the Hub failed (%s); trying again in %g s.", hub.cause(error), seconds)
            time.sleep(seconds)
    return call()


def _is_limited(error: Exception) -> bool:
    """When to retry a pull request. After a lost reply, a second try could open a second one."""
    return hub.http_status(error) == 429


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
                    self._repository, revision=revision, timeout=hub.TIMEOUT_SECONDS
                )
            )
        except hub.hub_errors() as error:
            if hub.http_status(error) == 404:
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
            open_release(_retry(lambda: hub.download(self._repository, state.commit)))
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
        except hub.hub_errors() as error:
            # The parent may have moved because a try whose reply was lost went through.
            if hub.http_status(error) == 412 and (head := self.state()) and self.holds(head):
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
        except hub.hub_errors() as error:
            if hub.http_status(error) != 409 or not self.has_tag(tag):
                raise DataError(
                    f"the release is at commit {commit}, but tagging failed ({hub.cause(error)})",
                    path=self._repository,
                    remedy="Publish again, which will only add the tag",
                ) from error
