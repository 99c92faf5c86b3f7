"""Finds the text, label and target columns, and guesses the first two where that is safe."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sentiforge.builders.options import DatasetOptions
from sentiforge.builders.own.labels import FLAGS, as_list
from sentiforge.builders.own.limits import MAX_LABELS
from sentiforge.builders.own.names import listed, name_key
from sentiforge.builders.own.nested import nested_names, with_nested
from sentiforge.errors import UsageError
from sentiforge.options import values_of
from sentiforge.tables import Table, as_text

log = logging.getLogger(__name__)

TEXT_NAMES = ("text", "body", "content", "sentence", "review", "tweet", "comment", "message")
LABEL_NAMES = ("label", "labels", "sentiment", "class", "category", "topic", "rating", "stars")
_BOOKKEEPING = re.compile(r"(.*[ _.-])?(id|idx|index|date|time|split|url)|unnamed: \d+|.*_at|#|")
_PROBED_ROWS = 2000


@dataclass(frozen=True)
class Columns:
    text: str
    labels: tuple[str, ...]
    target: str | None
    others: Mapping[str, str]
    """By flag, the further columns that a benchmark asked for."""


def expected_names(options: DatasetOptions) -> list[str]:
    """Names that show the table reader where the header is."""
    labels = [part for name in _asked_labels(options) for part in {name, *name.split(",")}]
    texts = values_of(options.get("text")) or TEXT_NAMES
    return [name for name in (*texts, *(labels or LABEL_NAMES), options.get("target")) if name]


def with_asked_fields(table: Table, options: DatasetOptions, others: Iterable[str]) -> Table:
    """The table with a column for each nested field that a flag names."""
    labels = [part for name in _asked_labels(options) for part in (name, *name.split(","))]
    return with_nested(
        table, filter(None, (options.get("text"), *labels, options.get("target"), *others))
    )


def choose_columns(table: Table, options: DatasetOptions, asked: Mapping[str, str]) -> Columns:
    others = {flag: _find(table, flag, name) for flag, name in asked.items()}
    text = _find(table, "--text", name) if (name := options.get("text")) else None
    target = _find(table, "--target", name) if (name := options.get("target")) else None
    labels = [
        _find(table, "--label", part)
        for name in _asked_labels(options)
        for part in ([name] if table.find(name) else filter(str.strip, name.split(",")))
    ]
    taken = [name for name in (text, target, *labels, *others.values()) if name]
    if repeated := [name for name in taken if taken.count(name) > 1]:
        *flags, last = "--text", "--label", "--target", *others
        raise UsageError(
            f"the column {repeated[0]!r} is named twice",
            remedy=f"Give {', '.join(flags)} and {last} different columns",
        )
    free = [
        name
        for name in table.columns
        if name not in taken and not _BOOKKEEPING.fullmatch(name.casefold())
    ]
    text = text or _guess_text(table, free)
    free = [name for name in free if name != text]
    labels = labels or [_guess_label(table, free, options.get("label_separator"))]
    if target is None and any(name.casefold() == "target" for name in set(free) - set(labels)):
        log.warning("The column 'target' is not used. If the labels apply to it, pass --target.")
    return Columns(text, tuple(labels), target, others)


def _asked_labels(options: DatasetOptions) -> Sequence[str]:
    return values_of(options.get("label"))


def _find(table: Table, flag: str, name: str) -> str:
    if not (found := table.find(name)):
        by_number = name.isdecimal() and table.has_header_row
        raise UsageError(
            f"has no column {name!r}",
            path=table.path,
            remedy=f"Give {flag} one of {listed([*table.columns, *nested_names(table)], 30)}"
            + ", or pass --no-header if the first row is data" * by_number,
        )
    return found


def probe(table: Table, name: str) -> list[str]:
    """Filled cells from all over the column, which may be sorted."""
    cells = [cell for cell in table.column(name) if cell is not None and cell != ""]
    spread = map(as_text, cells[:: len(cells) // _PROBED_ROWS + 1])
    return [cell for cell in spread if cell.strip()]


def _guess_text(table: Table, free: list[str]) -> str:
    choices = [name for name in free if name.casefold() == "text"] or [
        name for name in free if name.casefold() in TEXT_NAMES or _is_prose(name, table)
    ]
    return _only(table, "--text", choices)


def _is_prose(name: str, table: Table) -> bool:
    cells = probe(table, name)
    if name.casefold() in LABEL_NAMES or len(set(cells)) * 2 <= len(cells):
        return False
    # Some scripts put no spaces between words.
    wordy = sum(
        (len(cell.split()) > 2 or (len(cell) > 5 and not cell.isascii()))
        and any(map(str.isalpha, cell))
        and as_list(cell) is None
        and not cell.startswith('{"')
        for cell in cells
    )
    return wordy * 2 > len(cells)


def _guess_label(table: Table, free: list[str], separator: str | None) -> str:
    choices = [name for name in free if name.casefold() in ("label", "labels")] or [
        name
        for name in free
        if name.casefold() in LABEL_NAMES or _is_categorical(probe(table, name), separator)
    ]
    flags = [name for name in choices if set(map(name_key, probe(table, name))) <= FLAGS.keys()]
    hint = ", or all the 0/1 columns, joined by commas" if len(flags) > 1 else ""
    return _only(table, "--label", choices or (free if len(free) == 1 else []), hint)


def _is_categorical(cells: list[str], separator: str | None) -> bool:
    values = [
        name_key(as_text(part))
        for cell in cells
        for part in as_list(cell) or (cell.split(separator) if separator else [cell])
    ]
    return 2 <= len(set(values)) <= min(MAX_LABELS, len(values) - 1)


def _only(table: Table, flag: str, choices: list[str], hint: str = "") -> str:
    role = flag.removeprefix("--")
    if len(choices) != 1:
        names = choices or [*table.columns, *nested_names(table)]
        raise UsageError(
            f"{'several columns' if choices else 'no column'} could be the {role}",
            path=table.path,
            remedy=f"Give {flag} one of {listed(names, 30)}{hint}",
        )
    log.info("Guessed that the %s is in the column %r; %s chooses another.", role, *choices, flag)
    return choices[0]
