"""Finds which of several releases each prediction file answers, by its ids."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sentiforge.core.errors import DataError, SentiforgeError, UsageError
from sentiforge.core.release import Release
from sentiforge.eval.logs import as_predictions, read_rows
from sentiforge.eval.predictions import NoPredictionsError, Predictions, from_table, read_systems
from sentiforge.eval.systems import (
    Skipped,
    Sources,
    find_files,
    holds_parts,
    in_folder,
    read_submissions,
)
from sentiforge.tables import Table, frame_table, is_frame, unpacked_path


class NoReleaseError(DataError):
    kind = "matches no release"


class AmbiguousError(DataError):
    kind = "matches several releases"


class Match(NamedTuple):
    label: str
    """The release's."""
    predictions: Predictions
    path: Path | None = None
    place: Path = Path()
    """The path from the folder that was named, which gives no local folder away."""
    named: bool = False
    """Whether the caller named the system."""


class Matcher:
    def __init__(self, releases: Mapping[str, Release], encoding: str | None) -> None:
        self._releases, self._encoding = releases, encoding
        self._ids = {label: {x["id"] for x in each.items} for label, each in releases.items()}
        self.matches: list[Match] = []
        self.unscored: list[Skipped] = []
        self.places: dict[Path, Path] = {}

    def add(self, sources: Sources, name: str | None = None) -> None:
        """A mapping's keys name its systems, and each may have several files."""
        if isinstance(sources, Mapping):
            for key, own in sources.items():
                self.add(own, str(key))
            return
        is_one = is_frame(sources) or isinstance(sources, str) or not hasattr(sources, "__iter__")
        listed: list[object] = [sources] if is_one else list(sources)  # type: ignore[arg-type]
        for frame in filter(is_frame, listed):
            table = as_predictions(frame_table(frame, system := name or "predictions"))
            for label, each in self._split(table):
                self.matches.append(Match(label, replace(each, system=system), named=True))
        listing = find_files(each for each in listed if not is_frame(each))
        self.places |= listing.places
        self.unscored += listing.skipped
        for source in listing.sources:
            if isinstance(source, Predictions):
                ids = source.replies.keys() | source.outcomes.keys()
                label = self._one_owner(Path(source.system), ids)
                each = replace(source, system=name or source.system)
                self.matches.append(Match(label, each, named=True))
                continue
            if not source.exists():
                raise DataError("not found", path=source, remedy="Check the path")
            place = self.places.setdefault(source, Path(source.name))
            try:
                found = list(self._read(source))
            except UsageError:
                raise
            except SentiforgeError as error:
                self.unscored.append((source, error))
                continue
            for label, each in found:
                named = replace(each, system=name or each.system)
                self.matches.append(Match(label, named, source, place, name is not None))

    def _read(self, path: Path) -> Iterator[tuple[str, Predictions]]:
        if holds_parts(path):
            label = self._one_owner(path, self._ids_of_parts(path))
            read = read_submissions(path, self._releases[label], self._encoding).systems
            yield from ((label, each) for each in read.values())
            return
        table = read_rows(path, self._encoding)
        if table.find("id") is not None or not len(table):
            stem = unpacked_path(path).stem
            yield from ((label, replace(x, system=stem)) for label, x in self._split(table))
            return
        # A benchmark's own layout has no ids, and its reader knows its release.
        found, errors = {}, []
        for label, release in self._releases.items():
            try:
                found[label] = read_systems(path, release, self._encoding)
            except DataError as error:
                errors.append(error)
        if len(found) != 1:
            raise _ambiguous(path, found) if found else errors[0]
        yield from ((label, each) for label, systems in found.items() for each in systems)

    def _ids_of_parts(self, folder: Path) -> set[str]:
        ids: set[str] = set()
        listed = in_folder(folder)
        for path in listed.sure or listed.unsure:
            with suppress(DataError):  # Reading the parts will say what is wrong.
                ids |= _ids_in(read_rows(path, self._encoding))
        return ids

    def _split(self, table: Table) -> Iterator[tuple[str, Predictions]]:
        ids = _ids_in(table) if len(table) else set()
        # Those that no other release can stand in for.
        needed = [
            label
            for label, own in self._ids.items()
            if (ids & own).difference(*(x for x in self._ids.values() if x is not own))
        ]
        parts = [ids & self._ids[label] for label in needed]
        if len(parts) > 1 and sum(map(len, parts)) == len(ids) == len(set().union(*parts)):
            for label, part in zip(needed, parts, strict=True):
                yield label, from_table(_rows_with(table, part), self._releases[label])
            return
        holders = [label for label, own in self._ids.items() if ids and ids <= own]
        settings = from_table(table, self._releases[holders[0]]).settings if holders[1:] else None
        label = self._one_owner(table.path, ids, (settings or {}).get("release"))
        yield label, from_table(table, self._releases[label])

    def _one_owner(self, path: Path, ids: set[str], build: object = None) -> str:
        """`build` is the fingerprint that a run recorded."""
        if not ids:
            raise NoPredictionsError(
                "has no predictions", path=path, remedy="Add a row for each item"
            )
        holders = [label for label, own in self._ids.items() if ids <= own]
        if not holders:
            raise self._without_owner(path, ids)
        # A run on an amended release records the original, so that settles nothing between them.
        releases = self._releases
        recorded = [
            x for x in holders if build in (releases[x].fingerprint, *releases[x].ancestors)
        ]
        holders = recorded or [x for x in holders if ids == self._ids[x]] or holders
        if len(holders) > 1:
            raise _ambiguous(path, holders)
        return holders[0]

    def _without_owner(self, path: Path, ids: set[str]) -> DataError:
        sharing = [label for label, own in self._ids.items() if not ids.isdisjoint(own)]
        if not (unknown := ids.difference(*self._ids.values())):
            return _ambiguous(path, sharing)
        problem = f"{NoReleaseError.kind}: none has the id {min(unknown)[:100]!r}"
        if sharing:
            known = f"{len(ids) - len(unknown):,} of its {len(ids):,} ids"
            problem += f", though {known} are in {' or '.join(sharing)}"
        return NoReleaseError(problem, path=path, remedy="Add the build that it was made for")


def _ambiguous(path: Path, labels: Collection[str]) -> DataError:
    problem = f"{AmbiguousError.kind}: {', '.join(labels)}"
    return AmbiguousError(problem, path=path, remedy="Give only the release that it was made for")


def _ids_in(table: Table) -> set[str]:
    return {each.strip() for each in table.text("id")} - {""}


def _rows_with(table: Table, ids: Collection[str]) -> Table:
    """Rows without an id are kept, for the reader to refuse unless they are blank."""
    rows = [at for at, x in enumerate(table.text("id")) if x.strip() in ids or not x.strip()]
    return replace(
        table,
        values=[[cells[at] for at in rows] for cells in table.values],
        lines=[table.lines[at] for at in rows],
        lacking={
            column: {new for new, old in enumerate(rows) if old in lacking}
            for column, lacking in table.lacking.items()
        },
    )
