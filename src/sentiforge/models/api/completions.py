"""Turns a chat completion into a reply."""

from typing import Any

from sentiforge.eval.completions import dig as dig
from sentiforge.eval.completions import spent_on_thinking
from sentiforge.models.base import Reply

USAGE_PATHS = {
    "prompt_tokens": ("prompt_tokens",),
    "completion_tokens": ("completion_tokens",),
    "cached_tokens": ("prompt_tokens_details", "cached_tokens"),
    "reasoning_tokens": ("completion_tokens_details", "reasoning_tokens"),
}
SPENT_ON_REASONING = (
    "the output budget was spent on reasoning. Raise --max-tokens, lower --reasoning-effort, or "
    """under vLLM pass --extra-body '{"chat_template_kwargs": {"enable_thinking": false}}'"""
)
FILTERED = "the provider's content filter stopped the reply"


def error_inside(body: Any) -> Any:
    """What is wrong with a body that came with HTTP 200, if anything."""
    choice = dig(body, "choices", 0)
    if error := dig(body, "error") or dig(choice, "error"):
        return error
    if not isinstance(dig(choice, "message"), dict) and not _is_filtered(choice):
        return "the response is not a chat completion"
    if choice.get("finish_reason") in ("error", "abort"):
        return "the server broke off the reply"
    return None


def _is_filtered(choice: Any) -> bool:
    """Gemini may add the cause to the reason, and leave out the message."""
    return str(dig(choice, "finish_reason")).startswith("content_filter")


def read_usage(body: Any) -> dict[str, int]:
    counts = {name: dig(body, "usage", *path) for name, path in USAGE_PATHS.items()}
    return {name: count for name, count in counts.items() if type(count) is int and count >= 0}


def read_reply(item: str, body: Any, budget: int) -> Reply:
    choice = body["choices"][0]
    finish, usage = choice.get("finish_reason"), read_usage(body)
    if _is_filtered(choice):
        return Reply(item, None, "failed", FILTERED, usage or None, finish_reason="content_filter")
    message = choice["message"]
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text")) for part in content if dig(part, "type") == "text")
    # A lone surrogate is valid JSON, but cannot be written as UTF-8.
    text = str(content).encode(errors="replace").decode()

    finish = finish if isinstance(finish, str) and finish.isidentifier() else None
    if finish and finish.lower() in ("length", "max_tokens", "model_length"):
        finish = "length"

    mostly_reasoning = usage.get("reasoning_tokens", 0) * 2 > budget
    if finish == "length" and (mostly_reasoning or spent_on_thinking(message, text)):
        return Reply(item, None, "failed", SPENT_ON_REASONING, usage or None, finish_reason=finish)
    return Reply(item, text, usage=usage or None, finish_reason=finish)
