"""The questions, samples and gold that Shi et al. 2026 released."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from sentiforge.catalog.aggregation import Aggregation
from sentiforge.declaration import Import
from sentiforge.release import Progress, Release
from sentiforge.whole_files import write_whole

if TYPE_CHECKING:
    from sentiforge.builders.items import Draft
    from sentiforge.models.baselines.trivial import Guesser, Reader
    from sentiforge.tables import Table

CORRECTIONS = "text-analytics-corrections.csv"
_COLUMNS = (
    "id",
    "dataset",
    "row",
    "size",
    "sample",
    "question",
    "released_answer",
    "answer",
    "sql",
)
_FINDINGS = ("confirmed", "corrected", "fits_no_reading", "undefined", "labels_missing")


class TextAnalytics(Import, Aggregation):
    published_as = "text-analytics"
    filter_columns = ("dataset", "gold_status")
    on_card = ("prior", "blind", "majority", "paper")

    def baselines(self) -> Mapping[str, "Guesser | Reader"]:
        """No readers, since some entries have no labels and some questions no sql."""
        from sentiforge.models.baselines.aggregation import GUESSERS

        return GUESSERS

    def fetch(self, sources: str | Path | None, recompute: bool, progress: Progress) -> "Draft":
        from sentiforge.builders.text_analytics.builder import import_published

        return import_published(sources, recompute, progress)

    def write_corrections(self, release: Release, out: Path) -> None:
        with write_whole(out / CORRECTIONS, "utf-8-sig") as file:
            writer = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(item for item in release.items if item["gold_status"] == "corrected")

    def findings(self, release: Release, out: Path) -> list[str]:
        cells = {name: about["cells"] for name, about in release.manifest["datasets"].items()}
        cells["all"] = {key: sum(each.get(key, 0) for each in cells.values()) for key in _FINDINGS}
        lines = [f"{'data set':14}  {'  '.join(_FINDINGS).replace('_', ' ')}"]
        for name, counts in cells.items():
            row = (f"{counts.get(key, 0):{len(key)},}" for key in _FINDINGS)
            lines.append(f"{name:14}  {'  '.join(row)}")
        return [
            *lines,
            "The last three columns stay unchecked, with their released gold.",
            f"Every corrected cell is in {out / CORRECTIONS}",
        ]

    def read_results(self, table: "Table", release: Release) -> dict[str, dict[str, str]] | None:
        from sentiforge.builders.text_analytics.results import is_wide, read_wide

        return read_wide(table, release) if is_wide(table) else None
