"""Files compressed with gzip."""

import gzip
import io
import zlib
from pathlib import Path

from sentiforge.tables.table import (
    ANY_RATIO_BYTES,
    MAX_BYTES,
    MAX_RATIO,
    TableError,
    TooLargeError,
    check_bytes,
)

MAGIC = b"\x1f\x8b"


def unpacked_path(path: Path) -> Path:
    """Without a last `.gz`, so that the stem and the suffix are those of the table."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def unpack(path: Path, data: bytes) -> bytes:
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
