"""Finds a release's rubric. Without gold, it checks only that each reply is there and parses."""

import logging

from sentiforge.core.errors import UsageError
from sentiforge.core.metrics import Rubric, Verdict
from sentiforge.core.release import Release, benchmarks
from sentiforge.eval.extract import extract
from sentiforge.eval.extract.polarity import extract_polarity
from sentiforge.records import Item

log = logging.getLogger(__name__)


class WithheldRubric(Rubric):
    metrics = ()

    def __init__(self, signed_scores: bool) -> None:
        self._takes_numbers = signed_scores
        log.warning(
            "This release's answers are withheld, so it cannot score a file: only format and "
            "coverage are checked. Send the file to the release's maintainer."
        )

    def stratum(self, item: Item) -> str:
        return ""

    def judge(self, item: Item, reply: str, *, strict: bool, cut: bool = False) -> Verdict:
        parsed: str | list[list[str]] | None
        if self._takes_numbers:
            parsed = extract_polarity(
                reply, item["choices"], neutral_band=0, strict=strict, cut=cut
            )
        else:
            parsed = extract(reply, item["answer_type"], item["choices"], strict=strict, cut=cut)
        return Verdict("unparsed") if parsed is None else Verdict("answered", parsed)


def rubric_for(release: Release, neutral_band: float | None = None) -> Rubric:
    declaration = release.declaration
    if release.withheld:
        return WithheldRubric(declaration.signed_scores)
    if neutral_band is not None and not declaration.signed_scores:
        takers = " and ".join(name for name, x in benchmarks().items() if x.signed_scores)
        raise UsageError(
            f"a neutral band applies only to {takers}, and this release is {release.benchmark}",
            remedy="Leave out --neutral-band",
        )
    return declaration.rubric(release, neutral_band or 0.0)
