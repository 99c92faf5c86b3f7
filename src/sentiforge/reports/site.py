"""The files of a leaderboard folder."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import yaml

from sentiforge.core.text import printable
from sentiforge.records import Row
from sentiforge.reports.formats import format_scores
from sentiforge.reports.layout import Layout
from sentiforge.reports.opening import opening
from sentiforge.reports.page import render_page
from sentiforge.reports.results import Results
from sentiforge.reports.rounding import RoundedResults
from sentiforge.templates import render

INDEX = "index.html"
MAX_SETTING = 500


class Profile(NamedTuple):
    """What a submitter says of a system."""

    name: str
    about: str
    url: str
    settings: list[tuple[str, str]]


def site_files(
    results: Results,
    layout: Layout,
    systems: Mapping[str, Row],
    refused: Mapping[str, str],
    dataset: str,
) -> Iterator[tuple[str, str]]:
    """Each file's name and text. The report's sections stay out, since some draw the gold."""
    page = render_page(
        "report/site.html.j2",
        results,
        layout,
        opening=None if isinstance(results, RoundedResults) else opening(results),
        sections={},
        failures=None,
        broken=[(_clipped(name, 80), reason) for name, reason in refused.items()],
        profiles=[_profile(systems[name]) for name in results.submissions],
    )
    rows = [row for row in results.scores.rows if row["system"] in systems]
    yield INDEX, page
    yield "results.json", format_scores(rows, "json") + "\n"
    yield "README.md", render("report/space.md.j2", release=results.release)
    for name in systems:
        yield f"eval_results/{name}.yaml", _eval_results(results, name, dataset)


def _clipped(text: str, most: int) -> str:
    return printable(text[:most]) + "…" * (len(text) > most)


def _profile(system: Row) -> Profile:
    url = system.get("url") or ""
    is_link = url.isprintable() and re.fullmatch(r"https?://\S+", url)
    settings = [
        (_clipped(key, 80), _clipped(x if isinstance(x, str) else _json(x), MAX_SETTING))
        for key, x in (system.get("settings") or {}).items()
        if x is not None
    ]
    about = printable(" ".join((system.get("about") or "").split()))
    return Profile(system["name"], about, url if is_link else "", settings)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _eval_results(results: Results, system: str, dataset: str) -> str:
    from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml

    entries = [
        EvalResultEntry(dataset, metric.name, row["value"], notes=row["signature"])
        for metric in results.headlines
        if (row := results.row(system, metric.name))
    ]
    return yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False)
