"""The options of a run that apply to batch request files."""

from typing import Annotated

from sentiforge.models.options import RunOptions
from sentiforge.options import Flag

_SHARED = {
    *("system", "prompt_template", "max_tokens", "context_window", "temperature", "top_p", "seed"),
    *("token_field", "omit", "reasoning_effort", "extra_body"),
}


class BatchOptions:
    batch_size: Annotated[int | None, Flag("Requests in a batch file. Default: 50,000.", "N")]


BatchOptions.__annotations__ |= {
    name: hint for name, hint in RunOptions.__annotations__.items() if name in _SHARED
}
