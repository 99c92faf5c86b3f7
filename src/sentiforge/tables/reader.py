"""Tells a file's format from its content, unpacks it and reads it."""

import gzip
import io
import re
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path

from sentiforge.tables.delimited import read_delimited
from sentiforge.tables.frames import read_parquet
from sentiforge.tables.json_rows import looks_like_json, read_json
from sentiforge.tables.table import (
    MAX_BYTES,
    Cell,
    Table,
    TableError,
    TooLargeError,
    check_bytes,
    check_shape,
    empty,
)
from sentiforge.tables.text_file import TextFile, check_encoding, open_text
from sentiforge.tables.workbook import read_workbook

_GZIP = b"\x1f\x8b"
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")
MAX_RATIO = 200
ANY_RATIO_BYTES = 64 << 20
"""A gzip file may unpack to this, or to `MAX_RATIO` times its size if that is more."""

_EXPORT = "Export the rows as CSV or JSONL"
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": ("an old or password-protected Excel workbook", "Save it as plain xlsx"),
    _GZIP: ("compressed twice with gzip", "Unpack it first"),
    b"\x28\xb5\x2f\xfd": ("compressed with zstd", "Unpack it first"),
    b"version https://git-lfs": ("a Git LFS pointer, not the data", "Run `git lfs pull`"),
    b"%PDF-": ("a PDF document", _EXPORT),
    b"SQLite format 3": ("an SQLite database", _EXPORT),
}
_NO_TABLES = {
    r"""(//.*+\s++)*+([\w$. ]+[=(]|export default|\)]}',?|for ?\(;;\);|while ?\(1\);)"""
    r"""\s*(\[\s*)?\{\s*["\w]""": (
        "JSON behind a line of JavaScript",
        "Delete what stands before the first bracket and after the last",
    ),
    r"(?i)<(\?xml|!doctype|html|table|rss)\b|<\w+>\s*<\w": ("XML or HTML", _EXPORT),
    r"(?i)(--.*+\s++)*+(create table|insert into) ": ("an SQL script", _EXPORT),
}


def read_table(
    path: Path | str,
    *,
    expect: Sequence[str] = (),
    encoding: str | None = None,
    has_header: bool = True,
    delimiter: str | None = None,
    sheet: str | None = None,
    pages: bool = False,
) -> Table:
    """Read a CSV, TSV, xlsx, JSON, JSONL, Parquet or fastText file, whatever its extension.

    It may be compressed with gzip.
    `expect` names columns that help to find the header, the delimiter and the sheet; it requires
    none of them. A JSON object from keys to values becomes two columns, named by `expect` if it
    has two names, else `id` and `value`. `encoding` replaces detection for a text file.
    Without `has_header`, the columns of a CSV file or a sheet are named `1`, `2` and so on.
    With `pages`, a JSON object that wraps a list of objects, as an API's does, stands for them.
    """
    if encoding is not None:
        check_encoding(encoding)
    path = Path(path)
    data = _read_bytes(path)
    if data.startswith(_GZIP):
        data = _gunzip(path, data)
    if data.startswith((b"ustar\x0000", b"ustar  \0"), 257):
        raise TableError("is a tar archive", path=path, remedy="Unpack it first")
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(path, data, expect, has_header, sheet)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:4096]):
        return read_parquet(path, data)
    for magic, (kind, remedy) in _UNSUPPORTED.items():
        if data.startswith(magic):
            raise TableError(f"is {kind}", path=path, remedy=remedy)
    file = open_text(path, data, encoding)
    if not any(map(str.strip, file.open())):
        raise empty(path)
    if looks_like_json(file):
        return read_json(file, expect, pages)
    if _looks_like_fasttext(file):
        return _read_fasttext(file)
    head = file.open().read(2000).lstrip()
    for start, (kind, remedy) in _NO_TABLES.items():
        if re.match(start, head):
            raise TableError(f"is {kind}", path=path, remedy=remedy)
    return read_delimited(file, expect, has_header, delimiter)


def _read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_bytes(path, size)
        with path.open("rb") as stream:
            # A pipe has no size until it has been read.
            data = stream.read() if path.is_file() else stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableError(
            f"cannot be read ({error.strerror})", path=path, remedy="Check the path"
        ) from None
    check_bytes(path, len(data))
    return data


def _gunzip(path: Path, data: bytes) -> bytes:
    most = min(MAX_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * len(data)))
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            size = stream.seek(most + 1)  # Measures it without holding it.
        check_bytes(path, size)
        if size > most:
            raise TooLargeError(
                f"unpacks to more than {MAX_RATIO} times its size",
                path=path,
                remedy="If it is a table, unpack it first",
            )
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise TableError(
            "is a damaged gzip file", path=path, remedy="Check that it was copied whole"
        ) from None


def _looks_like_fasttext(file: TextFile) -> bool:
    first = next(filter(str.strip, file.open()))
    return re.match(r"\s*__label__[^\s,;|]+\s", first) is not None


def _read_fasttext(file: TextFile) -> Table:
    """The columns `text` and `label`. Labels are lists only if some line has several."""
    texts: list[Cell] = []
    lists: list[list[str]] = []
    lines = array("q")
    for number, line in enumerate(file.open(), 1):
        if line.strip():
            texts.append(_FASTTEXT_LABEL.sub("", line).strip())
            lists.append(_FASTTEXT_LABEL.findall(line))
            lines.append(number)
            check_shape(file.path, len(lines), 2)
    several = max(map(len, lists)) > 1
    labels = [(found if several else found[0]) if found else None for found in lists]
    return Table(file.path, ("text", "label"), [texts, labels], lines)
