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

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.seeding import digest
from sentiforge.core.writing import locked, write_whole
from sentiforge.eval.completions import dig
from sentiforge.eval.spend import Prices, amount, labelling_spend, spend_of
from sentiforge.records import ReplyRow, Row

FOLDER_KINDS = ("hf", "classifier")


def respells_folder(before: Row, now: Row) -> bool:
    """The other settings must be equal. They hold a digest of the folder's files."""
    if {**before, "model": None} != {**now, "model": None}:
        return False
    old_kind, _, old_name = str(before.get("model")).partition(":")
    kind, _, name = str(now.get("model")).partition(":")
    old, folder = Path(old_name), Path(name)
    if kind != old_kind or kind not in FOLDER_KINDS or not folder.is_dir():
        return False
    if old.is_dir() and old.samefile(folder):
        return True
    # A relative path may have started from another working directory, which no file records.
    ending = tuple(dropwhile(lambda part: part == "..", old.parts))
    return not old.is_absolute() and any(
        path.parts[len(path.parts) - len(ending) :] == ending
        for path in (folder.absolute(), folder.resolve())
    )


log = logging.getLogger(__name__)


def given_prices(fresh: float | None, output: float | None, cached: float | None) -> Prices | None:
    given = {"input": fresh, "output": output, "cached": cached}
    for name, price in given.items():
        if price is not None and amount(price) is None:
            remedy = "Give the price of a million tokens, from 0 up"
            raise UsageError(f"--{name}-price cannot be {price!r}", remedy=remedy)
    if fresh is None or output is None:
        if any(price is not None for price in given.values()):
            log.warning("These prices are not used: a cost needs --input-price and --output-price.")
        return None
    return Prices(float(fresh), float(output), float(fresh if cached is None else cached))


def recorded_prices(recorded: Any) -> Prices | None:
    found = [x for name in Prices._fields if (x := amount(dig(recorded, name))) is not None]
    return Prices(*found) if len(found) == len(Prices._fields) else None


def priced(row: ReplyRow, prices: Prices | None) -> ReplyRow:
    if prices is None:
        return row
    if isinstance(totals := row.get("labelling"), dict):
        row = {**row, "labelling": {**totals, "cost": prices.cost(labelling_spend(totals))}}
    cost = prices.cost(spend_of(row))
    return row if cost is None else {**row, "cost": cost}


_START = b'{"id": '


@dataclass
class Ledger:
    """Each row names its `run`, a hash of the settings. The first spells out those and prices."""

    path: Path
    settings: Row
    attempts: list[ReplyRow]
    """Every row, with the failed ones that a later row replaced."""
    file: BinaryIO

    def __post_init__(self) -> None:
        self.rows = _latest(self.attempts)
        self.prices = recorded_prices(self.attempts[0].get("prices")) if self.attempts else None

    def append(self, row: ReplyRow) -> None:
        row = {**priced(row, self.prices), "run": _run_id(self.settings)}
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
            first, *rest = (priced(row, prices) for row in self.attempts)
            self.rewrite([{**first, "prices": prices._asdict()}, *rest])

    def rewrite(self, attempts: list[ReplyRow]) -> None:
        """All or nothing: a kill leaves the file as it was."""
        self.file.close()
        with write_whole(self.path) as file:
            file.writelines(json.dumps(row) + "\n" for row in attempts)
        self.attempts, self.rows, self.file = attempts, _latest(attempts), self.path.open("ab")


@contextmanager
def open_ledger(path: Path, settings: Row) -> Iterator[Ledger]:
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
            ledger = Ledger(path, settings, attempts, file)
            try:
                yield ledger
            finally:
                ledger.file.close()
    finally:
        if path.is_file() and not path.stat().st_size:
            path.unlink()
        lock.close()


def read_ledger(path: Path, settings: Row) -> tuple[dict[str, ReplyRow], int]:
    """The latest row for each id, and the length of the file without a torn last line."""
    attempts, whole = _read_attempts(path, _as_first_written(path, settings))
    return _latest(attempts), whole


def _latest(attempts: list[ReplyRow]) -> dict[str, ReplyRow]:
    return {row["id"]: row for row in attempts}


def _read_attempts(path: Path, settings: Row) -> tuple[list[ReplyRow], int]:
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
    """The settings, with the model's folder spelled as the file's first row spells it."""
    # `read_ledger` reports a file that is not a run's.
    with suppress(OSError, ValueError, RecursionError, LookupError, TypeError):
        with path.open("rb") as file:
            before = json.loads(next(filter(bytes.strip, file), b""))["settings"]
        if respells_folder(before, json.loads(json.dumps(settings))):
            return {**settings, "model": before["model"]}
    return settings


def _run_id(settings: Row) -> str:
    return digest(json.dumps(settings, sort_keys=True))[:12]


def _differences(row: Row, settings: Row) -> str:
    if not isinstance(before := row.get("settings"), dict):
        return ""
    now = json.loads(json.dumps(settings))
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    return "".join(f"; {key} was {before.get(key)!r}, and is {now.get(key)!r}" for key in changed)
