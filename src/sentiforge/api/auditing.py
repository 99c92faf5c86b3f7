"""Audits tools on the rows of a user's own table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sentiforge.audit.data import AuditData
from sentiforge.audit.decision import AuditDecision, decide, read_needs
from sentiforge.audit.estimates import Estimates, estimate
from sentiforge.audit.labelling import Labelling
from sentiforge.audit.options import Thresholds, read_options, read_tools
from sentiforge.core.release import Progress, as_frame, no_progress
from sentiforge.eval.requirements import Required
from sentiforge.records import AuditRow, PairRow

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Audit:
    decision: AuditDecision
    estimates: Estimates = field(repr=False)
    data: AuditData = field(repr=False)

    @property
    def rows(self) -> list[AuditRow]:
        return self.estimates.rows

    @property
    def pairs(self) -> list[PairRow]:
        return self.estimates.pairs

    def to_pandas(self) -> "DataFrame":
        """The `rows`."""
        return as_frame(self.rows)


def audit(
    table: Any,
    *,
    tools: Sequence[str] | str = (),
    thresholds: Thresholds = None,
    require: Required = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Audit:
    """`table` is a file, a Hub id or a DataFrame, and `options` are the command's flags."""
    labelling = Labelling(read_tools(tools, thresholds), *read_options(table, options))
    needs = read_needs(require, labelling.labels.names)
    data = labelling.data(progress)
    del labelling  # It holds every cell of the table.
    estimates = estimate(data)
    return Audit(decide(estimates, needs), estimates, data)
