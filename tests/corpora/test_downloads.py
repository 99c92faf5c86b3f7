import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sentiforge.core.errors import DataError
from sentiforge.corpora.downloads import from_github

CONTENT = b"text,label\n"
FILE = ("acme/data", "sets/a b.csv", "abc", hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.statuses.pop(0))
        self.send_header("Retry-After", self.server.wait)
        self.end_headers()
        self.wfile.write(CONTENT)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def github(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.statuses, server.wait = [], [200], "1"
        server.cached = tmp_path / "sentiforge/acme/data/abc/sets/a b.csv"
        server.cached.parent.mkdir(parents=True)
        monkeypatch.setenv("SENTIFORGE_GITHUB_URL", f"http://me:pw@127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("held", "requests"), [(CONTENT, 0), (b"damaged", 1)])
def test_a_cached_file_is_used_if_it_is_sound(github, held, requests):
    github.cached.write_bytes(held)
    assert from_github(*FILE) == github.cached
    assert (github.cached.read_bytes(), len(github.asked)) == (CONTENT, requests)


def test_a_failed_download_is_retried_quietly(github, capfd):
    github.statuses = [503, 200]
    assert from_github(*FILE).read_bytes() == CONTENT
    assert github.asked == ["/acme/data/abc/sets/a%20b.csv"] * 2
    assert capfd.readouterr() == ("", "")


def test_a_limit_is_waited_out_unless_it_is_long(github, caplog):
    caplog.set_level("INFO", "sentiforge")
    github.statuses, github.wait = [429, 429, 200], "3600"
    with pytest.raises(DataError, match=r"a wait of 3,600 s\). Run the command again: it resumes"):
        from_github(*FILE)
    assert len(github.asked) == 1
    github.wait = "1"
    assert from_github(*FILE).read_bytes() == CONTENT
    assert "a wait of 1 s" in caplog.text


def test_a_download_that_keeps_failing_leaves_nothing(github):
    github.statuses = [404] * 4
    with pytest.raises(DataError, match=r"could not download .* acme/data \(404 .*Not Found\)"):
        from_github(*FILE)
    assert not list(github.cached.parent.iterdir())
