"""A seeded sample of wrong replies, small enough for one page."""

from typing import NamedTuple

from sentiforge.release import Row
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


def sample_failures(results: Results, topic: str) -> Failures:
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
            shown.append(
                Failure(
                    system,
                    item["id"],
                    str(item[topic]),
                    "wrong" if verdicts[item["id"]].outcome == "answered" else "unparsed",
                    _cut(item.get("question") or item["text"]),
                    _cut(item.get("target") or ""),
                    _cut(_gold(item)),
                    _cut(predictions.replies[item["id"]]),
                )
            )
    return Failures(Draws(0, "order").shuffled(shown[:MAX_FAILURES]), total)


def _gold(item: Row) -> str:
    return " or ".join(item.get("accepted") or [item["answer"]])


def _cut(text: str) -> str:
    """Keep both ends, since a long reply often gives its answer last."""
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters cut …] {text[-half:]}"
