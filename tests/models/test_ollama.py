"""A real Ollama, which cuts a prompt that does not fit and tells only its log."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import tenacity
from runs import release_of, run_rows

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ollama"), reason="needs Ollama, which .ci/run installs"),
]

# No round number, so that the count of a cut prompt does not give it away.
WINDOW = 300


@pytest.fixture
def ollama(tmp_path):
    """The address of a server whose one model is named `smol`."""
    converter = Path(__file__).parents[2] / ".ci/convert_to_gguf.py"
    subprocess.run([sys.executable, converter, tmp_path / "smol.gguf"], check=True)
    (tmp_path / "Modelfile").write_text("FROM ./smol.gguf\nPARAMETER num_thread 1\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"HOST": host, "NO_CLOUD": "1", "CONTEXT_LENGTH": str(WINDOW)}
    environment = {f"OLLAMA_{name}": value for name, value in settings.items()}
    environment |= {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}

    @tenacity.retry(stop=tenacity.stop_after_delay(30), wait=tenacity.wait_fixed(0.5), reraise=True)
    def create_once_it_listens():
        subprocess.run(["ollama", "create", "smol"], cwd=tmp_path, env=environment, check=True)

    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(["ollama", "serve"], env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            create_once_it_listens()
            yield f"http://{host}/v1"
        finally:
            server.terminate()


def test_ollama_answers_what_fits_and_is_caught_cutting_the_rest(ollama, tmp_path):
    asked = [{"query": "What is the capital of France?"}]
    asked += [{"query": "word " * count} for count in (WINDOW - 60, WINDOW + 10, WINDOW * 3)]
    options = {"base_url": ollama, "concurrency": 1, "max_tokens": 12}
    rows = run_rows(release_of(asked), "openai:smol", **options)
    assert "truncating input prompt" in (tmp_path / "log").read_text()
    assert [row["outcome"] for row in rows] == ["answered", "answered", "too_long", "too_long"]
    assert "Paris" in rows[0]["prediction"]
    assert all(row["usage"]["completion_tokens"] <= 12 for row in rows)
    assert "OLLAMA_CONTEXT_LENGTH" in rows[2]["error"]
