"""Turns a chat completion into a reply."""

from typing import Any

from sentiforge.eval.completions import dig as dig
from sentiforge.models.base import Reply

USAGE_PATHS = {
    "prompt_tokens": ("prompt_tokens",),
    "completion_tokens": ("completion_tokens",),
    "cached_tokens": ("prompt_tokens_details", "cached_tokens"),
    "reasoning_tokens": ("completion_tokens_details", "reasoning_tokens"),
}
SPENT_ON_REASONING = (
    "the output budget was spent on reasoning. Raise --max-tokens, or lower --reasoning-effort"
)


def error_inside(body: Any) -> Any:
    """What is wrong with a body that came with HTTP 200, if anything."""
    choice = dig(body, "choices", 0)
    if error := dig(body, "error") or dig(choice, "error"):
        return error
    if not isinstance(dig(choice, "message"), dict):
        return "the response is not a chat completion"
    if choice.get("finish_reason") in ("error", "abort"):
        return "the server broke off the reply"
    return None


def read_usage(body: Any) -> dict[str, int]:
    counts = {name: dig(body, "usage", *path) for name, path in USAGE_PATHS.items()}
    return {name: count for name, count in counts.items() if type(count) is int and count >= 0}


def read_reply(item: str, body: Any, budget: int) -> Reply:
    choice = body["choices"][0]
    message, finish, usage = choice["message"], choice.get("finish_reason"), read_usage(body)
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text")) for part in content if dig(part, "type") == "text")
    # A lone surrogate is valid JSON, but cannot be written as UTF-8.
    text = str(content).encode(errors="replace").decode()

    finish = finish if isinstance(finish, str) and finish.isidentifier() else None
    if finish and finish.lower() in ("length", "max_tokens", "model_length"):
        finish = "length"

    error = None
    if finish == "content_filter":
        error = "the provider's content filter stopped the reply"
    elif finish == "length":
        answer = text.rpartition("</think>")[2].strip()
        if not answer or "<think>" in answer or usage.get("reasoning_tokens", 0) * 2 > budget:
            error = SPENT_ON_REASONING
    if error:
        return Reply(item, outcome="failed", error=error, usage=usage or None, finish_reason=finish)
    return Reply(item, text, usage=usage or None, finish_reason=finish)
