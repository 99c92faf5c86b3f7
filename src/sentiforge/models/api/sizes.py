"""What can be said of a prompt's size without the server's tokenizer."""

import re
from functools import lru_cache

from sentiforge.models.base import Request
from sentiforge.models.options import RunOptions

# Words, and punctuation that ends one. Tokenizers split at least here, in any script.
PIECE = re.compile(r"\S*\w|(?<=\w)[.,;:!?]+(?=\s)")
DENSE_SCRIPT = re.compile("[\u2e80-\ud7ff]")
TEMPLATE_TOKENS = 8


@lru_cache(maxsize=512)
def estimated_tokens(text: str) -> int:
    """Four bytes a token, but a token for each Chinese, Japanese or Korean character."""
    size = len(text.encode(errors="replace")) + len(DENSE_SCRIPT.findall(text))
    return -(-size // 4)


@lru_cache(maxsize=512)
def fewest_tokens(text: str) -> int:
    """A floor, with a margin for tokens that span words."""
    pieces = sum(len(PIECE.findall(word + " ")) for word in text.split() if len(word) < 100)
    return pieces * 3 // 4


def fewest_prompt_tokens(request: Request) -> int:
    return sum(map(fewest_tokens, (request.system or "", request.context, request.query)))


def overflows(tokens: int, request: Request, options: RunOptions) -> bool:
    window = options.context_window
    return window is not None and tokens + request.max_tokens > window


def looks_like_a_window(tokens: int) -> bool:
    """A server that cuts prompts reports its window, or half of it, give or take a token or two."""
    return tokens > 1024 + 2 and (tokens + 2) % 1024 <= 4
