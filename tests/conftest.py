import os
import subprocess
import sys
from pathlib import Path

import pytest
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
