"""What all tools share: batches, and the checks that keep each output with its own text."""

from abc import abstractmethod
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from sentiforge.core.errors import SentiforgeError
from sentiforge.models.base import Model, Reply, Request, TokenCounts
from sentiforge.models.options import RunOptions
from sentiforge.models.tools.outputs import NoAnswer, TooLong, is_polarity, write_score
from sentiforge.models.user_code import describe
from sentiforge.records import Item

# Enough to isolate a bad text or two, without restarting a broken tool for every text.
CALLS_PER_BATCH = 40


class BatchError(Exception):
    """The whole batch failed, and halving it would hide the fault or repeat a long wait."""


class Tool(Model):
    """The defaults suit a polarity tool, which gives each text one signed score."""

    reads_text = True
    takes: Sequence[str] = ("batch_size",)
    batch_size = 256

    def __init__(self, name: str, options: RunOptions) -> None:
        self.name, self.options = name, options

    def can_answer(self, item: Item) -> bool:
        return item.get("answer_type") == "label" and is_polarity(item.get("choices") or ())

    def count_tokens(self, requests: Sequence[Request]) -> TokenCounts:
        return TokenCounts(prompt=0, with_reuse=0, too_long=(), exact=True)

    @abstractmethod
    def read(self, requests: Sequence[Request]) -> Sequence[Any]:
        """One output for each request. A `NoAnswer` in its place fails that one alone."""

    def write(self, output: Any, request: Request) -> str:
        """The prediction that an output stands for. Raises `NoAnswer` if there is none."""
        return write_score(output, request)

    def batches(self, requests: Sequence[Request]) -> Iterable[Sequence[Request]]:
        size = self.options.batch_size or self.batch_size
        return (requests[start : start + size] for start in range(0, len(requests), size))

    def answer(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        for batch in self.batches(requests):
            pending, calls = [batch], 0
            while pending:
                part = pending.pop()
                calls += 1
                try:
                    outputs = self._read_checked(part)
                except SentiforgeError:
                    raise
                except BatchError as error:
                    outputs = [NoAnswer(str(error))] * len(part)
                except (Exception, SystemExit) as error:  # a tool can raise anything
                    if len(part) > 1 and calls + len(pending) + 2 <= CALLS_PER_BATCH:
                        pending += [part[len(part) // 2 :], part[: len(part) // 2]]
                        continue
                    outputs = [NoAnswer(f"The tool crashed: {describe(error)}")] * len(part)
                for request, output in zip(part, outputs, strict=True):
                    yield self._reply(request, output)

    def _read_checked(self, requests: Sequence[Request]) -> Sequence[Any]:
        outputs = self.read(requests)
        if len(outputs) != len(requests):
            raise BatchError(
                f"The tool gave {len(outputs)} outputs for {len(requests)} texts. "
                "It must give exactly one for each"
            )
        return outputs

    def _reply(self, request: Request, output: Any) -> Reply:
        if not isinstance(output, NoAnswer):
            try:
                return Reply(request.id, self.write(output, request))
            except NoAnswer as error:
                output = error
        outcome = "too_long" if isinstance(output, TooLong) else "failed"
        return Reply(request.id, outcome=outcome, error=str(output))
