"""Corrects labels, and checks again that each question's answer is as clear as a build requires."""

import logging
from dataclasses import replace

from sentiforge.builders.amending import relabel_entries
from sentiforge.builders.trends.questions import CLEAR_OF_THE_LINE, LEAD, tolerance
from sentiforge.core.release import Release
from sentiforge.core.sql import SampleDatabase
from sentiforge.records import Amended, Item
from sentiforge.tables import Table

log = logging.getLogger(__name__)


def amend_trends(release: Release, table: Table) -> Amended:
    """A tie is refused. A close call has one right answer, so it stays, and is listed."""
    close = set(release.manifest.get("close_calls", ()))

    def review(item: Item, database: SampleDatabase) -> Item | None:
        def holds(sql: str) -> bool:
            return database.answer(sql, "yes_no") == "yes"

        close.discard(item["id"])
        sql = item["sql"] or ""
        if item["question_type"] == "change":
            if holds(_near_the_line(sql)):
                close.add(item["id"])
        elif item["answer_type"] == "label":
            if holds(_lead_is_under(sql, 1e-9)):
                return None
            if holds(_lead_is_under(sql, LEAD - 1e-9)):
                close.add(item["id"])
        return {**item, "tolerance": tolerance(item["answer_type"], item["answer"])}

    amended = relabel_entries(release, table, review)
    if close:
        log.warning(
            "Questions that are now closer calls than a build would ask: %s, such as %s. Each "
            "still has one right answer. The manifest lists them under close_calls.",
            *(f"{len(close):,}", min(close)),
        )
    return replace(amended, details={"close_calls": sorted(close)})


def _near_the_line(change_sql: str) -> str:
    counts = change_sql.partition(" END FROM ")[2]
    distance = f"ABS(100 * ABS(b.hits * a.n - a.hits * b.n) - {LEAD} * a.n * b.n)"
    return f"SELECT {distance} < {CLEAR_OF_THE_LINE} * a.n * b.n FROM {counts}"


def _lead_is_under(winner_sql: str, points: float) -> str:
    best = winner_sql.replace("SELECT choice", "SELECT share", 1)
    return f"SELECT ABS(({best}) - ({best} OFFSET 1)) < {points}"
