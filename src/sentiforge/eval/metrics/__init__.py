"""What each benchmark is scored on."""

from sentiforge.errors import UsageError
from sentiforge.eval.metrics.base import Rubric
from sentiforge.eval.metrics.withheld import WithheldRubric
from sentiforge.release import Release, declarations


def rubric_for(release: Release, neutral_band: float | None = None) -> Rubric:
    declaration = release.declaration
    if release.withheld:
        return WithheldRubric(declaration.signed_scores)
    if neutral_band is not None and not declaration.signed_scores:
        takers = " and ".join(name for name, x in declarations().items() if x.signed_scores)
        raise UsageError(
            f"a neutral band applies only to {takers}, and this release is {release.benchmark}",
            remedy="Leave out --neutral-band",
        )
    return declaration.rubric(release, neutral_band or 0.0)
