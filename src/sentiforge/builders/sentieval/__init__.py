"""Many sentiment tasks, each asked under varied instructions."""

from itertools import chain

from sentiforge.builders.checks import text_dataset_faults, text_faults
from sentiforge.builders.sentieval.amending import amend_sentieval
from sentiforge.builders.sentieval.baselines import GUESSERS
from sentiforge.builders.sentieval.builder import build_sentieval
from sentiforge.builders.sentieval.metrics import SentiEvalRubric
from sentiforge.builders.sentieval.options import SentiEvalOptions
from sentiforge.core.release import Benchmark, LimitRule, Release, register
from sentiforge.records import Item


def _limit_rule(release: Release) -> LimitRule:
    """Builds that differ only in wording keep the same rows."""
    options = release.manifest.get("options", {})
    if options.get("shots") is None and options.get("instructions") != "all":
        return LimitRule()

    def case(item: Item) -> str:
        # Not `row`, which a release without answers lacks.
        return f"{item['dataset']}\n{item['target']}\n{item['text']}"

    return LimitRule(case, case, wording_columns=["shots"])


register(
    Benchmark(
        name="sentieval",
        options=SentiEvalOptions,
        build=build_sentieval,
        check=lambda release, _: chain(text_faults(release), text_dataset_faults(release)),
        rubric=lambda release, _: SentiEvalRubric(release),
        baselines=GUESSERS,
        relabel=amend_sentieval,
        limit_rule=_limit_rule,
    )
)
