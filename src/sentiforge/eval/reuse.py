"""Says when an own corpus is too small for its intervals to hold for new texts."""

from sentiforge.entry_lines import samples_per_text
from sentiforge.eval.judging import Judged

REUSE_THAT_MATTERS = 1.5
"""Samples for each text. From about here, the corpus's luck weighs as much as the draws'."""


def reuse_notes(judged: Judged) -> list[str]:
    """Resampling takes samples as independent, yet a tool repeats its mistake on each copy."""
    release = judged.release
    if "corpus" not in release.manifest.get("options", {}) or not release.entries:
        return []
    scored = {item["sample_id"] for item in judged.items}
    uses = samples_per_text(x for x in release.entries if x["sample_id"] in scored)
    texts, total = len(uses), uses.total()
    if total < REUSE_THAT_MATTERS * texts:
        return []
    return [
        f"The samples reuse {texts:,} texts {total / texts:.1f} times each on average, so "
        "intervals and verdicts hold only for those texts. On new ones a small gap may vanish or "
        "reverse. More samples cannot settle that: label more texts, or build with --disjoint."
    ]
