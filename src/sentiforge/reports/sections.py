"""The sections of a report's page, without those that would give away its gold."""

from collections.abc import Sequence
from pathlib import Path

from sentiforge.eval.submissions import Sources
from sentiforge.reports.layout import Layout
from sentiforge.reports.parts import Section
from sentiforge.reports.results import Results


def sections_of(
    results: Results, layout: Layout, sources: Sources, files: Sequence[Path], *, examples: bool
) -> list[Section]:
    """`sources` are as the user gave them, and `files` as they were found."""
    sections = layout.sections(results)
    return [each for each in sections if examples or not each.shows_gold]
