"""Score the submissions, fill the page and write it."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentiforge.artifacts.reading import open_release
from sentiforge.core.errors import SentiforgeError
from sentiforge.core.release import Release
from sentiforge.core.text import printable
from sentiforge.eval.baselines import baseline_replies
from sentiforge.eval.judging import Judged
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.requirements import Required, decide, read_needs
from sentiforge.eval.systems import Sources, read_submissions, refuse_to_overwrite, unused_name
from sentiforge.reports.failures import sample_failures
from sentiforge.reports.figures import write_figures
from sentiforge.reports.html import render_html, require_html, write_html
from sentiforge.reports.layout import Layout
from sentiforge.reports.leaderboard import leaderboard, spend_table
from sentiforge.reports.leanings import Leanings
from sentiforge.reports.opening import opening
from sentiforge.reports.pages import LAYOUTS, LEANINGS
from sentiforge.reports.results import Results
from sentiforge.reports.sections import sections_of
from sentiforge.templates import load_yaml

log = logging.getLogger(__name__)

MAX_REASON = 400


def report(
    release: str | Path | Release,
    files: Sources,
    out: str | Path,
    *,
    examples: bool | None = None,
    figures: str | Path | None = None,
    require: Required = None,
    **options: Any,
) -> Path:
    """Write a leaderboard of prediction files, folders of them or DataFrames to `out`.

    A file that cannot be read is listed with its reason. Without `examples`, the page holds no
    text, reply or gold answer. By default it has examples unless the release's seed is secret.
    `figures` is a folder for each chart as a PDF, with its numbers as CSV. `require` is as in
    `compare`.
    """
    release, out = open_release(release, entries=False), Path(out)
    require_html(out, "report")
    judged = Judged(release, ScoringOptions.read(options))
    needs = read_needs(judged, require)
    systems, paths, broken = read_submissions(
        files, release, judged.options.encoding, for_page=True
    )
    judged.add(*systems.values())
    refuse_to_overwrite(out, (release.path, *paths), "the report")
    secret = isinstance(release.manifest.get("seed"), str)
    if secret and examples is None:
        log.info("This release is private, so the page leaves out its gold. --examples shows it.")
    elif secret and examples:
        log.warning("This release is private, and the page shows its gold. Add --no-examples.")
    examples = (not secret if examples is None else examples) and not release.withheld
    layout = Layout() if release.withheld else LAYOUTS[release.benchmark]
    add_baselines(judged, layout)
    results = Results(judged, layout.breakdowns)
    sections = sections_of(results, layout, examples=examples)
    if figures is not None:
        write_figures(figures, results, layout, sections, (release.path, *paths))
    leanings = LEANINGS.get(release.benchmark, Leanings(labels=True))
    if secret and not examples:
        leanings = replace(leanings, labels=False)
    page = render_page(
        "report/page.html.j2",
        results,
        layout,
        opening=opening(results, leanings, decide(judged, list(systems), needs)),
        sections=sections,
        broken=[(printable(str(why.path)), _reason(why, path, examples)) for path, why in broken],
        failures=sample_failures(results, layout) if examples else None,
    )
    return write_html(out, page, "report")


def add_baselines(judged: Judged, layout: Layout) -> None:
    names = filter(judged.release.declaration.baselines.get, layout.baselines)
    for guesser, replies in baseline_replies(judged.release, names).items():
        name = unused_name(f"{guesser} baseline", judged.systems)
        judged.add_baseline(Predictions(name, replies))


def render_page(template: str, results: Results, layout: Layout, **parts: object) -> str:
    return render_html(
        template,
        ("page.css", "opening.css"),
        "page.js",
        release=results.release,
        results=results,
        board=leaderboard(results, layout),
        spend=spend_table(results),
        wording=load_yaml(f"{results.release.benchmark}/page.yaml"),
        topic=layout.topic.replace("_", " "),
        **parts,
    )


def _reason(error: SentiforgeError, path: Path, quote: bool) -> str:
    """A reader's error may quote any cell, so a page without examples gives only its kind."""
    reason = error.kind or "cannot be read as a table of id and prediction"
    if quote:
        reason = error.problem.rstrip(".") + (f". {error.remedy}" if error.remedy else "")
        for spelling in (path.resolve(), path.absolute(), path):
            reason = reason.replace(str(spelling), path.name)
    line = f"line {error.line}: " if error.line else ""
    return line + printable(reason[:MAX_REASON]).rstrip(".") + "."
