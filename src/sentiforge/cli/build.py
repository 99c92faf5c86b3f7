"""`build-benchmark`, also `sentiforge build`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sentiforge.cli.console import progress_bar, split_commas
from sentiforge.errors import UsageError

Names = list[str] | None


def _option(panel: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def build(
    benchmarks: Annotated[
        Names,
        typer.Argument(
            metavar="[BENCHMARK]...", help="aggregation, sentieval, negation. Default: all."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write to DIR/BENCHMARK.")] = Path(
        "artifacts"
    ),
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes every random choice.")] = 0,
    sources: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", envvar="SENTIFORGE_SOURCES", help="Read a mirror, and download nothing."
        ),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use the synthetic corpus.")] = False,
    datasets: Annotated[
        Names, typer.Option(metavar="A,B", help="Build only these data sets.")
    ] = None,
    sizes: Annotated[
        Names,
        _option("aggregation", "Entries in a sample. Default: 10,50,100,250,500,750,1000.", "N,M"),
    ] = None,
    samples: Annotated[
        int | None, _option("aggregation", "Samples of each size. Default: 3.", "N")
    ] = None,
    prompt_style: Annotated[
        Names,
        _option("aggregation", "standard (default), no-instruction, one-shot, explain.", "A,B"),
    ] = None,
    shots: Annotated[
        int | None,
        _option("sentieval", "0, 1, 5 or 10 for all items. Default: half 0, half 1.", "K"),
    ] = None,
    instructions: Annotated[
        str | None, _option("sentieval", "mixed (default): one for each row. all: each.", "HOW")
    ] = None,
    per_template: Annotated[
        int | None, _option("negation", "Sentences from each template. Default: 35.", "N")
    ] = None,
) -> None:
    """Build benchmarks, validate them, and write each as a release folder."""
    from sentiforge import building

    options = {
        "seed": seed,
        "sources": sources,
        "demo": demo,
        "datasets": split_commas(datasets),
        "sizes": _whole_numbers(split_commas(sizes)),
        "samples": samples,
        "prompt_style": split_commas(prompt_style),
        "shots": shots,
        "instructions": instructions,
        "per_template": per_template,
    }
    for name, own in building.share_options(benchmarks or [], options).items():
        with progress_bar() as progress:
            release = building.build(name, out, progress=progress, **own)
        kind = "synthetic items" if release.manifest["synthetic"] else "items"
        typer.echo(
            f"{release.path}: {len(release.items):,} {kind}, validated, "
            f"fingerprint {release.fingerprint}"
        )


def _whole_numbers(texts: list[str]) -> list[int]:
    try:
        return [int(text) for text in texts]
    except ValueError:
        raise UsageError(
            f"--sizes takes whole numbers, not {','.join(texts)}", remedy="Write --sizes 10,50,1000"
        ) from None
