"""`baseline:` systems, which need no model."""

from collections.abc import Generator, Sequence

from sentiforge.errors import UsageError
from sentiforge.models.base import Model, ModelOptions, Reply, Request, TokenCounts
from sentiforge.records import Row
from sentiforge.release import Release


class Baseline(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        self._name, self._seed = name, options.seed

    def prepare(self, release: Release) -> None:
        guessers = release.declaration.baselines()
        if self._name not in guessers:
            raise UsageError(
                f"{release.benchmark} has no baseline {self._name!r}",
                remedy=f"Choose from: {', '.join(guessers)}",
            )
        self._guesser = guessers[self._name]
        if release.withheld and self._guesser.needs_gold:
            raise UsageError(f"baseline:{self._name} needs the answers, which are withheld")
        self._release = release

    def settings(self) -> Row:
        return {"seed": self._seed} if self._guesser.seeded else {}

    def answer(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        replies = self._guesser.guess(self._release, **self.settings())
        return (Reply(request.id, replies[request.id]) for request in requests)

    def count_tokens(self, requests: Sequence[Request]) -> TokenCounts:
        return TokenCounts(0, 0, (), exact=True)
