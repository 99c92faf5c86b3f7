"""`build-benchmark`, also `sentiforge build`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import (
    SourcesOption,
    panel_option,
    parse_label_map,
    progress_bar,
    split_commas,
)
from sentiforge.errors import UsageError

Names = list[str] | None
_OWN = "your own data"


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
    seed: Annotated[
        str, typer.Option(metavar="N", help="Fixes every choice. `random` makes a secret one.")
    ] = "0",
    sources: SourcesOption = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use the synthetic corpus.")] = False,
    datasets: Annotated[
        Names, typer.Option(metavar="A,B", help="Build only these data sets.")
    ] = None,
    sizes: Annotated[
        Names,
        panel_option(
            "aggregation", "Entries in a sample. Default: 10,50,100,250,500,750,1000.", "N,M"
        ),
    ] = None,
    samples: Annotated[
        int | None, panel_option("aggregation", "Samples of each size. Default: 3.", "N")
    ] = None,
    prompt_style: Annotated[
        Names,
        panel_option(
            "aggregation",
            "standard (default), no-instruction, one-shot, explain, labels-shown.",
            "A,B",
        ),
    ] = None,
    shots: Annotated[
        int | None,
        panel_option("sentieval", "0, 1, 5 or 10 for all items. Default: half 0, half 1.", "K"),
    ] = None,
    instructions: Annotated[
        str | None,
        panel_option("sentieval", "mixed (default): one for each row. all: each.", "HOW"),
    ] = None,
    per_template: Annotated[
        int | None, panel_option("negation", "Sentences from each template. Default: 35.", "N")
    ] = None,
    vocabulary: Annotated[
        Path | None,
        panel_option("negation", "A table with noun, positive and negative columns.", "FILE"),
    ] = None,
    mix: Annotated[
        str | None,
        panel_option(
            "aggregation",
            "source: the pool's label shares. varied (default with --corpus): each sample's own.",
            "HOW",
        ),
    ] = None,
    questions: Annotated[
        int | None, panel_option("aggregation", "Questions for each data set.", "N")
    ] = None,
    corpus: Annotated[
        str | None, panel_option(_OWN, "A labelled table, or a Hub data set.", "FILE")
    ] = None,
    text: Annotated[str | None, panel_option(_OWN, "The column of texts.", "COLUMN")] = None,
    label: Annotated[
        Names, panel_option(_OWN, "The column of labels, or 0/1 columns.", "COLUMN")
    ] = None,
    target: Annotated[str | None, panel_option(_OWN, "What each label is about.", "COLUMN")] = None,
    label_separator: Annotated[
        str | None, panel_option(_OWN, "Splits a cell into labels.", "TEXT")
    ] = None,
    label_map: Annotated[
        Names, panel_option(_OWN, "Names for stars or ids.", "1=bad,5=good")
    ] = None,
    description: Annotated[str | None, panel_option(_OWN, "What the texts are.", "TEXT")] = None,
    corpus_config: Annotated[
        str | None, panel_option(_OWN, "A Hub data set's config.", "NAME")
    ] = None,
    split: Annotated[str | None, panel_option(_OWN, "A Hub data set's split.", "NAME")] = None,
    rows: Annotated[
        int | None, panel_option(_OWN, "Test rows for sentieval. Default: 5000.", "N")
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
        "vocabulary": vocabulary,
        "mix": mix,
        "questions": questions,
        "corpus": corpus,
        "text": text,
        "label": label,
        "target": target,
        "label_separator": label_separator,
        "label_map": parse_label_map(label_map),
        "description": description,
        "corpus_config": corpus_config,
        "split": split,
        "rows": rows,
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
