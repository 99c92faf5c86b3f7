"""`report --figures`: each chart as a PDF for a paper, with its numbers as CSV."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sentiforge.core.errors import SentiforgeError, UsageError
from sentiforge.core.writing import Output
from sentiforge.eval.selection import stand_in_notes
from sentiforge.reports.charts import Chart, group_labels, pdf_bytes, short_labels
from sentiforge.reports.markup import csv_table
from sentiforge.reports.results import Results

log = logging.getLogger(__name__)

COLUMNS = ("system", "by", "group", "metric", "value", "low", "high", "n", "coverage")
DAGGER = "†"
MAX_STEM = 80


def write_figures(
    folder: str | Path, results: Results, charts: Sequence[Chart], inputs: Collection[Path | None]
) -> None:
    """Nothing is written if a name is taken by anything but an earlier figure."""
    folder = Path(folder)
    if results.release.withheld:
        raise UsageError(
            "this release's answers are withheld, so there is no score to draw",
            remedy="Leave out --figures, or report on the private release",
        )
    if folder.exists() and not folder.is_dir():
        raise UsageError("--figures takes a folder", path=folder, remedy="Name another")
    files = dict(_files(charts, results))
    outputs = {name: Output(folder / name, "figure", list(inputs)) for name in files}
    for output in outputs.values():
        output.check_file()
    for name, output in outputs.items():
        with output.file() as file:
            file.buffer.write(files[name])
    _remove_stale(folder, files, results.release.benchmark)
    if count := sum(name.endswith(".pdf") for name in files):
        log.info("Wrote %s figure%s to %s, as PDF and CSV.", count, "s" * (count > 1), folder)
    else:
        log.warning("There is no score to draw, so no figure was written.")


def _files(charts: Sequence[Chart], results: Results) -> Iterator[tuple[str, bytes]]:
    taken: set[str] = set()
    shortened: dict[str, str] = {}
    left_out: dict[str, None] = {}
    for chart in charts:
        stem = first = _stem(f"{results.release.benchmark} {chart.name}")
        number = 1
        while stem in taken:
            number += 1
            stem = f"{first}-{number}"
        taken.add(stem)
        labels = short_labels(chart.systems)
        shortened |= {name: label for name, label in labels.items() if label != name}
        left_out |= dict.fromkeys(_left_out(chart, results))
        incomplete = _incomplete(chart)
        marked = {x: label + f" {DAGGER}" * (x in incomplete) for x, label in labels.items()}
        yield f"{stem}.pdf", pdf_bytes([chart], list(_notes(chart, results)), marked)
        table = csv_table(list(_rows(chart, labels, results.scores.signature)))
        yield f"{stem}.csv", f"{table}\n".encode(errors="replace")
    if shortened:
        log.warning(
            "Names that are too long, or have letters that the font lacks, are shortened in the "
            "figures, such as %r. Each CSV has both forms. Rename a file to rename its system.",
            next(iter(shortened.values())),
        )
    if left_out:
        log.warning("Some figures have no room for %s. The CSVs have all.", ", ".join(left_out))


def _left_out(chart: Chart, results: Results) -> list[str]:
    scored = {row["system"] for row in chart.rows}
    return [x for x in results.submissions if x in scored and x not in chart.styles]


def _incomplete(chart: Chart) -> set[str]:
    """The drawn systems with a point that rests in part on missing replies."""
    return {x["system"] for x in chart.rows if x.get("coverage", 1) < 1} & chart.styles.keys()


def _notes(chart: Chart, results: Results) -> Iterator[str]:
    yield from stand_in_notes(results.release, results.evaluation.items)
    drawn = [row for row in chart.rows if row["system"] in chart.styles and "low" in row]
    if any(row["low"] is not None for row in drawn):
        yield "Bars: 95% cluster-bootstrap intervals."
    if any(row["low"] is None for row in drawn):
        yield "Hollow: too few clusters for an interval."
    if _incomplete(chart):
        yield f"{DAGGER} Has no reply to some of these items."
    if silent := [x for x in results.submissions if x in chart.styles and x not in chart.systems]:
        yield f"No usable reply: {', '.join(silent)}."
    if more := len(_left_out(chart, results)):
        yield f"Not drawn: {more:,} lower-ranked system{'s' * (more > 1)}."


def _stem(name: str) -> str:
    """Safe on any file system, and in LaTeX's \\includegraphics."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))[:MAX_STEM].rstrip("-")


def _rows(chart: Chart, labels: Mapping[str, str], signature: str) -> Iterator[dict[str, object]]:
    groups = {} if chart.kind == "ranking" else group_labels(chart)
    for row in chart.rows:
        yield {
            **{column: row.get(column) for column in COLUMNS},
            "panel": chart.title,
            "system_drawn_as": labels.get(row["system"], ""),
            "group_drawn_as": groups.get(row["group"], ""),
            "signature": signature,
        }


def _remove_stale(folder: Path, fresh: Collection[str], benchmark: str) -> None:
    """An earlier report's figure would pass for a new one. What a user made or edited stays."""
    for path in sorted(folder.glob(f"{benchmark}-*")) if fresh else ():
        if path.name not in fresh and path.is_file() and path.stat().st_size:
            with suppress(SentiforgeError):
                Output(path, "figure").check_file()
                path.unlink()
                log.info("Removed %s, a figure of an earlier report.", path)
