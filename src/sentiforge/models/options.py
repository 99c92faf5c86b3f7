"""The options of a run, as flags and keywords. `ModelOptions` holds their defaults."""

from pathlib import Path
from typing import Annotated, TypedDict

from sentiforge.options import Flag, JsonObject, Names, Pairs

_ANY, _LOCAL, _API = "language models", "hf: models", "openai: models"


class RunOptions(TypedDict, total=False):
    seed: Annotated[int, Flag("For sampling. Default: 0.", "N")]
    batch_size: Annotated[
        int | None,
        Flag("Default: hf: 64 (CUDA 128), classifier: 32, r: and cmd: 2,000, else 256.", "N"),
    ]
    label_map: Annotated[Pairs, Flag("Rename a tool's labels.", "A=B,C=D")]
    per_entry: Annotated[bool, Flag("Label each entry of a sample, then count.")]
    system: Annotated[str | None, Flag("A system message.", "TEXT", _ANY)]
    prompt_template: Annotated[str | Path | None, Flag("Your prompt, in Jinja.", "FILE", _ANY)]
    max_tokens: Annotated[int | None, Flag("Default: to suit the answer.", "N", _ANY)]
    temperature: Annotated[float, Flag("Default: 0, greedy.", "X", _ANY)]
    top_p: Annotated[float | None, Flag("For sampling.", "X", _ANY)]
    context_window: Annotated[
        int | None, Flag("Tokens that fit. Default: an hf: model's own.", "N", _ANY)
    ]
    device: Annotated[
        str | None,
        Flag(
            "Default: CUDA, else mps, else cpu. cuda spreads over all GPUs; cuda:1 uses one.",
            "NAME",
            _LOCAL,
        ),
    ]
    dtype: Annotated[
        str | None,
        Flag(
            "Such as bfloat16. Default: auto on CUDA or with --device mps, else float32.",
            "NAME",
            _LOCAL,
        ),
    ]
    revision: Annotated[str | None, Flag("A branch, tag or commit.", "REV", _LOCAL)]
    quantize: Annotated[str | None, Flag("Load in four bits. Needs bitsandbytes.", "nf4", _LOCAL)]
    trust_remote_code: Annotated[bool, Flag("Run the model repository's own Python.", None, _LOCAL)]
    base_url: Annotated[str | None, Flag("Default: OPENAI_BASE_URL, else OpenAI's.", "URL", _API)]
    api_key_env: Annotated[
        str,
        Flag("Default: OPENAI_API_KEY. Its key goes to whichever server you name.", "NAME", _API),
    ]
    concurrency: Annotated[int, Flag("Requests at a time. Default: 8, up to 1,000.", "N", _API)]
    timeout: Annotated[
        float,
        Flag("For a request, or a batch of an r: or cmd: tool. Default: 600.", "SECONDS", _API),
    ]
    token_field: Annotated[
        str | None, Flag("Force max_tokens or max_completion_tokens.", "NAME", _API)
    ]
    omit: Annotated[Names, Flag("Leave out temperature, top_p or seed.", "A,B", _API)]
    reasoning_effort: Annotated[str | None, Flag("Such as none or low.", "LEVEL", _ANY)]
    extra_body: Annotated[JsonObject, Flag("More request fields.", "JSON", _API)]
