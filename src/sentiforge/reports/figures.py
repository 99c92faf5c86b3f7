"""`report --figures`: each chart as a PDF for a paper, with its numbers as CSV."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.writing import write_whole
from sentiforge.eval.systems import refuse_to_overwrite
from sentiforge.reports.layout import Layout, rankings
from sentiforge.reports.markup import csv_table
from sentiforge.reports.parts import Section
from sentiforge.reports.pdfs import CREATOR, Pdf, parts_of, pdf_of, spaced
from sentiforge.reports.plots import Plot
from sentiforge.reports.results import Results

log = logging.getLogger(__name__)

MAX_STEM = 80
MAX_OWN_BYTES = 50_000_000


def write_figures(
    folder: str | Path,
    results: Results,
    layout: Layout,
    sections: Sequence[Section],
    inputs: Collection[Path | None],
) -> None:
    """Nothing is written if a name is taken by anything but an earlier figure."""
    folder = Path(folder)
    if results.release.withheld:
        raise UsageError(
            "this release's answers are withheld, so there is no score to draw",
            remedy="Leave out --figures, or report on the private release",
        )
    try:
        if folder.exists() and not folder.is_dir():
            raise UsageError("--figures takes a folder", path=folder, remedy="Name another")
        refuse_to_overwrite(folder / f"{results.release.benchmark}.pdf", inputs, "a figure")
        on_page = [x.plot for section in sections for x in section.charts if x.plot]
        plots = [*rankings(results), *on_page, *layout.figures(results)]
        files = dict(_files([x for x in plots if x.drawn], results))
        for name, content in files.items():
            refuse_to_overwrite(folder / name, inputs, "a figure")
            _refuse_to_replace(folder / name, content)
        for name, content in files.items():
            # Latin-1 maps each byte to itself.
            with write_whole(folder / name, "latin-1") as file:
                file.write(content.decode("latin-1"))
        _tell(folder, files, plots, results.release.benchmark)
    except OSError as error:
        problem = f"cannot write the figures: {error.strerror}"
        raise DataError(problem, path=folder, remedy="Name another folder") from error


def _files(plots: Sequence[Plot], results: Results) -> Iterator[tuple[str, bytes]]:
    taken: set[str] = set()
    renamed: list[str] = []
    for plot in (part for whole in plots for part in parts_of(whole) if part.drawn):
        stem = first = _stem(f"{results.release.benchmark} {plot.name}")
        number = 1
        while stem in taken:
            number += 1
            stem = f"{first}-{number}"
        taken.add(stem)
        pdf = pdf_of(plot)
        renamed += [label for name, label in pdf.systems.items() if label != name]
        renamed += [label for name, label in pdf.places.items() if label != spaced(name)]
        yield f"{stem}.pdf", pdf.content
        table = csv_table(list(_rows(plot, pdf, results.scores.signature)))
        yield f"{stem}.csv", f"{table}\n".encode(errors="replace")
    if renamed:
        log.warning(
            "Names that are too long, or have letters that the font lacks, are shortened in the "
            "figures, such as %r. Each CSV has both forms. Rename a file to rename its system.",
            renamed[0],
        )


def _stem(name: str) -> str:
    """Safe on any file system, and in LaTeX's \\includegraphics."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))[:MAX_STEM].rstrip("-")


def _rows(plot: Plot, pdf: Pdf, signature: str) -> Iterator[dict[str, object]]:
    for system, points in plot.series.items():
        for place, point in zip(plot.places, points, strict=True):
            if point:
                yield {
                    "system": system,
                    "by": plot.by,
                    "group": place.replace(",", "") if plot.kind == "sizes" else place,
                    "metric": plot.metric.name if plot.metric else "share",
                    **point._asdict(),
                    "panel": plot.title,
                    "system_drawn_as": pdf.systems.get(system, ""),
                    "group_drawn_as": "" if plot.kind == "ranking" else pdf.places[place],
                    "signature": signature,
                }


def _is_figure(path: Path, like: bytes) -> bool:
    """A PDF names its maker, and a CSV is known by its header."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_OWN_BYTES:
        return False
    if path.suffix == ".pdf":
        return f"/Creator ({CREATOR})".encode() in path.read_bytes()
    return path.read_bytes().startswith(like[: like.index(b"\n") + 1])


def _refuse_to_replace(path: Path, content: bytes) -> None:
    if (path.exists() or path.is_symlink()) and not _is_figure(path, content):
        raise UsageError(
            "a figure would replace this file, which --figures did not write",
            path=path,
            remedy="Move it, or name another folder",
        )


def _tell(folder: Path, files: Mapping[str, bytes], plots: Sequence[Plot], benchmark: str) -> None:
    count = sum(name.endswith(".pdf") for name in files)
    if not count:
        log.warning("There is no score to draw, so no figure was written.")
        return
    log.info("Wrote %s figure%s to %s, as PDF and CSV.", count, "s" * (count > 1), folder)
    if left_out := dict.fromkeys(name for plot in plots for name in plot.left_out):
        log.warning("Some figures have no room for %s. The CSVs have all.", ", ".join(left_out))
    earlier = sorted(folder.glob(f"{benchmark}-*.pdf"))
    if stale := [x.name for x in earlier if x.name not in files and _is_figure(x, b"")]:
        log.warning("%s also holds figures of an earlier report: %s.", folder, ", ".join(stale))
