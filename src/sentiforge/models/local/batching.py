"""The plain path, through `generate`: batches of like length."""

from collections.abc import Iterator
from typing import Any

import torch
from transformers import LogitsProcessorList, StoppingCriteriaList

from sentiforge.models.local.decoding import Job, Picker
from sentiforge.models.local.memory import Limits

# A batch reads at most this many chunks' worth of prompt at once.
CHUNKS = 4


class Batcher:
    """Takes jobs in order of length."""

    def __init__(self, network: Any, picker: Picker, limits: Limits, pads: bool) -> None:
        self._network, self._picker, self._limits, self._pads = network, picker, limits, pads

    def take(self, jobs: list[Job]) -> list[Job]:
        first = jobs[0]
        longest = len(first.prompt) * (1.5 if self._pads else 1)
        for count, job in enumerate(jobs[1 : self._limits.prompts], 1):
            if (
                len(job.prompt) > longest
                # With mixed budgets, a finished row could run past the last position.
                or job.request.max_tokens != first.request.max_tokens
                or (count + 1) * len(job.prompt) > CHUNKS * self._limits.chunk
                or (count + 1) * (len(job.prompt) + job.request.max_tokens) > self._limits.tokens
            ):
                return jobs[:count]
        return jobs[: self._limits.prompts]

    def run(self, jobs: list[Job]) -> Iterator[Job]:
        self._generate(jobs)
        yield from jobs

    @torch.inference_mode()
    def _generate(self, jobs: list[Job]) -> None:
        network = self._network
        width = max(len(job.prompt) for job in jobs)
        ids = torch.full((len(jobs), width), network.generation_config.pad_token_id)
        mask = torch.zeros_like(ids)
        for row, job in enumerate(jobs):
            start = 0 if network.config.is_encoder_decoder else width - len(job.prompt)
            ids[row, start : start + len(job.prompt)] = torch.tensor(job.prompt)
            mask[row, start : start + len(job.prompt)] = 1

        def pick(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            self._picker.extend(jobs, scores)
            picked = torch.tensor([[job.output[-1]] for job in jobs], device=scores.device)
            return torch.full_like(scores, -torch.inf).scatter_(1, picked, 0.0)

        def finished(so_far: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([job.done for job in jobs], device=so_far.device)

        network.generate(
            input_ids=ids.to(network.device),
            attention_mask=mask.to(network.device),
            max_new_tokens=jobs[0].request.max_tokens,
            logits_processor=LogitsProcessorList([pick]),
            stopping_criteria=StoppingCriteriaList([finished]),
        )
