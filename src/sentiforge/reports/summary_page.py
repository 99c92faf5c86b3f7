"""A summary as one HTML page, in the report's style and under its policy."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

from sentiforge import __version__
from sentiforge.errors import DataError, UsageError
from sentiforge.escaping import printable
from sentiforge.eval.files import refuse_to_overwrite
from sentiforge.reports.blocks import PARTIAL, Block
from sentiforge.reports.page import _allow, _asset
from sentiforge.templates import render
from sentiforge.whole_files import write_whole


def require_html(out: Path) -> None:
    # A forgotten file name, as in `--out *.jsonl`, must not cost a run.
    if out.suffix.lower() not in (".html", ".htm"):
        remedy = "End its name with .html, or print a table with --format"
        raise UsageError("a summary's page is an HTML file", path=out, remedy=remedy)


def write_page(
    out: Path, inputs: Iterable[Path | None], block: Block, shown: Mapping[str, object]
) -> Path:
    require_html(out)
    refuse_to_overwrite(out, inputs, "the summary")
    style = _asset("page.css") + _asset("summary.css")
    page = render(
        "report/summary.html.j2",
        block=block,
        spans=[(x, len(list(own))) for x, own in groupby(each.over for each in block.columns)],
        partial=PARTIAL,
        printable=printable,
        version=__version__,
        style=style,
        policy="default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src {_allow(style)}",
        **shown,
    )
    try:
        with write_whole(out) as file:
            file.write(page)
    except OSError as error:
        problem = f"cannot write the summary: {error.strerror}"
        raise DataError(problem, path=out, remedy="Name another file") from error
    return out
