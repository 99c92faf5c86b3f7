"""`build` and `import`. Their flags come from the benchmarks, so this module loads them all."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sentiforge.api import building
from sentiforge.builders.text_analytics import ImportOptions, findings
from sentiforge.cli.console import progress_bar
from sentiforge.cli.flags import with_flags

_NAMES = f"Any of {', '.join(building.buildable())}. Default: all."


@with_flags(*(each.options for each in building.buildable().values()))
def build(
    benchmarks: Annotated[
        list[str] | None, typer.Argument(metavar="[BENCHMARK]...", help=_NAMES)
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write to DIR/BENCHMARK.")] = Path(
        "artifacts"
    ),
    **options: Any,
) -> None:
    for name, own in building.share_options(benchmarks or [], options).items():
        with progress_bar() as progress:
            release = building.build(name, out, progress=progress, **own)
        kind = "synthetic items" if release.manifest["synthetic"] else "items"
        typer.echo(
            f"{release.path}: {len(release.items):,} {kind}, validated, "
            f"fingerprint {release.fingerprint}"
        )


@with_flags(ImportOptions)
def import_benchmark(
    name: Annotated[str, typer.Argument(metavar="NAME", help="text-analytics")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write under DIR.")] = Path("artifacts"),
    **options: Any,
) -> None:
    with progress_bar() as progress:
        release = building.import_benchmark(name, out, progress=progress, **options)
    typer.echo(f"{release.path}: {len(release.items):,} items, fingerprint {release.fingerprint}")
    if options.get("recompute"):
        typer.echo("\n".join(findings(release, out)))
