"""A run's prediction file: one writer, a line for each reply, and resumable after any crash."""

import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any, BinaryIO, cast

from filelock import Timeout

from sentiforge.core.errors import DataError
from sentiforge.core.seeding import digest
from sentiforge.core.writing import locked, write_whole
from sentiforge.eval.responses import dig
from sentiforge.eval.spend import Prices, amount, labelling_spend, spend_of
from sentiforge.records import ReplyRow, Row

log = logging.getLogger(__name__)

_START = b'{"id": '


@dataclass
class RunFile:
    """Each row names its `run`, a hash of the settings. The first spells out those and prices."""

    path: Path
    settings: Row
    attempts: list[ReplyRow]
    """Every row, with the failed ones that a later row replaced."""
    file: BinaryIO

    def __post_init__(self) -> None:
        self.rows = _latest(self.attempts)
        self.prices = _recorded_prices(dig(self.attempts, 0, "prices"))
        self._once: Row = {}

    def select(self, selection: Row) -> None:
        """The next row records a selection that the file does not have yet."""
        if all(dig(row, "selection") != selection for row in self.attempts):
            self._once["selection"] = selection

    def append(self, row: ReplyRow) -> None:
        row = {**_priced(row, self.prices), "run": _run_id(self.settings)}
        row, self._once = cast(ReplyRow, {**row, **self._once}), {}
        if not self.rows:
            row["settings"] = self.settings
            if self.prices:
                row["prices"] = self.prices._asdict()
        self.file.write(json.dumps(row).encode() + b"\n")
        self.file.flush()
        self.rows[row["id"]] = row
        self.attempts.append(row)

    def set_prices(self, prices: Prices | None) -> None:
        """A file has one list of prices, so new ones also apply to the rows that it holds."""
        if prices is None or prices == self.prices:
            return
        self.prices = prices
        if self.attempts:
            log.info("%s: its earlier rows now have these prices.", self.path)
            first, *rest = (_priced(row, prices) for row in self.attempts)
            self.attempts = [{**first, "prices": prices._asdict()}, *rest]
            self.file.close()
            with write_whole(self.path) as file:
                file.writelines(json.dumps(row) + "\n" for row in self.attempts)
            self.rows, self.file = _latest(self.attempts), self.path.open("ab")


@contextmanager
def open_run_file(path: Path, settings: Row) -> Iterator[RunFile]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = ExitStack()
    try:
        lock.enter_context(locked(path.resolve(), wait=False))
    except Timeout:
        remedy = "Wait for it, or choose another --out"
        raise DataError("another run is writing this file", path=path, remedy=remedy) from None
    try:
        settings = _as_first_written(path, settings)
        attempts, whole = _read_attempts(path, settings)
        with path.open("a+b") as file:
            if file.tell() > whole:
                log.warning("%s: its last line was cut short, so that item is asked again.", path)
                file.truncate(whole)
            file.seek(max(whole - 1, 0))
            if file.read() not in (b"", b"\n"):
                file.write(b"\n")
            run_file = RunFile(path, settings, attempts, file)
            try:
                yield run_file
            finally:
                run_file.file.close()
    finally:
        if path.is_file() and not path.stat().st_size:
            path.unlink()
        lock.close()


def read_run_file(path: Path, settings: Row) -> dict[str, ReplyRow]:
    """The latest row for each id."""
    return _latest(_read_attempts(path, _as_first_written(path, settings))[0])


def _latest(attempts: list[ReplyRow]) -> dict[str, ReplyRow]:
    return {row["id"]: row for row in attempts}


def _read_attempts(path: Path, settings: Row) -> tuple[list[ReplyRow], int]:
    """The rows, and the length of the file without a torn last line."""
    rows: list[ReplyRow] = []
    whole, run = 0, _run_id(settings)
    if not path.exists():
        return rows, whole
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    if not line.endswith(b"\n") and _START.startswith(
                        line.rstrip(b"\0")[: len(_START)]
                    ):
                        break
                    row = None
                if not (isinstance(row, dict) and {"id", "outcome", "run"} <= row.keys()):
                    problem = "this is not a row that `sentiforge run` wrote"
                    remedy = "Delete the line if it is damaged, or choose another --out"
                    raise DataError(problem, path=path, line=number, remedy=remedy)
                if row["run"] != run:
                    problem = f"it comes from another run{_differences(row, settings)}"
                    remedy = "Repeat that run's command, or choose another --out"
                    raise DataError(problem, path=path, line=number, remedy=remedy)
                rows.append(cast(ReplyRow, row))
            whole += len(line)
    return rows, whole


def _as_first_written(path: Path, settings: Row) -> Row:
    """The same settings as the file's first row spells them, such as 1 for 1.0, or a folder."""
    # `_read_attempts` reports a file that is not a run's.
    with suppress(OSError, ValueError, RecursionError, LookupError, TypeError):
        with path.open("rb") as file:
            before: Row = json.loads(next(filter(bytes.strip, file), b""))["settings"]
        now = json.loads(json.dumps(settings))
        if _same_folder(str(before["model"]), now["model"]):
            now["model"] = before["model"]
        if before == now:
            return before
    return settings


def _same_folder(old_spec: str, spec: str) -> bool:
    """By name alone. The other settings hold a digest of the folder's files."""
    (old_kind, _, old_name), (kind, _, name) = old_spec.partition(":"), spec.partition(":")
    old, folder = Path(old_name), Path(name)
    if kind != old_kind or kind not in ("hf", "classifier") or not folder.is_dir():
        return False
    if old.is_dir() and old.samefile(folder):
        return True
    # A relative path may have started from another working directory, which no file records.
    ending = tuple(dropwhile(lambda part: part == "..", old.parts))
    return not old.is_absolute() and any(
        path.parts[len(path.parts) - len(ending) :] == ending
        for path in (folder.absolute(), folder.resolve())
    )


def _run_id(settings: Row) -> str:
    return digest(json.dumps(settings, sort_keys=True))[:12]


def _differences(row: Row, settings: Row) -> str:
    if not isinstance(before := row.get("settings"), dict):
        return ""
    now = json.loads(json.dumps(settings))
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    return "".join(f"; {key} was {before.get(key)!r}, and is {now.get(key)!r}" for key in changed)


def _recorded_prices(recorded: Any) -> Prices | None:
    found = [x for name in Prices._fields if (x := amount(dig(recorded, name))) is not None]
    return Prices(*found) if len(found) == len(Prices._fields) else None


def _priced(row: ReplyRow, prices: Prices | None) -> ReplyRow:
    if prices is None:
        return row
    if isinstance(totals := row.get("labelling"), dict):
        row = {**row, "labelling": {**totals, "cost": prices.cost(labelling_spend(totals))}}
    cost = prices.cost(spend_of(row))
    return row if cost is None else {**row, "cost": cost}
