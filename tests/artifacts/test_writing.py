import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from sentiforge import DataError, UsageError
from sentiforge.core.writing import Output, locked, write_whole


def write(path, kind, text, inputs=()):
    with Output(path, kind, inputs).file() as file:
        file.write(text)


def test_a_file_is_replaced_only_by_its_own_kind_and_only_while_unchanged(tmp_path):
    page, table = tmp_path / "page", tmp_path / "table"
    page.touch()
    for text in ("first", "second"):
        write(page, "report", text)
        write(table, "table", text)
    with pytest.raises(DataError, match="page: is not on record as part of an earlier table"):
        write(page, "table", "third")
    with pytest.raises(UsageError, match="would overwrite an input"):
        write(page, "report", "third", [page])
    with pytest.raises(DataError, match="table: has changed"), Output(table, "table").file():
        table.write_text("edited meanwhile")
    assert (page.read_text(), table.read_text()) == ("second", "edited meanwhile")
    assert {path.name for path in tmp_path.iterdir()} == {"page", "table", ".sentiforge.json"}


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("earlier")
    with pytest.raises(OSError, match="full"), write_whole(path) as file:
        file.write("half")
        raise OSError("full")
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_links_and_permissions_are_kept(tmp_path):
    real, link, new, usual = (tmp_path / name for name in ("real", "link", "new", "usual"))
    usual.touch()
    real.touch(0o600)
    link.symlink_to(real)
    for path in (link, new):
        with write_whole(path) as file:
            file.write("a\r\n")
    assert link.is_symlink() and real.read_bytes() == b"a\r\n"
    assert real.stat().st_mode & 0o777 == 0o600
    assert new.stat().st_mode == usual.stat().st_mode


def test_a_pipe_is_written_to():
    source, sink = os.pipe()
    with os.fdopen(source) as reader:
        with os.fdopen(sink, "w"), Output(Path(f"/dev/fd/{sink}"), "table").file() as file:
            file.write("rows")
        assert reader.read() == "rows"


def test_redirected_output_keeps_what_is_printed_around_it(tmp_path):
    code = """
from pathlib import Path
from sentiforge.core.writing import Output
print("before", flush=True)
with Output(Path("/dev/stdout"), "table").file() as file:
    file.write("rows\\n")
print("after")
"""
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "before\nrows\nafter\n"


def test_a_lock_that_removes_its_file_still_admits_one_at_a_time(tmp_path):
    (counter := tmp_path / "counter").write_text("0")

    def count():
        for _ in range(20):
            with locked(counter):
                counter.write_text(str(int(counter.read_text()) + 1))

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counter.read_text() == "80"
    assert list(tmp_path.iterdir()) == [counter]
