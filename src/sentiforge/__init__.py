"""Build, publish and score sentiment benchmarks whose gold answers anyone can recompute."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentiforge.errors import DataError, SentiforgeError, UsageError
from sentiforge.release import Release

if TYPE_CHECKING:
    from sentiforge.artifacts.publishing import publish
    from sentiforge.artifacts.reading import open_release
    from sentiforge.artifacts.validation import validate
    from sentiforge.building import build
    from sentiforge.eval.comparing import compare
    from sentiforge.eval.scoring import score
    from sentiforge.exporting import export
    from sentiforge.importing import import_benchmark
    from sentiforge.models.running import estimate_run, run
    from sentiforge.reports.page import report

__version__ = "0.1.0"
__all__ = [
    "DataError",
    "Release",
    "SentiforgeError",
    "UsageError",
    "build",
    "compare",
    "estimate_run",
    "export",
    "import_benchmark",
    "open_release",
    "publish",
    "report",
    "run",
    "score",
    "validate",
]

# Imported on first use, so that `--help` loads no heavy library.
_HOMES = {
    "build": "building",
    "export": "exporting",
    "publish": "artifacts.publishing",
    "open_release": "artifacts.reading",
    "estimate_run": "models.running",
    "run": "models.running",
    "import_benchmark": "importing",
    "compare": "eval.comparing",
    "report": "reports.page",
    "score": "eval.scoring",
    "validate": "artifacts.validation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
