"""The `openai:` back end."""

from collections.abc import Generator, Sequence

from sentiforge.models import base
from sentiforge.models.api.dispatch import dispatch
from sentiforge.models.api.endpoint import Endpoint
from sentiforge.models.api.fields import check_options, request_fields
from sentiforge.models.api.sizes import TEMPLATE_TOKENS, estimated_tokens
from sentiforge.models.base import Model, Reply, Request, TokenCounts
from sentiforge.models.options import RunOptions
from sentiforge.records import Row


class ApiModel(Model):
    takes = (*base.PROMPT_OPTIONS, *base.DECODING_OPTIONS, *base.SERVER_OPTIONS)

    def __init__(self, name: str, options: RunOptions) -> None:
        check_options(options)
        self._name, self._options = name, options
        self._endpoint = Endpoint(options)

    def settings(self) -> Row:
        return {
            **self._endpoint.public(request_fields(self._options)),
            "model": f"openai:{self._name}",
            "base_url": self._endpoint.address,
            "max_tokens": self._options.max_tokens,
            "token_field": self._options.token_field,
            "context_window": self._options.context_window,
        }

    def answer(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        if not requests:
            return
        from sentiforge.models.api.chat import Chat  # The SDK is slow to import.

        chat = Chat(self._name, self._options, self._endpoint)
        yield from dispatch(requests, chat.ask, self._options.concurrency)

    def count_tokens(self, requests: Sequence[Request]) -> TokenCounts:
        window = self._options.context_window
        prompt = with_reuse = 0
        seen: set[str] = set()
        too_long = []
        for request in requests:
            shared = estimated_tokens(request.context) + estimated_tokens(request.system or "")
            own = estimated_tokens(request.query) + TEMPLATE_TOKENS
            if window is not None and shared + own + request.max_tokens > window:
                too_long.append(request.id)
                continue
            prompt += shared + own
            with_reuse += own if request.context in seen else shared + own
            seen.add(request.context)
        return TokenCounts(prompt, with_reuse, None if window is None else too_long, exact=False)
