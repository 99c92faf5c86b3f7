"""Lists and fetches the files under `submissions/`, in a folder or a Hub data set."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from sentiforge.artifacts import hub
from sentiforge.artifacts.layout import SUBMISSIONS
from sentiforge.core.errors import DataError

_REMEDY = f"Name the folder or the Hub data set (ORG/NAME) that holds {SUBMISSIONS}/"


class Entry(NamedTuple):
    name: str
    kind: Literal["file", "folder", "other"]
    """A link is `other`, whatever it points to."""
    size: int = 0


class LocalInbox:
    repository = None
    private = False

    def __init__(self, root: Path) -> None:
        self.folder = root / SUBMISSIONS
        if self.folder.is_symlink() or not self.folder.is_dir():
            raise DataError(f"has no folder {SUBMISSIONS}/", path=root, remedy=_REMEDY)

    def entries(self, name: str, most: int) -> list[Entry]:
        return [_entry(path) for path in islice((self.folder / name).iterdir(), most)]

    def read(self, name: str, file: str) -> bytes:
        return (self.folder / name / file).read_bytes()


def _entry(path: Path) -> Entry:
    if path.is_symlink() or not (path.is_file() or path.is_dir()):
        return Entry(path.name, "other")
    return Entry(path.name, "file" if path.is_file() else "folder", path.stat().st_size)


class HubInbox:
    """One commit of a data set, so that a size that was checked is the size that is fetched."""

    folder = None

    def __init__(self, repository: str, revision: str) -> None:
        from huggingface_hub import HfApi

        self._api, self.repository = HfApi(), repository
        with self._explained():
            info = self._api.dataset_info(
                repository, revision=revision, timeout=hub.TIMEOUT_SECONDS
            )
        self._commit, self.private = info.sha, bool(info.private)
        if not any(x.rfilename.startswith(f"{SUBMISSIONS}/") for x in info.siblings or []):
            remedy = "Merge a submission's pull request first"
            raise DataError(f"has no folder {SUBMISSIONS}/", path=repository, remedy=remedy)

    def entries(self, name: str, most: int) -> list[Entry]:
        from huggingface_hub import RepoFile

        folder = f"{SUBMISSIONS}/{name}".rstrip("/")
        with self._explained():
            tree = self._api.list_repo_tree(
                self.repository, folder, repo_type="dataset", revision=self._commit
            )
            found = {each.path.removeprefix(f"{folder}/"): each for each in islice(tree, most)}
        return [
            Entry(child, "file", each.size)
            if isinstance(each, RepoFile)
            else Entry(child, "folder")
            for child, each in found.items()
        ]

    def read(self, name: str, file: str) -> bytes:
        path = f"{SUBMISSIONS}/{name}/{file}"
        with self._explained(), hub.quiet_bars():
            cached = self._api.hf_hub_download(
                self.repository, path, repo_type="dataset", revision=self._commit
            )
            return Path(cached).read_bytes()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The Hub's fault is no submission's, so it stops the ranking and drops nobody from it."""
        try:
            yield
        except hub.hub_errors() as error:
            raise DataError(
                f"is no folder here, and could not be read from the Hub ({hub.cause(error)})",
                path=self.repository,
                remedy="Check the spelling, the token and the connection, and try again",
            ) from error


Inbox = LocalInbox | HubInbox


def open_inbox(source: str | Path) -> Inbox:
    path = Path(source)
    if path.exists():
        return LocalInbox(path)
    repository, at, revision = str(source).partition("@")
    is_id = hub.REPOSITORY.fullmatch(repository) and (not at or hub.REVISION.fullmatch(revision))
    if isinstance(source, Path) or not is_id or Path(path.parts[0]).is_dir():
        raise DataError("not found", path=source, remedy=_REMEDY)
    return HubInbox(repository, revision or "main")
