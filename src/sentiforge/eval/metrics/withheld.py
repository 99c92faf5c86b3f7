"""What can be checked without gold: that each item has a reply, and that the reply parses."""

import logging

from sentiforge.eval.extract import extract
from sentiforge.eval.extract.polarity import extract_polarity
from sentiforge.eval.metrics.base import Rubric, Verdict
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
