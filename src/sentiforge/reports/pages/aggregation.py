"""Each headline against the size of the sample, and by family, question type and data set."""

from sentiforge.reports.layout import Layout, heat_map, size_section
from sentiforge.reports.parts import Section
from sentiforge.reports.results import Results

DRAWN = ("prior", "skim", "reader/90")


def _sections(results: Results) -> list[Section]:
    families = sorted({item["family"] for item in results.items})
    panels = [("All data sets", "size", "")]
    if len(families) > 1:
        panels += [(family.replace("_", " "), "family,size", f"{family},") for family in families]
    headlines = [metric.name for metric in results.headlines]
    return [
        size_section(results, DRAWN, panels),
        *(
            Section(by, [heat_map(results, by, headlines)])
            for by in ("family", "question_type", "dataset")
        ),
    ]


LAYOUT = Layout(
    baselines=("constant", "random", "blind", "paper", *DRAWN),
    breakdowns=("size", "family", "family,size", "question_type", "dataset"),
    sections=_sections,
    topic="question_type",
    failure=lambda item: (item["question"], None, item["answer"]),
)
