"""The sections of a report's page, without those that would give away its gold."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from sentiforge.eval.submissions import Sources
from sentiforge.reports.entry_confusion import entry_sections
from sentiforge.reports.layout import Layout
from sentiforge.reports.parts import Section
from sentiforge.reports.results import Results


def sections_of(
    results: Results, layout: Layout, sources: Sources, files: Sequence[Path], *, examples: bool
) -> list[Section]:
    """`sources` are as the user gave them, and `files` as they were found."""
    # Replies can be chosen so that their confusion matrix spells out a secret gold.
    may_count = examples or not isinstance(results.release.manifest.get("seed"), str)
    sections = layout.sections(results)
    if may_count:
        sections = [*sections, *entry_sections(results, [*files, *_named_files(sources)])]
    return [
        each
        for each in sections
        if (examples or not each.shows_gold) and (may_count or not each.counts_gold)
    ]


def _named_files(sources: Sources) -> list[Path]:
    """Those that a mapping gives names to."""
    named = sources.values() if isinstance(sources, Mapping) else ()
    return [Path(each) for each in named if isinstance(each, str | PathLike)]
