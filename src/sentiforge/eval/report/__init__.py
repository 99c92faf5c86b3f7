"""One self-contained page that ranks systems and shows where they fail."""

from sentiforge.eval.report.page import report

__all__ = ["report"]
