"""A file's bytes as text."""

import io
import logging
import re
from dataclasses import dataclass, field
from pathlib import Path

from sentiforge.core.errors import UsageError
from sentiforge.tables.table import UndecodableError

logger = logging.getLogger(__name__)


def unpacked_path(path: Path) -> Path:
    """Without a last `.gz`, so that the stem and the suffix are those of the table."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


@dataclass(frozen=True)
class TextFile:
    """Text kept as bytes: one emoji would make a decoded copy four times the size."""

    path: Path
    data: bytes = field(repr=False)
    encoding: str

    @property
    def suffix(self) -> str:
        return unpacked_path(self.path).suffix.lower()

    def open(self, newline: str | None = "") -> io.TextIOWrapper:
        """Lines end at LF, CRLF or CR, and never at U+2028 or a form feed."""
        stream = io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline=newline)
        if stream.read(1) != "\ufeff":  # Not every codec drops a byte-order mark.
            stream.seek(0)
        return stream

    def decodes(self) -> bool:
        try:
            with self.open() as stream:
                while stream.read(1 << 20):
                    pass
        except UnicodeError:
            return False
        return True


def check_encoding(name: str) -> None:
    try:
        "id".encode(name)
    except (LookupError, ValueError):
        raise UsageError(
            f"{name!r} is not a known text encoding",
            remedy="Give --encoding a name such as utf-8, windows-1251 or shift_jis",
        ) from None


def open_text(path: Path, data: bytes, encoding: str | None) -> TextFile:
    """The file in the given encoding. Without one it is UTF-8, or else what chardet says."""
    file = TextFile(path, data, encoding or "utf-8")
    if file.decodes():
        return file
    # Valid UTF-8 never gets here, since chardet takes it for Windows-1252 if it has few accents.
    if not encoding:
        import chardet

        file = TextFile(path, data, chardet.detect(data)["encoding"] or "utf-8")
        if file.decodes():
            if not file.encoding.upper().startswith("UTF"):
                logger.warning("%s is read as %s. --encoding names another.", path, file.encoding)
            return file
    raise UndecodableError(
        f"is not valid {file.encoding.upper().removesuffix('-SIG')}: it is cut short, mixes "
        "encodings or uses another one",
        path=path,
        line=_first_bad_line(file),
        remedy="Name its encoding with --encoding, or save it as UTF-8",
    )


def _first_bad_line(file: TextFile) -> int:
    try:
        file.data.decode(file.encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(file.encoding, "replace")
        return len(re.findall(r"\r\n?|\n", before)) + 1
    return 1
