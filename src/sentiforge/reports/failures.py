"""A seeded sample of wrong replies, small enough for one page."""

from typing import NamedTuple

from sentiforge.records import value_of
from sentiforge.reports.layout import Layout
from sentiforge.reports.results import Results
from sentiforge.seeding import Draws

MAX_FAILURES = 500
MAX_PER_SYSTEM = 50
MAX_CHARACTERS = 600


class Failure(NamedTuple):
    system: str
    id: str
    topic: str
    outcome: str
    text: str
    target: str
    gold: str
    reply: str


class Failures(NamedTuple):
    shown: list[Failure]
    total: int


def sample_failures(results: Results, layout: Layout) -> Failures:
    quota = max(1, min(MAX_PER_SYSTEM, MAX_FAILURES // len(results.submissions)))
    shown, total = [], 0
    for system, predictions in results.submissions.items():
        verdicts = results.scores.verdicts[system]
        wrong = [
            item
            for item in results.items
            if not verdicts[item["id"]].correct
            and verdicts[item["id"]].outcome in ("answered", "unparsed")
        ]
        total += len(wrong)
        for item in Draws(0, "failures", system).sample(wrong, min(quota, len(wrong))):
            text, target, gold = layout.failure(item)
            reply = predictions.replies[item["id"]]
            shown.append(
                Failure(
                    system,
                    item["id"],
                    str(value_of(item, layout.topic)),
                    "wrong" if verdicts[item["id"]].outcome == "answered" else "unparsed",
                    *(_cut(part or "") for part in (text, target, gold, reply)),
                )
            )
    return Failures(Draws(0, "order").shuffled(shown[:MAX_FAILURES]), total)


def _cut(text: str) -> str:
    """Keep both ends, since a long reply often gives its answer last."""
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters cut …] {text[-half:]}"
