"""The two halves of a trends prompt."""

from collections.abc import Sequence
from functools import lru_cache

from sentiforge.builders.trends.posts import Stock
from sentiforge.builders.trends.questions import LEAD, Question
from sentiforge.core.periods import Period
from sentiforge.core.seeding import Draws
from sentiforge.core.text import BULLET, end_marker
from sentiforge.records import EntryRow
from sentiforge.templates import listed, load_yaml, quote, render


def entry_block(entries: Sequence[EntryRow]) -> str:
    return "\n".join(
        f"{BULLET}{entry['date']} {_tags(entry['segment'], entry['target'])}{entry['text']}"
        for entry in entries
    )


@lru_cache(maxsize=1024)
def _tags(segment: str | None, target: str | None) -> str:
    return (f"[{quote(segment)}] " if segment else "") + (
        f"(target: {quote(target)}) " if target else ""
    )


def write_context(stock: Stock, unit: str, entries: Sequence[EntryRow]) -> str:
    block = entry_block(entries)
    return render(
        "trends/context.j2",
        schema=stock.schema,
        noun=stock.segment_noun if entries[0]["segment"] else None,
        unit=unit,
        size=len(entries),
        block=block,
        end_marker=end_marker(block),
    )


def word(question: Question, stock: Stock, unit: str, draws: Draws) -> str:
    wording = load_yaml("trends/questions.yaml")

    def during(period: Period | None) -> str:
        return str(wording["during"][unit].format(period.name)) if period else ""

    period, segment = question.where
    within = f" for {quote(segment)}" if segment else ""
    text: str = draws.choice(wording[question.type])
    return text.format(
        label=quote(question.label),
        where=f"{within} {during(period)}".rstrip(),
        within=within,
        earlier=question.earlier and wording["named"][unit].format(question.earlier.name),
        later=period and wording["named"][unit].format(period.name),
        most="highest" if question.highest else "lowest",
        noun=stock.segment_noun,
        unit=unit,
        lead=LEAD,
    )


def write_query(text: str, question: Question) -> str:
    choices = listed(question.choices)
    return render("trends/query.j2", question=text, kind=question.type, choices=choices)
