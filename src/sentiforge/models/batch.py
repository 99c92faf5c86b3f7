"""Writes the requests of a run as files for OpenAI's Batch API and `vllm run-batch`."""

import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.options import flag, given_options
from sentiforge.core.release import Release, Where
from sentiforge.models.api.requests import (
    Endpoint,
    fewest_prompt_tokens,
    overflows,
    request_fields,
)
from sentiforge.models.base import Request
from sentiforge.models.options import BatchOptions, RunOptions
from sentiforge.models.plan import RunPlan, plan_run

MOST_BYTES = 200_000_000

log = logging.getLogger(__name__)


def file_name(number: int) -> str:
    return f"requests-{number:04}.jsonl"


def batch_job(
    release: str | Path | Release,
    model: str | None,
    where: Where | None,
    options: Mapping[str, object],
) -> RunPlan:
    if not (name := (model or "").removeprefix("openai:").strip()):
        raise UsageError("batch requests must name a model", remedy="Add --model NAME")
    given = given_options(options, RunOptions.model_fields)
    for option in given:
        if option not in BatchOptions.model_fields:
            raise UsageError(f"{flag(option)} does not apply to batch files", remedy="Leave it out")
    per_file = BatchOptions.read(given).batch_size
    # The size of a file is no option of the model's.
    run_options = RunOptions.read({**given, "where": where, "batch_size": None})
    plan = plan_run(release, f"openai:{name}", run_options)
    fields = request_fields(plan.options)
    if Endpoint(plan.options).public(fields) != fields:
        raise UsageError(
            "--extra-body holds a key, which would be written to the files", remedy="Take it out"
        )
    return replace(plan, options=plan.options.replace(batch_size=per_file))


def write_batch(plan: RunPlan, folder: Path, most_bytes: int = MOST_BYTES) -> None:
    asked = plan.requests({})
    requests = [x for x in asked if not overflows(fewest_prompt_tokens(x), x, plan.options)]
    if not requests:
        raise UsageError("no prompt fits --context-window", remedy="Raise it, or leave it out")
    if left_out := len(asked) - len(requests):
        log.warning("%s prompts cannot fit --context-window, and are left out.", f"{left_out:,}")
    for number, lines in groupby(_numbered(plan, requests, most_bytes), key=lambda pair: pair[0]):
        with (folder / file_name(number)).open("wb") as file:
            file.writelines(line for _, line in lines)
    log.info("Requests: %s. Files: %s.", f"{len(requests):,}", f"{number:,}")


def _numbered(
    plan: RunPlan, requests: list[Request], most_bytes: int
) -> Iterator[tuple[int, bytes]]:
    """Each request's line, with the number of the file that has room for it."""
    number, count, size = 1, 0, 0
    for request in requests:
        line = _line(plan, request)
        if len(line) > most_bytes:
            raise DataError(
                f"the request for {request.id} exceeds the {most_bytes:,} bytes of a batch file",
                remedy="Leave it out with --where",
            )
        if count == plan.options.batch_size or size + len(line) > most_bytes:
            number, count, size = number + 1, 0, 0
        count, size = count + 1, size + len(line)
        yield number, line


def _line(plan: RunPlan, request: Request) -> bytes:
    body = {
        "model": plan.settings["model"].removeprefix("openai:"),
        "messages": request.messages(),
        **request_fields(plan.options),
        # OpenAI and vLLM both read this name.
        plan.options.token_field or "max_completion_tokens": request.max_tokens,
    }
    row = {"custom_id": request.id, "method": "POST", "url": "/v1/chat/completions", "body": body}
    return json.dumps(row).encode() + b"\n"
