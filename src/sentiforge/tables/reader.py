"""Tell a table's format from its content, and read it."""

from collections.abc import Sequence
from pathlib import Path

from sentiforge.tables import gzipped
from sentiforge.tables.delimited import read_delimited
from sentiforge.tables.fasttext import looks_like_fasttext, read_fasttext
from sentiforge.tables.json_rows import looks_like_json, read_json
from sentiforge.tables.table import MAX_BYTES, Table, TableError, check_bytes, empty
from sentiforge.tables.text_file import check_encoding, open_text

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": ("an old or password-protected Excel workbook", "Save it as plain xlsx"),
    gzipped.MAGIC: ("compressed twice with gzip", "Unpack it first"),
    b"\x28\xb5\x2f\xfd": ("compressed with zstd", "Unpack it first"),
    b"version https://git-lfs": ("a Git LFS pointer, not the data", "Run `git lfs pull`"),
}


def read_table(
    path: Path | str,
    *,
    expect: Sequence[str] = (),
    encoding: str | None = None,
    has_header: bool = True,
) -> Table:
    """Read a CSV, TSV, xlsx, JSON, JSONL, Parquet or fastText file, whatever its extension.

    It may be compressed with gzip.
    `expect` names columns that help to find the header, the delimiter and the sheet; it requires
    none of them. A JSON object from keys to values becomes two columns, named by `expect` if it
    has two names, else `id` and `value`. `encoding` replaces detection for a text file.
    Without `has_header`, the columns of a CSV file or a sheet are named `1`, `2` and so on.
    """
    if encoding is not None:
        check_encoding(encoding)
    path = Path(path)
    data = _read_bytes(path)
    if data.startswith(gzipped.MAGIC):
        data = gzipped.unpack(path, data)
    if data.startswith((b"ustar\x0000", b"ustar  \0"), 257):
        raise TableError("is a tar archive", path=path, remedy="Unpack it first")
    if data.startswith(b"PK\x03\x04"):
        from sentiforge.tables.workbook import read_workbook

        return read_workbook(path, data, expect, has_header)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:4096]):
        from sentiforge.tables.parquet import read_parquet

        return read_parquet(path, data)
    for magic, (kind, remedy) in _UNSUPPORTED.items():
        if data.startswith(magic):
            raise TableError(f"is {kind}", path=path, remedy=remedy)
    file = open_text(path, data, encoding)
    if not any(map(str.strip, file.open())):
        raise empty(path)
    if looks_like_json(file):
        return read_json(file, expect)
    if looks_like_fasttext(file):
        return read_fasttext(file)
    return read_delimited(file, expect, has_header)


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
