"""Build, publish and score sentiment benchmarks whose gold answers anyone can recompute."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentiforge.errors import DataError, SentiforgeError, UsageError
from sentiforge.release import Release

if TYPE_CHECKING:
    from sentiforge.amending import amend
    from sentiforge.artifacts.publishing import Publication, publish
    from sentiforge.artifacts.reading import open_release
    from sentiforge.artifacts.validation import validate
    from sentiforge.building import build
    from sentiforge.diffing import Differences, diff
    from sentiforge.eval.comparing import Comparison, compare
    from sentiforge.eval.predictions import Predictions
    from sentiforge.eval.scoring import Scores, score
    from sentiforge.eval.spend import Spend
    from sentiforge.exporting import export
    from sentiforge.importing import import_benchmark
    from sentiforge.models.running import RunEstimate, RunSummary, estimate_run, run
    from sentiforge.reports.page import report
    from sentiforge.reports.pivoting import Pivot, pivot
    from sentiforge.reports.site.ranking import leaderboard
    from sentiforge.reports.summarising import Summary, summary
    from sentiforge.submitting import Submission, submit

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "DataError",
    "Differences",
    "Pivot",
    "Predictions",
    "Publication",
    "Release",
    "RunEstimate",
    "RunSummary",
    "Scores",
    "SentiforgeError",
    "Spend",
    "Submission",
    "Summary",
    "UsageError",
    "amend",
    "build",
    "compare",
    "diff",
    "estimate_run",
    "export",
    "import_benchmark",
    "leaderboard",
    "open_release",
    "pivot",
    "publish",
    "report",
    "run",
    "score",
    "submit",
    "summary",
    "validate",
]

# Imported on first use, so that `--help` loads no heavy library.
_HOMES = {
    "amending": ("amend",),
    "artifacts.publishing": ("Publication", "publish"),
    "artifacts.reading": ("open_release",),
    "artifacts.validation": ("validate",),
    "building": ("build",),
    "diffing": ("Differences", "diff"),
    "eval.comparing": ("Comparison", "compare"),
    "eval.predictions": ("Predictions",),
    "eval.scoring": ("Scores", "score"),
    "eval.spend": ("Spend",),
    "exporting": ("export",),
    "importing": ("import_benchmark",),
    "models.running": ("RunEstimate", "RunSummary", "estimate_run", "run"),
    "reports.page": ("report",),
    "reports.pivoting": ("Pivot", "pivot"),
    "reports.summarising": ("Summary", "summary"),
    "submitting": ("Submission", "submit"),
    "reports.site.ranking": ("leaderboard",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
