"""Each system's shares over time against the truth, and its accuracy by size."""

from sentiforge.periods import day_of
from sentiforge.records import Item
from sentiforge.release import grouped
from sentiforge.reports import charts
from sentiforge.reports.layout import Layout, drawn_pens, heat_map, size_section
from sentiforge.reports.parts import Section
from sentiforge.reports.results import Results

REFERENCES = ("prior", "skim", "reader/90", "human")
LABELS_DRAWN = 3


def _sections(results: Results) -> list[Section]:
    datasets = sorted({item["dataset"] for item in results.items})
    panels = [(name, "dataset,size", f"{name},") for name in datasets]
    sections = [
        _over_time(results),
        size_section(results, REFERENCES, panels),
        Section("label", [heat_map(results, "label", ["bias_points"])]),
        *(
            Section(by, [heat_map(results, by, ["accuracy"])])
            for by in ("question_type", "dataset")
        ),
    ]
    if any(about["real_segments"] for about in results.release.manifest["datasets"].values()):
        errors = heat_map(results, "segment", ["error_points"], name=_segment)
        sections.insert(3, Section("segment", [errors]))
    return [each for each in sections if each.charts or any(x.columns for x in each.grids)]


def _segment(group: str) -> str:
    return "whole feed" if group == "None" else group


def _over_time(results: Results) -> Section:
    pens = drawn_pens(results, ())

    def reply(system: str, item: Item) -> float | None:
        parsed = results.scores.verdicts[system][item["id"]].parsed
        return float(parsed) if isinstance(parsed, str) else None

    def merit(series: list[Item]) -> tuple[int, int, int]:
        answering = sum(all(reply(x, item) is not None for item in series) for x in pens)
        return answering * (len(series) > 2), series[0]["size"], len(series)

    shares = [x for x in results.items if x["question_type"] == "share" and not x["segment"]]
    figures = []
    for dataset, items in grouped(shares, "dataset").items():
        by_label = sorted(grouped(items, "label").values(), key=len, reverse=True)
        for asked in by_label[:LABELS_DRAWN]:
            series = max(grouped(asked, "sample_id").values(), key=merit)
            series.sort(key=lambda item: day_of(str(item["period"])))
            if len(series) > 1:
                title = f"{dataset}: {series[0]['label']}, {series[0]['size']:,} posts"
                lines = {system: [reply(system, item) for item in series] for system in pens}
                truth = {str(item["period"]): float(item["answer"]) for item in series}
                figures.append(charts.against_truth(title, truth, lines, pens))
    legend = [(x, charts.swatch(pen)) for x, pen in {"the truth": charts.TRUTH, **pens}.items()]
    return Section("over_time", [], figures, legend)


LAYOUT = Layout(
    further=("error_points",),
    baselines=REFERENCES,
    breakdowns=("size", "dataset", "dataset,size", "question_type", "label", "segment"),
    sections=_sections,
    topic="question_type",
    failure=lambda item: (item["question"], None, item["answer"]),
)
