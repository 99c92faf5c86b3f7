"""One writer at a time for a file or folder. A lock ends with its process, however that ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


@contextmanager
def locked(place: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a hidden file beside `place`, then remove it. Without `wait`, may raise `Timeout`."""
    path = place.parent / f".{place.name}.lock"
    while True:
        with path.open("ab") as seen, FileLock(path, blocking=wait):
            # Its last holder may have removed the file meanwhile, and then it locks out nobody.
            if not os.fstat(seen.fileno()).st_nlink:
                continue
            try:
                yield
            finally:
                with suppress(OSError):  # Windows keeps a file that is open.
                    path.unlink()
            return
