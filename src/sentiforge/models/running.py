"""Runs a model over a release's items into a prediction file, and estimates a run's cost."""

import logging
import time
from collections import Counter
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from sentiforge.core.errors import UsageError
from sentiforge.core.release import Progress, Release, Where, no_progress
from sentiforge.eval.spend import Spend, sent_usage, total_spend
from sentiforge.eval.systems import entries_file
from sentiforge.models.base import ChatFunction, Reply, TokenCounts
from sentiforge.models.counting import MIN_LABELLED, EntryCounter
from sentiforge.models.jobs import Job, make_job, unfinished
from sentiforge.models.ledger import Ledger, given_prices, open_ledger, read_ledger
from sentiforge.records import ReplyRow

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunSummary:
    """Over all the selected items, whichever run answered them."""

    path: Path
    outcomes: Counter[str]
    errors: Counter[str]
    usage: Counter[str]
    labelled: float | None = None
    """Where answers are counted, the share of the distinct entries that got a usable label."""
    spend: Spend = field(default_factory=Spend)
    """Over the whole file, and its entries' labelling."""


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
    model: str | ChatFunction,
    out: str | Path,
    *,
    where: Where | None = None,
    limit: int | None = None,
    progress: Progress = no_progress,
    input_price: float | None = None,
    output_price: float | None = None,
    cached_price: float | None = None,
    **options: Any,
) -> RunSummary:
    """Append a reply for each item that `out` lacks. `options` are the command's flags.

    Prices are for a million tokens. They apply to the whole file, which keeps them.
    """
    job = make_job(release, model, where, limit, options)
    path = _checked_output(out, job.release)
    prices = given_prices(input_price, output_price, cached_price)
    share = None
    with open_ledger(path, job.settings) as ledger:
        ledger.set_prices(prices)
        if job.counter is None:
            _ask(job, ledger, "Running", progress)
            asked = ledger
        else:
            with open_ledger(entries_file(path), job.settings) as asked:
                asked.set_prices(ledger.prices)
                ledger.set_prices(asked.prices)
                _ask(job, asked, "Labelling entries", progress)
            share = _count(job, job.counter, asked, ledger, progress)
    rows = [ledger.rows[item["id"]] for item in job.items]
    usage: Counter[str] = Counter()
    selected = {item["id"] for item in job.asked}
    for row in asked.attempts:
        if row["id"] in selected:
            usage.update(sent_usage(row))
    errors = Counter(row["error"] for row in rows if "error" in row)
    outcomes = Counter(row["outcome"] for row in rows)
    return RunSummary(path, outcomes, errors, usage, share, total_spend(ledger.attempts))


def _count(
    job: Job,
    counter: EntryCounter,
    entries: Ledger,
    ledger: Ledger,
    progress: Progress,
) -> float:
    """Write the counted answers, and give the share of entries labelled."""
    asked, spent = entries.rows, total_spend(entries.attempts)
    labels, left = counter.read_labels(asked), unfinished(job.items, ledger.rows)
    by_sample = counter.share_labelled(labels)
    shares = {item["id"]: by_sample[item["sample_id"]] for item in job.items}
    replies = counter.replies(left, asked, labels)
    _record(replies, len(left), ledger, "Counting", progress, shares, spent)
    if spent.cost is not None and not any("labelling" in row for row in ledger.attempts):
        # A finished file that did not record its labelling has no new row to do so.
        *before, last = ledger.attempts
        ledger.rewrite([*before, {**last, "labelling": spent._asdict()}])
    if any(
        x < MIN_LABELLED and ledger.rows[key]["outcome"] == "answered" for key, x in shares.items()
    ):
        log.warning(
            "The file holds counts over mostly unlabelled samples, which score as valid. "
            "Delete it, keep its .entries file, and run again."
        )
    return sum(found is not None for found in labels.values()) / len(labels)


def _ask(job: Job, ledger: Ledger, step: str, progress: Progress) -> None:
    requests = job.requests(ledger.rows)
    if written := len(job.asked) - len(requests):
        log.info("%s of %s replies are already written.", f"{written:,}", f"{len(job.asked):,}")
    if requests:
        _record(job.model.answer(requests), len(requests), ledger, step, progress)


def _record(
    replies: Generator[Reply, None, None],
    total: int,
    ledger: Ledger,
    step: str,
    progress: Progress,
    labelled: Mapping[str, float] | None = None,
    labelling: Spend | None = None,
) -> None:
    progress(step, 0, total)
    start, recorded = time.perf_counter(), 0.0
    with closing(replies):
        for done, reply in enumerate(replies, 1):
            row = {k: v for k, v in reply._asdict().items() if v or k == "prediction"}
            if labelled:
                row["labelled"] = labelled[reply.id]
            if labelling and done == 1:
                row["labelling"] = labelling._asdict()
            elapsed = round(time.perf_counter() - start, 6)
            row["seconds"], recorded = round(elapsed - recorded, 6), elapsed
            ledger.append(cast(ReplyRow, row))
            progress(step, done, total)


def estimate_run(
    release: str | Path | Release,
    model: str | ChatFunction,
    out: str | Path | None = None,
    *,
    where: Where | None = None,
    limit: int | None = None,
    **options: Any,
) -> RunEstimate:
    """What `run` would send, without sending or writing anything."""
    job = make_job(release, model, where, limit, options)
    out = entries_file(out) if out and job.counter else out
    requests = job.requests(read_ledger(Path(out), job.settings)[0] if out else {})
    tokens = job.model.count_tokens(requests)
    too_long = set(tokens.too_long or ())
    budget = sum(request.max_tokens for request in requests if request.id not in too_long)
    return RunEstimate(len(requests), len(job.asked) - len(requests), tokens, budget)


def _checked_output(out: str | Path, release: Release) -> Path:
    path = Path(out)
    if path.suffix.lower() != ".jsonl":
        raise UsageError("a run writes JSON lines", path=path, remedy="End --out with .jsonl")
    if release.path and path.resolve().is_relative_to(release.path.resolve()):
        raise UsageError("this is inside the release", path=path, remedy="Choose another --out")
    return path
