"""Find how a text file is encoded."""

import codecs
import io
import logging
import re
from dataclasses import dataclass, field
from pathlib import Path

from sentiforge.errors import DataError

logger = logging.getLogger(__name__)

_CHUNK = 1 << 20
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# Narrower than all of UTF-8, so that Windows-1252 text such as `É”` does not match.
_SURELY_UTF8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|[\xe2-\xef][\x80-\xbf]{2}|\xf0[\x90-\xbf][\x80-\xbf]{2}"
    rb"|(?:[\xc4-\xdf][\x80-\xbf]){2}"
)


@dataclass(frozen=True)
class TextFile:
    """Text kept as bytes: one emoji would make a decoded copy four times the size."""

    path: Path
    data: bytes = field(repr=False)
    encoding: str

    def open(self, newline: str | None = "") -> io.TextIOWrapper:
        """Lines end at LF, CRLF or CR, and never at U+2028 or a form feed."""
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline=newline)


def detect_encoding(path: Path, data: bytes) -> TextFile:
    """Return the file with an encoding in which all of it decodes."""
    encoding = _evident_encoding(data)
    fault = _first_fault(data, encoding)
    if fault is None:
        return TextFile(path, data, encoding)
    if encoding == "utf-8" and b"\0" in data[:4096]:
        raise DataError(
            "is not a table that can be read",
            path=path,
            remedy="Save it as CSV, TSV, xlsx, JSON, JSONL or Parquet",
        )
    line = len(re.findall(r"\r\n?|\n", data[:fault].decode(encoding, "replace"))) + 1
    if encoding == "utf-8" and not _SURELY_UTF8.search(data) and _decodes(data, "cp1252"):
        logger.warning("%s, line %d: not UTF-8, so the file is read as Windows-1252.", path, line)
        return TextFile(path, data, "cp1252")
    raise DataError(
        f"is not valid {encoding.removesuffix('-sig').upper()}: it is cut short, mixes "
        "encodings or uses another one",
        path=path,
        line=line,
        remedy="Save it as UTF-8",
    )


def _evident_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its delimiters and line ends.
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) * 50 > len(head) and max(even, odd) > 1:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _decodes(data: bytes, encoding: str) -> bool:
    return _first_fault(data, encoding) is None


def _first_fault(data: bytes, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    for start in range(0, len(data), _CHUNK):
        end = min(start + _CHUNK, len(data))
        try:
            decoder.decode(data[start:end], final=end == len(data))
        except UnicodeDecodeError as error:
            return end - len(error.object) + error.start
    return None
