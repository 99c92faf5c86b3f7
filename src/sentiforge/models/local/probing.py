"""Tries a loaded model's cache on a short text, against passes that use no cache."""

from typing import Any, NamedTuple

import torch

from sentiforge.models.local.forking import Reading

TEXT = (
    "The soup came late and cold, so we asked for bread. The waiter was kind, and brought a warm "
    "loaf with butter. We liked the room, the music and the view of the river, and may come again "
    "in the spring, when the garden is open and the evenings are long enough to sit outside."
)
PREFIX, QUESTION = 16, 6
# The most that logits may move, as a share of their spread. Rounding alone moves them less.
TOLERANCES = {torch.float32: 0.002, torch.float16: 0.02, torch.bfloat16: 0.1}


class CacheTrial(NamedTuple):
    copies: bool
    widens: bool
    fault: str | None = None


def try_cache(network: Any, tokenizer: Any) -> CacheTrial:
    tokens = tokenizer.encode(TEXT)
    if not (narrow := _fault(network, tokens, rows=2)):
        return CacheTrial(copies=True, widens=True)
    if not (fault := _fault(network, tokens, rows=1)):
        return CacheTrial(True, False, f"its cache cannot be widened to a batch ({narrow})")
    return CacheTrial(False, False, f"it cannot go on from a copy of its cache ({fault})")


def _fault(network: Any, tokens: list[int], rows: int) -> str | None:
    try:
        error = _largest_error(network, tokens, rows)
    except Exception as failure:  # a cache of another kind can fail in any way
        return f"{type(failure).__name__}: {failure}".partition("\n")[0]
    if error <= TOLERANCES.get(network.dtype, 0):
        return None
    return f"its scores moved by {error:.1%}"


@torch.inference_mode()
def _largest_error(network: Any, tokens: list[int], rows: int) -> float:
    """Makes each move that a `Forker` makes."""
    prefix = tokens[:PREFIX]
    questions = [tokens[PREFIX + n * QUESTION :][:QUESTION] for n in range(2)]
    ids = torch.tensor([prefix + question for question in questions], device=network.device)
    plain = network(input_ids=ids, use_cache=False).logits[:, PREFIX:]

    shared = Reading(network)
    shared.read([prefix[: PREFIX // 2]])
    shared.read([prefix[PREFIX // 2 :]])
    pairs = []
    # A second fork shows whether the first left anything behind, in the cache or in the layers.
    for order in ([0, 1][:rows], [1]):
        reading = shared.fork(len(order))
        pairs.append((reading.read([questions[n][:2] for n in order]), plain[order, 1]))
        pairs.append((reading.read([questions[n][2:-2] for n in order]), plain[order, -3]))
        pairs.append((reading.read([questions[n][-2:-1] for n in order]), plain[order, -2]))
        if len(order) > 1:
            reading.keep([1])
        pairs.append((reading.read([questions[order[-1]][-1:]]), plain[order[-1:], -1]))
    found, wanted = (torch.cat(side).float() for side in zip(*pairs, strict=True))
    return float(((found - wanted).std(-1) / wanted.std(-1)).max())
