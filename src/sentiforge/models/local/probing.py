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
    widens: bool = False
    stepwise: bool = False
    """Whether it goes on from a cache only one token at a time, as Mamba and Jamba do."""
    fault: str | None = None


def try_cache(network: Any, tokenizer: Any) -> CacheTrial:
    """The fastest way that works, and what was wrong with the fastest of all."""
    tokens, first_fault = tokenizer.encode(TEXT), None
    for stepwise, widens, limit in (
        (False, True, None),
        (False, False, "its cache cannot be widened to a batch"),
        (True, True, "it goes on from its cache only a token at a time"),
        (True, False, "it goes on from its cache only a token and a prompt at a time"),
    ):
        fault = _fault(network, tokens, 2 if widens else 1, stepwise)
        if fault is None:
            return CacheTrial(True, widens, stepwise, limit and f"{limit} ({first_fault})")
        first_fault = first_fault or fault
    return CacheTrial(False, fault=f"it cannot go on from a copy of its cache ({first_fault})")


@torch.inference_mode()
def _fault(network: Any, tokens: list[int], rows: int, stepwise: bool) -> str | None:
    try:
        shared = Reading(network)
        _read(shared, [tokens[:PREFIX]], PREFIX if stepwise else PREFIX // 2)
        width = 1 if stepwise else 2
        error = _largest_error(network, shared, tokens, rows, width)
        if not error <= TOLERANCES.get(network.dtype, 0):
            return f"its scores moved by {error:.1%}"
        if _ignores_a_state(shared, tokens[PREFIX : PREFIX + width], error):
            return "it ignored a part of the cache"
    except Exception as failure:  # a cache of another kind can fail in any way
        return f"{type(failure).__name__}: {failure}".partition("\n")[0]
    return None


def _largest_error(
    network: Any, shared: Reading, tokens: list[int], rows: int, width: int
) -> float:
    """Makes each move that a `Forker` makes."""
    questions = [tokens[PREFIX + n * QUESTION :][:QUESTION] for n in range(2)]
    ids = torch.tensor([tokens[:PREFIX] + question for question in questions])
    plain = network(input_ids=ids.to(network.device), use_cache=False).logits
    pairs = []
    # A second fork shows whether the first left anything behind, in the cache or in the layers.
    for order in ([0, 1][:rows], [1]):
        reading = shared.fork(len(order))
        for part in (slice(2), slice(2, -2), slice(-2, -1)):
            found = _read(reading, [questions[n][part] for n in order], width)
            pairs.append((found, plain[order, reading.length - 1]))
        if len(order) > 1:
            reading.keep([1])
        pairs.append((reading.read([questions[order[-1]][-1:]]), plain[order[-1:], -1]))
    return _distance(*(torch.cat(side) for side in zip(*pairs, strict=True)))


def _ignores_a_state(shared: Reading, tokens: list[int], rounding: float) -> bool:
    """In 16 bits, losing a recurrent state can pass for rounding. Spoiling one cannot."""
    intact = shared.fork(1).read([tokens])
    for kind in ("conv_states", "recurrent_states"):
        spoiled = shared.fork(1)
        layers = getattr(spoiled.cache, "layers", ())
        held = [state for layer in layers for state in getattr(layer, kind, {}).values()]
        if states := [state for state in held if state is not None]:
            for state in states:
                state.add_(10)
            if _distance(spoiled.read([tokens]), intact) <= rounding:
                return True
    return False


def _read(reading: Reading, rows: list[list[int]], width: int) -> torch.Tensor:
    for start in range(0, len(rows[0]), width):
        logits = reading.read([row[start : start + width] for row in rows])
    return logits


def _distance(found: torch.Tensor, wanted: torch.Tensor) -> float:
    return float(((found.float() - wanted.float()).std(-1) / wanted.float().std(-1)).max())
