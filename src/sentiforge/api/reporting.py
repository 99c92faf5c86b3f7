"""`report` and `leaderboard`: score the submissions, and write a page or a site."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sentiforge.artifacts.inbox import open_inbox
from sentiforge.artifacts.reading import open_release
from sentiforge.artifacts.space import check_space, publish_site
from sentiforge.core.errors import SentiforgeError, UsageError
from sentiforge.core.release import Release
from sentiforge.core.text import printable
from sentiforge.core.writing import staged
from sentiforge.eval.baselines import baseline_replies
from sentiforge.eval.judging import Judged
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.requirements import Required, decide, read_needs
from sentiforge.eval.submissions import Refused, read_inbox
from sentiforge.eval.systems import Sources, read_submissions, refuse_to_overwrite, unused_name
from sentiforge.records import ScoreRow
from sentiforge.reports.failures import sample_failures
from sentiforge.reports.figures import write_figures
from sentiforge.reports.html import require_html, write_html
from sentiforge.reports.layout import Layout, layout_of
from sentiforge.reports.opening import opening
from sentiforge.reports.page import render_page
from sentiforge.reports.results import Results
from sentiforge.reports.sections import paper_charts, sections_of
from sentiforge.reports.site import check_replaceable, site_files

log = logging.getLogger(__name__)

MAX_REASON = 400


@dataclass(frozen=True)
class Site:
    path: Path
    ranking: list[str]
    """The submissions that were scored, best first."""
    rows: list[ScoreRow] = field(repr=False)
    refused: dict[str, str]
    """The reason for each submission that was not scored."""
    url: str | None = None
    """The Space's address, if the site was published."""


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
    layout = layout_of(release)
    _add_baselines(judged, layout)
    results = Results(judged, layout.breakdowns)
    # Replies can be chosen so that their confusion matrix spells out a secret gold.
    sections = sections_of(results, layout, shows_gold=examples, counts_gold=examples or not secret)
    if figures is not None:
        charts = paper_charts(results, sections.values())
        write_figures(figures, results, charts, (release.path, *paths))
    page = render_page(
        "report/page.html.j2",
        results,
        layout,
        opening=opening(results, decide(judged, list(systems), needs)),
        sections=sections,
        broken=[(printable(str(why.path)), _reason(why, path, examples)) for path, why in broken],
        failures=sample_failures(results, layout.failures) if examples else None,
    )
    return write_html(out, page, "report")


def leaderboard(
    release: str | Path | Release,
    submissions: str | Path,
    out: str | Path,
    *,
    publish: str | None = None,
) -> Site:
    """Rank what a folder or Hub data set holds under `submissions/`, as a static site in `out`.

    A submission that cannot be scored is listed with its reason. `publish` names a Space.
    """
    release, out = open_release(release, entries=False), Path(out)
    if release.withheld:
        raise UsageError(
            "this release's answers are withheld, so it cannot rank systems",
            path=release.path,
            remedy="Name the private release that it was published from",
        )
    if publish is not None:
        check_space(publish)
    inbox = open_inbox(submissions)
    refuse_to_overwrite(out, (release.path, inbox.folder), "the leaderboard")
    check_replaceable(out)

    judged = Judged(release)
    systems, refused = {}, {}
    for each in read_inbox(inbox, release):
        if isinstance(each, Refused):
            log.warning("Not scored: %s: %s", printable(each.name), each.reason)
            refused[each.name] = each.reason
            continue
        name = each.predictions.system
        # Warnings are for the submitter, and would quote replies in a job's log.
        judged.add(each.predictions, warn=False)
        # Only the verdicts are needed now, and everyone's replies may not fit in memory.
        judged.systems[name] = replace(each.predictions, replies={})
        systems[name] = each.system
    layout = layout_of(release)
    _add_baselines(judged, layout)
    results = Results(judged, by=())
    rows = [row for row in results.scores.rows if row["system"] in systems]

    dataset = inbox.repository or release.benchmark
    with staged(out, lambda: check_replaceable(out)) as folder:
        for name, text in site_files(results, layout, systems, refused, dataset):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text.encode())
    url = None if publish is None else publish_site(out, publish, private=inbox.private)
    return Site(out, list(results.submissions), rows, refused, url)


def _add_baselines(judged: Judged, layout: Layout) -> None:
    names = filter(judged.release.declaration.baselines.get, layout.leaderboard.baselines)
    for guesser, replies in baseline_replies(judged.release, names).items():
        name = unused_name(f"{guesser} baseline", judged.systems)
        judged.add_baseline(Predictions(name, replies))


def _reason(error: SentiforgeError, path: Path, quote: bool) -> str:
    """A reader's error may quote any cell, so a page without examples gives only its kind."""
    reason = error.kind or "cannot be read as a table of id and prediction"
    if quote:
        reason = error.problem.rstrip(".") + (f". {error.remedy}" if error.remedy else "")
        for spelling in (path.resolve(), path.absolute(), path):
            reason = reason.replace(str(spelling), path.name)
    line = f"line {error.line}: " if error.line else ""
    return line + printable(reason[:MAX_REASON]).rstrip(".") + "."
