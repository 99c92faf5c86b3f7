"""Find how a text file is encoded.

chardet 7 could, but lm-eval, whose tasks import this package, needs chardet 6, which errs.
"""

import codecs
import re
from collections import deque
from pathlib import Path

from sentiforge.tables.table import TableError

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


def detect_encoding(path: Path, data: bytes) -> str:
    encoding = _evident_encoding(data)
    if encoding != "utf-8" or _decodes(data, encoding):
        return encoding
    if b"\0" in data[:4096]:
        raise TableError(
            "is not a table that can be read",
            path=path,
            remedy="Save it as CSV, TSV, xlsx, JSON, JSONL or Parquet",
        )
    return encoding if _SURELY_UTF8.search(data) else "Windows-1252"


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
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    try:
        deque(codecs.iterdecode(chunks, encoding), maxlen=0)
    except UnicodeDecodeError:
        return False
    return True
