"""`sentiforge run`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sentiforge.cli.console import (
    LimitOption,
    ReleaseArgument,
    WhereOption,
    panel_option,
    parse_label_map,
    parse_where,
    print_scores,
    progress_bar,
    split_commas,
)
from sentiforge.errors import DataError, SentiforgeError, UsageError

if TYPE_CHECKING:
    from sentiforge.models.running import RunEstimate, RunSummary

Text = str | None
Price = float | None
_ANY, _LOCAL, _API, _COST = "language models", "hf: models", "openai: models", "dry-run prices"
_ERRORS_SHOWN = 5


def run(
    release: ReleaseArgument,
    model: Annotated[
        str,
        typer.Option(
            metavar="SPEC",
            help="Starts with hf:, openai:, lexicon:, r:, classifier:, python:, cmd: or baseline:",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="The file to write, or to go on with.")
    ] = None,
    where: WhereOption = None,
    limit: LimitOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count tokens; send nothing.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="For sampling.")] = 0,
    batch_size: Annotated[
        int | None, typer.Option(metavar="N", help="The most items at once.")
    ] = None,
    label_map: Annotated[
        list[str] | None, typer.Option(metavar="A=B,C=D", help="Rename a tool's labels.")
    ] = None,
    per_entry: Annotated[
        bool, typer.Option("--per-entry", help="Aggregation: label each entry, then count.")
    ] = False,
    max_tokens: Annotated[
        int | None, panel_option(_ANY, "Default: to suit the answer.", "N")
    ] = None,
    temperature: Annotated[float, panel_option(_ANY, "Default: 0, greedy.", "X")] = 0.0,
    top_p: Annotated[float | None, panel_option(_ANY, "For sampling.", "X")] = None,
    context_window: Annotated[int | None, panel_option(_ANY, "Tokens that fit.", "N")] = None,
    device: Annotated[Text, panel_option(_LOCAL, "Default: CUDA if present.", "NAME")] = None,
    dtype: Annotated[Text, panel_option(_LOCAL, "Such as bfloat16.", "NAME")] = None,
    revision: Annotated[Text, panel_option(_LOCAL, "A branch, tag or commit.", "REV")] = None,
    quantize: Annotated[Text, panel_option(_LOCAL, "Load in four bits.", "nf4")] = None,
    trust_remote_code: Annotated[
        bool, typer.Option("--trust-remote-code", help="Run its code.", rich_help_panel=_LOCAL)
    ] = False,
    base_url: Annotated[Text, panel_option(_API, "Another server than OpenAI's.", "URL")] = None,
    api_key_env: Annotated[
        str, panel_option(_API, "Default: OPENAI_API_KEY.", "NAME")
    ] = "OPENAI_API_KEY",
    concurrency: Annotated[int, panel_option(_API, "Requests at a time. Default: 8.", "N")] = 8,
    timeout: Annotated[float, panel_option(_API, "For a request. Default: 600.", "SECONDS")] = 600,
    token_field: Annotated[Text, panel_option(_API, "The budget's field name.", "NAME")] = None,
    omit: Annotated[list[str] | None, panel_option(_API, "Fields not to send.", "A,B")] = None,
    reasoning_effort: Annotated[Text, panel_option(_API, "Such as none or low.", "LEVEL")] = None,
    extra_body: Annotated[Text, panel_option(_API, "More request fields.", "JSON")] = None,
    input_price: Annotated[Price, panel_option(_COST, "For a million tokens.", "X")] = None,
    cached_price: Annotated[Price, panel_option(_COST, "For a million tokens.", "X")] = None,
    output_price: Annotated[Price, panel_option(_COST, "For a million tokens.", "X")] = None,
) -> None:
    """Run a model over a release, write its replies as they come, and print its scores."""
    import sentiforge

    selection: dict[str, Any] = {"where": parse_where(where), "limit": limit}
    options: dict[str, Any] = {
        "seed": seed,
        "batch_size": batch_size,
        "label_map": parse_label_map(label_map),
        "per_entry": per_entry,
        "max_tokens": max_tokens,
        "temperature": temperature,
        "top_p": top_p,
        "context_window": context_window,
        "device": device,
        "dtype": dtype,
        "revision": revision,
        "quantize": quantize,
        "trust_remote_code": trust_remote_code,
        "base_url": base_url,
        "api_key_env": api_key_env,
        "concurrency": concurrency,
        "timeout": timeout,
        "token_field": token_field,
        "omit": split_commas(omit),
        "reasoning_effort": reasoning_effort,
        "extra_body": _json_object(extra_body),
    }
    if dry_run:
        estimate = sentiforge.estimate_run(release, model, out, **selection, **options)
        _print_estimate(estimate, input_price, output_price, cached_price)
        return
    if out is None:
        raise UsageError("a run needs a file to write", remedy="Add --out NAME.jsonl")
    opened = sentiforge.open_release(release)
    try:
        with progress_bar() as progress:
            summary = sentiforge.run(opened, model, out, progress=progress, **selection, **options)
    except KeyboardInterrupt:
        raise SentiforgeError("stopped", path=out, remedy="The same command goes on") from None
    _print_summary(summary)
    if limit or where:
        selected = f"{summary.outcomes.total():,} selected of {len(opened.items):,}"
        typer.echo(f"These scores cover only the {selected} items.")
    print_scores(sentiforge.score(opened, out, **selection).rows, "table")
    if failed := summary.outcomes["failed"]:
        raise DataError(
            f"{failed:,} items failed", path=out, remedy="The same command retries them"
        )


def _json_object(text: str | None) -> dict[str, Any] | None:
    try:
        value = json.loads(text or "null")
    except (ValueError, RecursionError):
        value = text
    if not isinstance(value, dict | None):
        raise UsageError("--extra-body takes a JSON object", remedy="""Write '{"top_k": 1}'""")
    return value


def _print_summary(summary: "RunSummary") -> None:
    names = {"answered": "replies"}
    outcomes = [f"{count:,} {names.get(name, name)}" for name, count in summary.outcomes.items()]
    usage = [f"{count:,} {name.replace('_', ' ')}" for name, count in summary.usage.items()]
    typer.echo(f"{summary.path}: {', '.join(outcomes + usage)}", err=True)
    for error, count in summary.errors.most_common(_ERRORS_SHOWN):
        typer.echo(f"  {count:,} x {error}", err=True)


def _print_estimate(estimate: "RunEstimate", fresh: Price, output: Price, cached: Price) -> None:
    tokens = estimate.tokens
    about = "" if tokens.exact else "about "
    if tokens.too_long is None:
        too_long = "unknown; pass --context-window"
    else:
        too_long = f"{len(tokens.too_long):,}" + "".join(
            f", such as {x}" for x in tokens.too_long[:1]
        )
    lines = [
        f"Items to run: {estimate.items:,} ({estimate.already_written:,} already written)",
        f"Prompt tokens: {about}{tokens.prompt:,}, or {tokens.with_reuse:,} with prefix reuse",
        f"Output tokens: at most {estimate.most_output_tokens:,}",
        f"Items that will not fit: {too_long}",
    ]
    if fresh is None or output is None:
        lines.append("Cost: pass --input-price and --output-price, for a million tokens")
    else:
        lines.append(f"Cost: {about}{estimate.cost(fresh, output, fresh):,.2f} without caching")
        if cached is not None:
            lines[-1] += f", {estimate.cost(fresh, output, cached):,.2f} if every prefix is cached"
    typer.echo("\n".join(lines))
