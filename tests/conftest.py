import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hub_stand_in import TOKEN, Hub
from hypothesis import settings

import sentiforge

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(os.environ.get("SENTIFORGE_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "sources" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def shared_folder(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"needs the shared {name}: set SENTIFORGE_SHARED to the folder that holds it")
    return SHARED / name


@pytest.fixture(scope="session")
def sources():
    return shared_folder("sources")


@pytest.fixture(scope="session")
def reference():
    return shared_folder("reference")


@pytest.fixture(scope="session")
def cli():
    """Run `sentiforge ARGS` in a fresh process and check its exit code."""

    def run(*args, code=0, env=None, cwd=None):
        result = subprocess.run(
            [sys.executable, "-m", "sentiforge", *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "SENTIFORGE_SOURCES": "", "COLUMNS": "200", **(env or {})},
            cwd=cwd,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == code, result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def small_release(tmp_path_factory):
    """A quick demo aggregation release. Tests that change it take a copy."""
    return sentiforge.build(
        "aggregation", tmp_path_factory.mktemp("small"), demo=True, sizes=[10, 50]
    )


@pytest.fixture(scope="session")
def real_release(sources, tmp_path_factory):
    return sentiforge.build("aggregation", tmp_path_factory.mktemp("real"), sources=sources)


# The clients read HF_ENDPOINT at import, so they live in one other process, which evaluates a
# line at a time. It refuses any host but the loopback, and counts such attempts.
CLIENT = """
import dataclasses, json, sys, traceback
outside = []
def guard(event, args):
    if event == "socket.getaddrinfo" and args[0] != "127.0.0.1":
        outside.append(args[0])
        raise OSError("not the loopback")
sys.addaudithook(guard)
import sentiforge
from datasets import load_dataset
from sentiforge import SentiforgeError, open_release, publish
from sentiforge.corpora.downloads import from_hub
for line in sys.stdin:
    try:
        value = eval(line)
    except SentiforgeError as error:
        value = f"{type(error).__name__}: {error}"
    except Exception:
        value = f"bug: {traceback.format_exc()}"
    value = dataclasses.asdict(value) if dataclasses.is_dataclass(value) else value
    print(json.dumps([value, outside], default=str), flush=True)
"""


@pytest.fixture(scope="module")
def hub():
    server = Hub()
    yield server
    server.close()


@pytest.fixture(scope="module")
def client(hub, tmp_path_factory):
    home = tmp_path_factory.mktemp("client")
    with subprocess.Popen(
        [sys.executable, "-c", CLIENT],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=home,
        env={**os.environ, **hub.env(home)},
    ) as process:

        def evaluate(expression):
            print(expression, file=process.stdin, flush=True)
            value, outside = json.loads(process.stdout.readline())
            assert outside == []
            assert not str(value).startswith("bug: "), value
            assert TOKEN not in str(value)
            return value

        yield evaluate
