"""Reads a prefix once, and answers its questions from copies of the model's own cache.

The rows of a batch move in step, always at one position. A row with a longer question is still
reading it while the others write, so nothing is padded: a recurrent layer would read padding as
text, and it would take up room in a sliding window.
"""

import copy
import inspect
from collections.abc import Iterator
from typing import Any

import torch

from sentiforge.models.local.architectures import cache_keyword, rope_switches
from sentiforge.models.local.decoding import Job, Picker
from sentiforge.models.local.memory import Limits

# Each token by which a batch's prompts differ in length costs a step.
LENGTH_SPREAD = 32
# A row's recurrent state is budgeted as this many tokens of cache.
STATE_TOKENS = 1024


class Reading:
    """A network's cache, after rows of tokens of one length."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._accepted = inspect.signature(network.forward).parameters
        self._keyword = cache_keyword(network)
        self.cache: Any = None
        self.length = 0

    @torch.inference_mode()
    def read(self, rows: list[list[int]]) -> torch.Tensor:
        """The logits that follow each row."""
        ids = torch.tensor(rows, device=self._network.device)
        end = self.length + ids.shape[1]
        positions = torch.arange(self.length, end, device=ids.device).repeat(len(rows), 1)
        optional = {"position_ids": positions, "logits_to_keep": 1}
        output = self._network(
            input_ids=ids,
            use_cache=True,
            **{self._keyword: self.cache},
            **{name: value for name, value in optional.items() if name in self._accepted},
        )
        self.cache, self.length = output[self._keyword], end
        logits: torch.Tensor = output.logits[:, -1]
        return logits

    @torch.inference_mode()
    def fork(self, rows: int) -> "Reading":
        """A copy of this one row, that many times over."""
        forked = copy.copy(self)
        forked.cache = copy.deepcopy(self.cache)
        if rows > 1 and self.length:
            forked.keep([0] * rows)
        return forked

    @torch.inference_mode()
    def keep(self, rows: list[int]) -> None:
        self.cache.reorder_cache(torch.tensor(rows, device=self._network.device))


class Forker:
    """Takes jobs in order of length, whose prompts all start with `prefix` and go on past it."""

    def __init__(
        self, network: Any, picker: Picker, limits: Limits, prefix: list[int], stepwise: bool
    ) -> None:
        """If `stepwise`, the prefix is read in one pass, and all else a token at a time."""
        self._network, self._picker, self._limits = network, picker, limits
        self._prefix, self._stepwise = prefix, stepwise
        self._shared: Reading | None = None

    def take(self, jobs: list[Job]) -> list[Job]:
        longest = 0
        for count, job in enumerate(jobs[: self._limits.prompts]):
            longest = max(longest, len(job.prompt) + job.request.max_tokens)
            if count and (
                len(job.prompt) > len(jobs[0].prompt) + LENGTH_SPREAD
                or (count + 1) * (longest + STATE_TOKENS) > self._limits.tokens
            ):
                return jobs[:count]
        return jobs[: self._limits.prompts]

    def run(self, jobs: list[Job]) -> Iterator[Job]:
        for job in jobs:
            job.cached = len(self._prefix)
        if self._shared is None:
            jobs[0].cached = 0
            self._shared = self._read_prefix()
        reading = self._shared.fork(len(jobs))
        while True:
            start = reading.length
            known = [(job.prompt[start:] or job.output[-1:]) for job in jobs]
            room = 1 if self._stepwise else max(1, self._limits.chunk // len(jobs))
            width = min(room, *map(len, known))
            logits = reading.read([tokens[:width] for tokens in known])
            writing = [row for row, job in enumerate(jobs) if reading.length >= len(job.prompt)]
            self._picker.extend([jobs[row] for row in writing], logits[writing])
            yield from (job for job in jobs if job.done)
            left = [row for row, job in enumerate(jobs) if not job.done]
            if not left:
                return
            if len(left) < len(jobs):
                reading.keep(left)
                jobs = [jobs[row] for row in left]

    def _read_prefix(self) -> Reading:
        reading = Reading(self._network)
        # The first pass must already reach past each switch that the prefix does.
        switches = [switch.length for switch in rope_switches(self._network.config)]
        passed = [length + 1 for length in switches if length < len(self._prefix)]
        size = len(self._prefix) if self._stepwise else max([self._limits.chunk, *passed])
        while chunk := self._prefix[reading.length : reading.length + size]:
            reading.read([chunk])
            size = self._limits.chunk
        return reading
