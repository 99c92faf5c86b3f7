"""Each system's shares over time against the truth, and its accuracy by size."""

from collections.abc import Iterator

from sentiforge.core.periods import day_of
from sentiforge.core.release import grouped
from sentiforge.eval.systems import unused_name
from sentiforge.records import Item
from sentiforge.reports import charts
from sentiforge.reports.confusion import confusion_sections
from sentiforge.reports.layout import (
    Layout,
    drawn_pens,
    group_plots,
    heat_map,
    selection,
    size_section,
)
from sentiforge.reports.parts import Section
from sentiforge.reports.plots import TRUTH, Plot, Point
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
    changes = [item for item in results.items if item["question_type"] == "change"]
    filled = [each for each in sections if each.charts or any(x.columns for x in each.grids)]
    return [*filled, *confusion_sections(results, {"": changes})]


def _segment(group: str) -> str:
    return "whole feed" if group == "None" else group


def _over_time(results: Results) -> Section:
    pens, truth = drawn_pens(results, ()), unused_name("the truth", results.ranking)
    drawn = {truth: TRUTH, **pens}

    def reply(system: str, item: Item) -> Point | None:
        parsed = results.scores.verdicts[system][item["id"]].parsed
        return Point(float(parsed)) if isinstance(parsed, str) else None

    def merit(series: list[Item]) -> tuple[int, int, int]:
        answering = sum(all(reply(x, item) is not None for item in series) for x in pens)
        return answering * (len(series) > 2), series[0]["size"], len(series)

    def plot(dataset: str, series: list[Item]) -> Plot:
        lines = {system: [reply(system, x) for x in series] for system in results.submissions}
        return Plot(
            "periods",
            name=f"share over time {dataset} {series[0]['label']}",
            title=f"{dataset}: {series[0]['label']}, {series[0]['size']:,} posts",
            measure="Share of posts, %",
            by="period",
            places=[str(item["period"]) for item in series],
            series={truth: [Point(float(item["answer"])) for item in series], **lines},
            pens=drawn,
            selection=selection(results),
        )

    shares = [x for x in results.items if x["question_type"] == "share" and not x["segment"]]
    figures = []
    for dataset, items in grouped(shares, "dataset").items():
        by_label = sorted(grouped(items, "label").values(), key=len, reverse=True)
        for asked in by_label[:LABELS_DRAWN]:
            series = max(grouped(asked, "sample_id").values(), key=merit)
            series.sort(key=lambda item: day_of(str(item["period"])))
            if len(series) > 1:
                figures.append(charts.chart(plot(dataset, series)))
    legend = [(name, charts.swatch(pen)) for name, pen in drawn.items()]
    return Section("over_time", [], figures, legend, shows_gold=True)


def _figures(results: Results) -> Iterator[Plot]:
    yield from group_plots(results, REFERENCES, "dataset", ["accuracy"], "data set")
    yield from group_plots(results, REFERENCES, "question_type", ["accuracy"], "question type")
    yield from group_plots(results, (), "label", ["bias_points"], "label")


LAYOUT = Layout(
    further=("error_points",),
    baselines=REFERENCES,
    breakdowns=("size", "dataset", "dataset,size", "question_type", "label", "segment"),
    sections=_sections,
    figures=_figures,
    topic="question_type",
    failure=lambda item: (item["question"], None, item["answer"]),
)
