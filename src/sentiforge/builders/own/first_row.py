"""Checks that a corpus's first row is what it is taken for: a header, or data."""

import logging

from sentiforge.builders.options import DatasetOptions
from sentiforge.builders.own.columns import LABEL_NAMES, TEXT_NAMES
from sentiforge.builders.own.names import listed, name_key
from sentiforge.errors import UsageError
from sentiforge.options import values_of
from sentiforge.tables import Cell, Table, as_text
from sentiforge.tables.header import numbered

log = logging.getLogger(__name__)

_NO_HEADER = "pass --no-header, and give columns by number, as in --text 1 --label 2"
_PROBED_ROWS = 2000
_KNOWN = {*TEXT_NAMES, *LABEL_NAMES, "id"}


def check_first_row(table: Table, options: DatasetOptions) -> None:
    if not table.has_header_row:
        if options.get("no_header"):
            _check_is_data(table)
        return
    names = [name_key(name) for name in table.columns]
    from_pandas = [name for name in names if name] == list(map(str, range(sum(map(bool, names)))))
    if from_pandas or len(_KNOWN.intersection(names)) > 1:  # pandas numbers unnamed columns from 0.
        return
    recurring = [
        name
        for name, cells in zip(names, table.values, strict=True)
        if name and name in (values := _values(cells)) and len(values) > 1
    ]
    asked = [options.get("text"), *values_of(options.get("label"))]
    named = len(asked) > 1 and all(name and table.find(name) for name in asked)
    vouched = named or any(name in _KNOWN and name not in recurring for name in names)
    if vouched and not recurring:
        return
    if recurring and not vouched:
        raise UsageError(
            f"seems to have no header, as {listed(recurring[:1])} from its first row comes again "
            "in that column",
            path=table.path,
            remedy=f"If so, {_NO_HEADER}. If not, name both columns with --text and --label",
        )
    shown = listed(table.columns, 4)
    log.warning("The row %s is taken as the header. If it is data, %s.", shown, _NO_HEADER)


def _values(cells: list[Cell]) -> set[str]:
    spread = cells[:_PROBED_ROWS] + cells[:: len(cells) // _PROBED_ROWS + 1]
    return {name_key(as_text(cell)) for cell in set(spread)} - {""}


def _check_is_data(table: Table) -> None:
    if list(table.columns) != numbered(len(table.columns)):
        raise UsageError("names its own columns", path=table.path, remedy="Leave out --no-header")
    first = [name_key(as_text(cells[0])) for cells in table.values if cells]
    if len(_KNOWN.intersection(first)) > 1:
        log.warning(
            "The row %s is read as data. If it is a header, drop --no-header.", listed(first)
        )
