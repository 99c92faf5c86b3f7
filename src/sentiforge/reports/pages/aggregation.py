"""Each headline against the size of the sample, and by family, question type and data set."""

from sentiforge.reports import charts
from sentiforge.reports.layout import Layout, heat_map
from sentiforge.reports.parts import Chart, Section, metric_title
from sentiforge.reports.results import Results

DRAWN = ("prior", "skim", "reader/90")


def _sections(results: Results) -> list[Section]:
    headlines = {metric.name: metric for metric in results.headlines}
    references = [name for name in results.baselines if name.split()[0] in DRAWN]
    drawn = [*list(results.submissions)[: charts.MAX_SYSTEMS], *references]
    pens = charts.pens(drawn, results.baselines)
    families = sorted({item["family"] for item in results.items})
    panels = [("All data sets", "size", "")]
    if len(families) > 1:
        panels += [(family.replace("_", " "), "family,size", f"{family},") for family in families]
    sizes = sorted({item["size"] for item in results.items})
    figures: list[Chart] = []
    for title, by, prefix in panels:
        for name, metric in headlines.items():
            lines = {
                system: [results.row(system, name, by, f"{prefix}{size}") for size in sizes]
                for system in drawn
            }
            if any(any(line) for line in lines.values()):
                figures.append(charts.against_size(title, metric, sizes, lines, pens))
    by_size = [heat_map(results, "size", [x.name], metric_title(x)) for x in results.headlines]
    legend = [(system, charts.swatch(pen)) for system, pen in pens.items()]
    return [
        Section("size", [grid for grid in by_size if grid.columns], figures, legend),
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
