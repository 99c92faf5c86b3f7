"""The sections of a report's page, without those that would give away its gold."""

from sentiforge.reports.entry_confusion import entry_sections
from sentiforge.reports.layout import Layout
from sentiforge.reports.parts import Section
from sentiforge.reports.results import Results


def sections_of(results: Results, layout: Layout, *, examples: bool) -> list[Section]:
    # Replies can be chosen so that their confusion matrix spells out a secret gold.
    may_count = examples or not isinstance(results.release.manifest.get("seed"), str)
    sections = layout.sections(results)
    if may_count:
        sections = [*sections, *entry_sections(results)]
    return [
        each
        for each in sections
        if (examples or not each.shows_gold) and (may_count or not each.counts_gold)
    ]
