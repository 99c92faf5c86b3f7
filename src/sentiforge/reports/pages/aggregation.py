"""Each headline against the size of the sample, and by family, question type and data set."""

from collections.abc import Iterator

from sentiforge.reports.confusion import confusion_sections
from sentiforge.reports.layout import Layout, group_plots, heat_map, pooled_title, size_section
from sentiforge.reports.parts import Section
from sentiforge.reports.plots import Plot
from sentiforge.reports.results import Results

DRAWN = ("prior", "skim", "reader/90")


def _sections(results: Results) -> list[Section]:
    families = sorted({item["family"] for item in results.items})
    panels = [(pooled_title(results, "dataset", "data sets"), "size", "")]
    if len(families) > 1:
        panels += [(family.replace("_", " "), "family,size", f"{family},") for family in families]
    headlines = [metric.name for metric in results.headlines]
    yes_no = [item for item in results.items if item["answer_type"] == "yes_no"]
    return [
        size_section(results, DRAWN, panels),
        *(
            Section(by, [heat_map(results, by, headlines)])
            for by in ("family", "question_type", "dataset")
        ),
        *confusion_sections(results, {"": yes_no}),
    ]


def _figures(results: Results) -> Iterator[Plot]:
    headlines = [metric.name for metric in results.headlines]
    yield from group_plots(results, DRAWN, "dataset", headlines, "data set")
    yield from group_plots(results, DRAWN, "question_type", headlines, "question type")


LAYOUT = Layout(
    baselines=("constant", "random", "blind", "paper", *DRAWN),
    breakdowns=("size", "family", "family,size", "question_type", "dataset"),
    sections=_sections,
    figures=_figures,
    topic="question_type",
    failure=lambda item: (item["question"], None, item["answer"]),
)
