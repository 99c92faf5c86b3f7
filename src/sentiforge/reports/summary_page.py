"""A summary as one HTML page, in the report's style."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

from sentiforge.core.text import printable
from sentiforge.eval.systems import refuse_to_overwrite
from sentiforge.reports.blocks import PARTIAL, Block
from sentiforge.reports.html import render_html, require_html, write_html

KIND = "summary's page"


def write_page(
    out: Path, inputs: Iterable[Path | None], block: Block, shown: Mapping[str, object]
) -> Path:
    require_html(out, KIND)
    refuse_to_overwrite(out, inputs, "the summary")
    page = render_html(
        "report/summary.html.j2",
        ("page.css", "summary.css"),
        "",
        block=block,
        spans=[(x, len(list(own))) for x, own in groupby(each.over for each in block.columns)],
        partial=PARTIAL,
        printable=printable,
        **shown,
    )
    return write_html(out, page, KIND)
