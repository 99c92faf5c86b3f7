"""Runs a model over a release's items into a prediction file, and estimates a run's cost."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentiforge.artifacts.reading import open_release
from sentiforge.errors import UsageError
from sentiforge.eval.ledger import open_ledger, read_ledger
from sentiforge.eval.models import load_model
from sentiforge.eval.models.base import Model, ModelOptions, Request, TokenCounts
from sentiforge.release import Progress, Release, Row, Where, no_progress

log = logging.getLogger(__name__)

SHORT_ANSWER_TOKENS = 20
LONG_ANSWER_TOKENS = 256
REASONING_TOKENS = 8_192


@dataclass(frozen=True)
class RunSummary:
    """Over all the selected items, whichever run answered them."""

    path: Path
    outcomes: Counter[str]
    errors: Counter[str]
    usage: Counter[str]


@dataclass(frozen=True)
class RunEstimate:
    """Over the selected items that the file does not hold yet."""

    items: int
    already_written: int
    tokens: TokenCounts
    most_output_tokens: int

    def cost(self, input_price: float, output_price: float, cached_price: float) -> float:
        """At prices for a million tokens, with every reply as long as its budget."""
        fresh, cached = self.tokens.with_reuse, self.tokens.prompt - self.tokens.with_reuse
        output = self.most_output_tokens * output_price
        return (fresh * input_price + cached * cached_price + output) / 1e6


def run(
    release: str | Path | Release,
    model: str,
    out: str | Path,
    *,
    where: Where | None = None,
    limit: int | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> RunSummary:
    """Append a reply for each item that `out` lacks. `options` are `ModelOptions` fields."""
    job = _Job.make(release, model, where, limit, options)
    path = _checked_output(out, job.release)
    with open_ledger(path, job.settings) as ledger:
        requests = job.requests(ledger.rows)
        if written := len(job.items) - len(requests):
            log.info("%s already holds %s of the items.", path, f"{written:,}")
        if requests:
            progress("Running", 0, len(requests))
            with closing(job.model.answer(requests)) as replies:
                for done, reply in enumerate(replies, 1):
                    row = reply._asdict()
                    ledger.append({k: v for k, v in row.items() if v or k == "prediction"})
                    progress("Running", done, len(requests))
    rows = [ledger.rows[item["id"]] for item in job.items]
    usage: Counter[str] = Counter()
    for row in rows:
        usage.update(row.get("usage"))
    errors = Counter(row["error"] for row in rows if "error" in row)
    return RunSummary(path, Counter(row["outcome"] for row in rows), errors, usage)


def estimate_run(
    release: str | Path | Release,
    model: str,
    out: str | Path | None = None,
    *,
    where: Where | None = None,
    limit: int | None = None,
    **options: Any,
) -> RunEstimate:
    """What `run` would send, without sending or writing anything."""
    job = _Job.make(release, model, where, limit, options)
    requests = job.requests(read_ledger(Path(out), job.settings)[0] if out else {})
    tokens = job.model.count_tokens(requests)
    too_long = set(tokens.too_long or ())
    budget = sum(request.max_tokens for request in requests if request.id not in too_long)
    return RunEstimate(len(requests), len(job.items) - len(requests), tokens, budget)


@dataclass(frozen=True)
class _Job:
    release: Release
    items: Sequence[Row]
    model: Model
    options: ModelOptions
    settings: Row

    @staticmethod
    def make(
        release: str | Path | Release, spec: str, where: Where | None, limit: int | None, given: Row
    ) -> "_Job":
        options = ModelOptions(**given)
        model = load_model(spec, options)
        opened = open_release(release, entries=False)
        settings = {
            # Withheld or not, one build has one set of prompts.
            "release": opened.manifest.get("private_fingerprint", opened.fingerprint),
            **model.settings(),
            "model": spec,
            "max_tokens": options.max_tokens,
        }
        return _Job(opened, opened.select(where, limit), model, options, settings)

    def requests(self, written: Mapping[str, Row]) -> list[Request]:
        return [
            Request(item["id"], item["context"], item["query"], self._budget(item))
            for item in self.items
            if item["id"] not in written or written[item["id"]]["outcome"] == "failed"
        ]

    def _budget(self, item: Row) -> int:
        if self.options.max_tokens:
            return self.options.max_tokens
        if self.options.reasoning_effort not in (None, "none"):
            return REASONING_TOKENS
        if item["answer_type"] == "tuples" or item.get("prompt_style") == "explain":
            return LONG_ANSWER_TOKENS
        # A user's label can be long, and a token can be as short as a byte.
        return max([SHORT_ANSWER_TOKENS, *(len(label.encode()) + 4 for label in item["choices"])])


def _checked_output(out: str | Path, release: Release) -> Path:
    path = Path(out)
    if path.suffix.lower() != ".jsonl":
        raise UsageError("a run writes JSON lines", path=path, remedy="End --out with .jsonl")
    if release.path and path.resolve().is_relative_to(release.path.resolve()):
        raise UsageError("this is inside the release", path=path, remedy="Choose another --out")
    return path
