"""What goes into a request's body, whether it is sent or written to a batch file."""

from typing import Any

from sentiforge.core.errors import UsageError
from sentiforge.models.base import Request
from sentiforge.models.options import RunOptions

TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
SAMPLING_FIELDS = ("temperature", "top_p", "seed")
RESERVED_FIELDS = ("model", "messages", "stream", "n", *TOKEN_FIELDS)
MOST_CONCURRENT = 1000  # The size of the SDK's connection pool.


def check_options(options: RunOptions) -> None:
    if options.token_field not in (None, *TOKEN_FIELDS):
        raise UsageError(f"--token-field takes {' or '.join(TOKEN_FIELDS)}")
    for field in options.omit:
        if field not in SAMPLING_FIELDS:
            raise UsageError(f"--omit takes any of {', '.join(SAMPLING_FIELDS)}, not {field!r}")
    for field in options.extra_body or {}:
        if field in RESERVED_FIELDS or field in options.omit:
            raise UsageError(f"--extra-body cannot set {field}", remedy="Take it out")
    if not 1 <= options.concurrency <= MOST_CONCURRENT:
        raise UsageError(f"--concurrency must be from 1 to {MOST_CONCURRENT}")
    if not 0 < options.timeout <= 86_400:
        raise UsageError("--timeout must be above 0 and at most 86400 seconds")


def messages_of(request: Request) -> list[Any]:
    return request.messages()


def body_fields(request: Request, options: RunOptions, token_field: str) -> dict[str, Any]:
    """All but the model and the messages."""
    return {**request_fields(options), token_field: request.max_tokens}


def request_fields(options: RunOptions) -> dict[str, Any]:
    """All but the model, the prompt and the token limit."""
    values = {name: getattr(options, name) for name in (*SAMPLING_FIELDS, "reasoning_effort")}
    kept = {k: v for k, v in values.items() if v is not None and k not in options.omit}
    return {**kept, **(options.extra_body or {})}
