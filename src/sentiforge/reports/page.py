"""Score the submissions, fill the page and write it."""

import base64
import hashlib
import logging
from collections.abc import Iterable
from importlib.resources import files as package_files
from pathlib import Path

from sentiforge import __version__
from sentiforge.artifacts.reading import open_release
from sentiforge.errors import DataError, UsageError
from sentiforge.eval.files import refuse_to_overwrite
from sentiforge.release import Release, Where
from sentiforge.reports.failures import sample_failures
from sentiforge.reports.layouts import layout_for
from sentiforge.reports.leaderboard import leaderboard
from sentiforge.reports.results import collect_results
from sentiforge.reports.submissions import find_files, read_submissions
from sentiforge.templates import render

log = logging.getLogger(__name__)


def report(
    release: str | Path | Release,
    files: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    examples: bool = True,
    where: Where | None = None,
    limit: int | None = None,
    strict: bool = False,
    neutral_band: float | None = None,
) -> Path:
    """Write a leaderboard of prediction files, or folders of them, to `out`.

    A file that cannot be read is listed with its reason. Without `examples`, the page holds no
    text, reply or gold answer.
    """
    release, out = open_release(release, entries=False), Path(out)
    paths = find_files(files)
    # A forgotten file name, as in `--out *.jsonl`, must not cost a run that is not an input.
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError("a report is an HTML file", path=out, remedy="End its name with .html")
    refuse_to_overwrite(out, (release.path, *paths), "the report")
    examples = examples and not release.withheld
    if examples and isinstance(release.manifest.get("seed"), str):
        log.warning("This release is private, and the page shows its gold. Add --no-examples.")
    systems, broken = read_submissions(paths, release, quote=examples)
    layout = layout_for(release)
    results = collect_results(
        release, systems, layout, where=where, limit=limit, strict=strict, neutral_band=neutral_band
    )
    style, script = _asset("page.css"), _asset("page.js")
    page = render(
        "report/page.html.j2",
        release=release,
        results=results,
        board=leaderboard(results, layout),
        sections=layout.sections(results),
        broken=broken,
        failures=sample_failures(results, layout.topic) if examples else None,
        topic=layout.topic.replace("_", " "),
        version=__version__,
        style=style,
        script=script,
        policy="default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src {_allow(style)}; script-src {_allow(script)}",
    )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(page.encode(errors="replace"))
    except OSError as error:
        raise DataError(
            f"cannot write the report: {error.strerror}", path=out, remedy="Name another file"
        ) from error
    return out


def _asset(name: str) -> str:
    return package_files("sentiforge.templates").joinpath("report", name).read_text("utf-8")


def _allow(source: str) -> str:
    """The Content-Security-Policy source that admits exactly this inline text."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
