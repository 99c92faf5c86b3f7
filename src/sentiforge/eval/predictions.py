"""Read one system's replies, and join them to a release by id."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.release import Release, benchmarks
from sentiforge.eval.fields import expected_columns, with_fields
from sentiforge.eval.options import FileOptions, RecordedSelection
from sentiforge.eval.responses import UnclearReplyError, end_of, read_cell, read_rows
from sentiforge.eval.spend import Spend, read_record
from sentiforge.records import Row
from sentiforge.tables import Table, as_text, frame_table

log = logging.getLogger(__name__)

_NO_REPLY = ("too_long", "failed")
_ORDINARY = ("", "na", "answered", "unparsed")
_HASHED_ID = re.compile(r"(.+)-[0-9a-f]{8}")
_CELL_BREAK = re.compile(r"[,;\t|\r\n]")


class OtherBuildError(DataError):
    kind = "was made for another build of this benchmark"


class UnknownIdError(DataError):
    kind = "has an id that is not in this release"


class TwoRepliesError(DataError):
    kind = "gives one item two different replies"


class NoSingleReplyError(DataError):
    kind = "has a prediction that is not one reply"


class IncompleteRowError(DataError):
    kind = "has a row without an id or a prediction"


class UnknownOutcomeError(DataError):
    kind = "has an unknown outcome"


class NoPredictionsError(DataError):
    kind = "has no predictions"


@dataclass(frozen=True)
class Predictions:
    """Raw replies by item id. An id in `outcomes` is `too_long` or `failed`, and has no reply."""

    system: str
    replies: dict[str, str] = field(repr=False)
    outcomes: dict[str, str] = field(default_factory=dict, repr=False)
    cut: Collection[str] = field(default=frozenset(), repr=False)
    """The ids of replies that a token budget cut off."""
    tool_outputs: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The numbers that a run turned into polarities, for a label map to name otherwise."""
    settings: Row | None = field(default=None, repr=False, compare=False)
    """What a run file says of its model and options. Nothing checks it."""
    spend: Spend = field(default=Spend(), repr=False, compare=False)
    path: Path | None = field(default=None, repr=False, compare=False)
    """The one file that it was read from, if any."""
    selections: Sequence[RecordedSelection] = field(default=(), repr=False, compare=False)
    """What each sitting of a run asked for. Without any, it is the whole release."""


def read_predictions(
    path: Path, release: Release, encoding: str | None = None, **fields: str | None
) -> Predictions:
    """Read `id` and `prediction`, or `id_field` and `reply_field`. The stem names the system."""
    options = FileOptions.read({"encoding": encoding, **fields})
    table = read_rows(Path(path), expected_columns(options), encoding)
    return from_table(with_fields(table, options), release)


def systems_in_file(path: Path, release: Release, options: FileOptions) -> list[Predictions]:
    """As `read_predictions`, but a benchmark's own layout may hold several systems."""
    table = read_rows(path, expected_columns(options), options.encoding)
    for declaration in benchmarks().values():
        if (systems := declaration.read_results(table, release)) is not None:
            return [Predictions(name, replies) for name, replies in systems.items()]
    return [from_table(with_fields(table, options), release)]


def read_frame(
    frame: object, system: str, release: Release, options: FileOptions | None = None
) -> Predictions:
    table = with_fields(frame_table(frame, system), options or FileOptions())
    return replace(from_table(table, release), system=system, path=None)


@dataclass(slots=True)
class _ReplyRow:
    number: int
    id: str
    text: str
    outcome: str
    """Empty if the row has a reply."""
    cut: bool
    all_thinking: bool
    """A provider can bill a whole budget of reasoning, and send no reply."""


def from_table(table: Table, release: Release) -> Predictions:
    rows = list(_reply_rows(table, release))
    if not rows:
        raise NoPredictionsError(
            "has no predictions", path=table.path, remedy="Add a row for each item"
        )
    answered = [row for row in rows if not row.outcome]
    replies = {row.id: row.text for row in answered}
    if len(replies) < len(rows):
        _refuse_two_replies(table, rows)
    if spent := {row.id for row in rows if row.all_thinking} - replies.keys():
        log.warning(
            "%s: %s requests spent their tokens before any reply, and count as failed. "
            "Allow more tokens.",
            table.path,
            f"{len(spent):,}",
        )
    numbers = _optional(table, "tool_output")
    settings, spend = read_record(table, ((row.number, row.outcome) for row in rows))
    return Predictions(
        system=table.path.stem,
        replies=replies,
        outcomes={row.id: row.outcome for row in rows if row.id not in replies},
        cut=frozenset(row.id for row in answered if row.cut),
        tool_outputs={row.id: numbers[row.number] for row in answered if numbers[row.number]},
        settings=settings,
        spend=spend,
        path=table.path,
        selections=list(_selections(table)),
    )


def _selections(table: Table) -> Iterator[RecordedSelection]:
    """Another program's column of that name is no record of ours."""
    for cell in filter(None, table.column("selection") if table.find("selection") else ()):
        with suppress(UsageError, ValueError, RecursionError):
            record = json.loads(cell) if isinstance(cell, str) else cell
            if isinstance(record, dict):
                yield RecordedSelection.read(record)


def _reply_rows(table: Table, release: Release) -> Iterator[_ReplyRow]:
    """Each row that is not blank, with its reply taken out of whatever a program put around it."""
    ids = [item_id.strip() for item_id in table.text("id")]
    items = {item["id"]: item for item in release.items}
    if table.delimited:
        _refuse_swallowed_rows(table, ids, items)
    lacking = table.lacking.get(table.find("prediction") or "", ())
    columns = table.column("prediction"), _outcomes(table), _optional(table, "finish_reason")
    for row, (key, cell, outcome, written) in enumerate(zip(ids, *columns, strict=True)):
        if key not in items:
            if not any(as_text(column[row]).strip() for column in table.values):
                continue
            raise _unknown_id(table, ids, row, items)
        if cell is None and not outcome and row in lacking:
            problem, remedy = "the row has no prediction", "Add one; null is an empty reply"
            raise table.error(row, problem, remedy, IncompleteRowError)
        try:
            text, reason = read_cell(
                None if outcome else cell, items[key], delimited=table.delimited
            )
        except UnclearReplyError as error:
            remedy = "Point at the one reply with --reply-field"
            raise table.error(row, f"the prediction {error}", remedy, NoSingleReplyError) from None
        end = end_of(reason, written) if reason or written else ""
        from_api = bool(reason) or isinstance(cell, list | dict)
        all_thinking = from_api and end == "length" and not text.strip()
        if all_thinking or end == "error":
            outcome = outcome or "failed"
        yield _ReplyRow(row, key, text, outcome, end == "length", all_thinking)


def _refuse_two_replies(table: Table, rows: Iterable[_ReplyRow]) -> None:
    """A later row replaces a failed one. Other repeats must agree."""
    standing: dict[str, _ReplyRow] = {}
    for row in rows:
        first = standing.setdefault(row.id, row)
        if first.outcome == "failed":
            standing[row.id] = row
        elif first.outcome != row.outcome or (not row.outcome and first.text != row.text):
            raise table.error(
                row.number,
                f"{row.id} has a different reply or outcome on line {table.lines[first.number]}",
                "Keep one of the two rows, and give each system a file of its own",
                TwoRepliesError,
            )


def _optional(table: Table, name: str) -> list[str]:
    absent = table.find(name) is None or table.column(name).count(None) == len(table)
    return [""] * len(table) if absent else table.text(name)


def _outcomes(table: Table) -> list[str]:
    """`too_long` or `failed` for each row without a reply, and an empty string for the others."""
    written = _optional(table, "outcome")
    meanings = {}
    for text in dict.fromkeys(written):
        outcome = re.sub(r"[ -]", "_", text.strip().lower())
        if outcome not in _NO_REPLY + _ORDINARY:
            raise table.error(
                written.index(text),
                f"unknown outcome {text[:40]!r}",
                "Write too_long or failed, or leave it empty",
                UnknownOutcomeError,
            )
        meanings[text] = outcome if outcome in _NO_REPLY else ""
    return [meanings[text] for text in written]


def _refuse_swallowed_rows(table: Table, ids: list[str], known: Collection[str]) -> None:
    """Two stray quotes are valid CSV, but turn the rows between them into one cell."""
    absent = set(known).difference(ids)
    for cells in table.values if absent else ():
        for row, cell in enumerate(cells):
            if not isinstance(cell, str) or ("\n" not in cell and "\r" not in cell):
                continue
            for part in map(str.strip, _CELL_BREAK.split(cell)):
                if part in absent:
                    raise table.error(
                        row,
                        f"a quoted cell runs on over the row of {part}",
                        'Put the cell in double quotes, and write each quote inside it twice ("")',
                    )


def _unknown_id(table: Table, ids: list[str], row: int, known: Collection[str]) -> DataError:
    item_id = ids[row]
    if not item_id:
        return table.error(
            row, "the row has no id", "Fill it in, or delete the row", IncompleteRowError
        )
    unknown = {other for other in ids if other and other not in known}
    problem = f"the id {item_id[:100]!r} is not in this release"
    if len(unknown) > 1:
        problem += f" (nor are {len(unknown) - 1:,} more)"
    by_key = {match[1]: match[0] for match in map(_HASHED_ID.fullmatch, known) if match}
    current = by_key.get(item_id) or by_key.get(item_id.rpartition("-")[0])
    if current or _HASHED_ID.fullmatch(item_id):
        here = f", as this item is {current} here" if current else ""
        return table.error(
            row,
            f"{problem}: the file is from another build{here}",
            "Score it against the release that it was made for, or run the system on this one",
            OtherBuildError,
        )
    remedy = f"Copy ids from the release, such as {next(iter(known))}, or name their --id-field"
    return table.error(row, problem, remedy, UnknownIdError)
