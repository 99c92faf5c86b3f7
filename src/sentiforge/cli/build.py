"""`build-benchmark`, also `sentiforge build`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from sentiforge.catalog import BENCHMARKS, BuildOptions
from sentiforge.cli.console import progress_bar
from sentiforge.cli.flags import with_flags

_DEFAULTS = [name for name, each in BENCHMARKS.items() if each.by_default]
_NAMES = f"Any of {', '.join(BENCHMARKS)}. Default: {', '.join(_DEFAULTS)}."


@with_flags(each.options for each in BENCHMARKS.values())
def build(
    benchmarks: Annotated[
        list[str] | None, typer.Argument(metavar="[BENCHMARK]...", help=_NAMES)
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write to DIR/BENCHMARK.")] = Path(
        "artifacts"
    ),
    **options: Unpack[BuildOptions],
) -> None:
    """Build benchmarks, validate them, and write each as a release folder."""
    from sentiforge import building

    for name, own in building.share_options(benchmarks or [], options).items():
        with progress_bar() as progress:
            release = building.build(name, out, progress=progress, **own)
        kind = "synthetic items" if release.manifest["synthetic"] else "items"
        typer.echo(
            f"{release.path}: {len(release.items):,} {kind}, validated, "
            f"fingerprint {release.fingerprint}"
        )
