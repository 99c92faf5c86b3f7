"""`baseline:` systems, which need no model."""

from collections.abc import Generator, Sequence

from sentiforge.errors import UsageError
from sentiforge.models.base import Model, ModelOptions, Reply, Request, TokenCounts
from sentiforge.models.baselines import trivial as baselines
from sentiforge.release import Release, Row

_FOR_ANY = ("constant", "random", "gold")
_FOR_AGGREGATION = ("paper", "blind", "majority")
_WITHOUT_GOLD = ("random", "paper")


class Baseline(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        if name not in _FOR_ANY + _FOR_AGGREGATION:
            remedy = f"Choose from: {', '.join(_FOR_ANY + _FOR_AGGREGATION)}"
            raise UsageError(f"there is no baseline {name!r}", remedy=remedy)
        self._name, self._seed = name, options.seed

    def prepare(self, release: Release) -> None:
        if release.withheld and self._name not in _WITHOUT_GOLD:
            raise UsageError(f"baseline:{self._name} needs the answers, which are withheld")
        if self._name in _FOR_AGGREGATION and "question_id" not in release.items[0]:
            raise UsageError(
                f"baseline:{self._name} answers only aggregation questions",
                remedy=f"Choose from: {', '.join(_FOR_ANY)}",
            )
        self._release = release

    def settings(self) -> Row:
        return {"seed": self._seed} if self._name == "random" else {}

    def answer(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        if self._name == "random":
            replies = baselines.random(self._release, self._seed)
        else:
            replies = getattr(baselines, self._name)(self._release)
        return (Reply(request.id, replies[request.id]) for request in requests)

    def count_tokens(self, requests: Sequence[Request]) -> TokenCounts:
        return TokenCounts(0, 0, (), exact=True)
