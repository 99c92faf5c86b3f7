"""Finds a corpus's text, label and target columns, and checks its header."""

import logging
import re
from collections.abc import Mapping
from typing import NamedTuple

from sentiforge.core.errors import UsageError
from sentiforge.corpora.exports import all_names, unpack_export, with_nested
from sentiforge.corpora.labels import MAX_LABELS, as_list, listed, name_key
from sentiforge.corpora.options import CorpusOptions
from sentiforge.tables import Cell, Table, as_text
from sentiforge.tables.header import NUMBER_OR_SENTENCE, numbered
from sentiforge.tables.table import fold

log = logging.getLogger(__name__)

TEXT_NAMES = ("text", "body", "content", "sentence", "review", "tweet", "comment", "message")
LABEL_NAMES = ("label", "labels", "sentiment", "class", "category", "topic", "rating", "stars")
_BOOKKEEPING = re.compile(
    r"(.*[ _.-])?(id|idx|index|date|time|split|url)|unnamed: \d+|.*_at|#|.*\.(users|status)|"
)
_SAMPLED_ROWS = 2000


class Columns(NamedTuple):
    """Names as the table spells them."""

    text: str
    labels: tuple[str, ...]
    target: str | None
    others: Mapping[str, str]
    """By flag, such as `--date`."""


def expected_names(options: CorpusOptions, others: Mapping[str, str]) -> list[str]:
    """Names that show the table reader where the header is."""
    texts = [options.text] if options.text else TEXT_NAMES
    labels = _label_names(options) or LABEL_NAMES
    return [name for name in (*texts, *labels, options.target, *others.values()) if name]


def _label_names(options: CorpusOptions) -> list[str]:
    """A comma may join columns, or be part of one's name."""
    return [part for name in options.label for part in dict.fromkeys([name, *name.split(",")])]


def find_columns(
    table: Table, options: CorpusOptions, others: Mapping[str, str]
) -> tuple[Table, Columns]:
    """The table with a column for each nested field that is used, and the columns to read."""
    if table.header_line:
        _check_is_header(table, options)
    elif options.no_header:
        _check_is_data(table)
    table, options = unpack_export(table, options)
    asked = (options.text, *_label_names(options), options.target, *others.values())
    table = with_nested(table, filter(None, asked))
    return table, _choose(table, options, others)


def _choose(table: Table, options: CorpusOptions, asked: Mapping[str, str]) -> Columns:
    others = {flag: _find(table, flag, name) for flag, name in asked.items()}
    text = _find(table, "--text", name) if (name := options.text) else None
    target = _find(table, "--target", name) if (name := options.target) else None
    labels = [
        _find(table, "--label", part)
        for name in options.label
        for part in ([name] if table.find(name) else filter(str.strip, name.split(",")))
    ]
    taken = [name for name in (text, target, *labels, *others.values()) if name]
    if repeated := [name for name in taken if taken.count(name) > 1]:
        raise UsageError(f"the column {repeated[0]!r} is named twice", remedy="Give it to one flag")
    free = [
        name
        for name in table.columns
        if name not in taken and not _BOOKKEEPING.fullmatch(name.casefold())
    ]
    text = text or _guess_text(table, free)
    free = [name for name in free if name != text]
    labels = labels or [_guess_label(table, free, options.label_separator)]
    if options.target is None and "target" in {fold(name) for name in set(free) - set(labels)}:
        _refuse_unused_target(table, labels[0])
    return Columns(text, tuple(labels), target, others)


def _refuse_unused_target(table: Table, label: str) -> None:
    """Numbers, or one value for each label, are only the label in another form."""
    pairs = set(zip(table.text(label), table.text("target"), strict=True))
    if len(pairs) > len(dict(pairs)) and any(re.search(r"[^\W\d]", name) for _, name in pairs):
        raise UsageError(
            "has a column 'target', which may say what each label is about",
            path=table.path,
            remedy="Pass --target target if it does, or --target '' to leave it out",
        )


def _find(table: Table, flag: str, name: str) -> str:
    if not (found := table.find(name)):
        remedy = f"Give {flag} one of {listed(all_names(table), 30)}"
        raise UsageError(f"has no column {name!r}", path=table.path, remedy=remedy)
    return found


def _sample(column: list[Cell]) -> list[str]:
    """Filled cells from all over the column, which may be sorted."""
    cells = [cell for cell in column if cell is not None and cell != ""]
    spread = map(as_text, cells[:: len(cells) // _SAMPLED_ROWS + 1])
    return [cell for cell in spread if cell.strip()]


def _guess_text(table: Table, free: list[str]) -> str:
    choices = [name for name in free if name.casefold() == "text"] or [
        name for name in free if name.casefold() in TEXT_NAMES or _is_prose(name, table)
    ]
    return _only(table, "--text", choices)


def _is_prose(name: str, table: Table) -> bool:
    cells = _sample(table.column(name))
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
        name for name in free if name.casefold() in LABEL_NAMES or _is_class(table, name, separator)
    ]
    return _only(table, "--label", choices or (free if len(free) == 1 else []))


def _is_class(table: Table, name: str, separator: str | None) -> bool:
    values = [
        name_key(as_text(part))
        for cell in _sample(table.column(name))
        for part in as_list(cell) or (cell.split(separator) if separator else [cell])
    ]
    return 2 <= len(set(values)) <= min(MAX_LABELS, len(values) - 1)


def _only(table: Table, flag: str, choices: list[str]) -> str:
    role = flag.removeprefix("--")
    if len(choices) != 1:
        hint = ", or 0/1 columns joined by commas" if flag == "--label" else ""
        raise UsageError(
            f"{'several columns' if choices else 'no column'} could be the {role}",
            path=table.path,
            remedy=f"Give {flag} one of {listed(choices or all_names(table), 30)}{hint}",
        )
    log.info("Guessed that the %s is in the column %r; %s chooses another.", role, *choices, flag)
    return choices[0]


_NO_HEADER = "pass --no-header, and give columns by number, as in --text 1 --label 2"
_KNOWN = {*TEXT_NAMES, *LABEL_NAMES, "id"}


def _check_is_header(table: Table, options: CorpusOptions) -> None:
    names = [name_key(name) for name in table.columns]
    from_pandas = [name for name in names if name] == list(map(str, range(sum(map(bool, names)))))
    if from_pandas or len(_KNOWN.intersection(names)) > 1:  # pandas numbers unnamed columns from 0.
        return
    recurring = [
        name
        for name, cells in zip(names, table.values, strict=True)
        if name and name in (values := set(map(name_key, _sample(cells)))) and len(values) > 1
    ]
    asked = [options.text, *options.label]
    named = len(asked) > 1 and all(name and table.find(name) for name in asked)
    vouched = named or any(name in _KNOWN and name not in recurring for name in names)
    prose = [name for name in table.columns if NUMBER_OR_SENTENCE.fullmatch(name)]
    if not vouched and (recurring or prose):
        raise UsageError(
            f"seems to have no header, as {listed((recurring or prose)[:1])} in its first row "
            "is like the cells below it",
            path=table.path,
            remedy=f"If so, {_NO_HEADER}. If not, name both columns with --text and --label",
        )


def _check_is_data(table: Table) -> None:
    if list(table.columns) != numbered(len(table.columns)):
        raise UsageError("names its own columns", path=table.path, remedy="Leave out --no-header")
    first = [name_key(as_text(cells[0])) for cells in table.values if cells]
    if len(_KNOWN.intersection(first)) > 1:
        problem = f"starts with the header {listed(first)}"
        raise UsageError(problem, path=table.path, remedy="Leave out --no-header")
