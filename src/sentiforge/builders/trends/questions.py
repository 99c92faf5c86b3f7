"""A feed's questions. Each has its gold from exact arithmetic, and a query that gives it again."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from sentiforge.builders.trends.posts import Post
from sentiforge.core.periods import Period, period_of
from sentiforge.core.seeding import Draws
from sentiforge.core.sql import format_answer, literal

MIN_POSTS = 20
"""In a slice that is asked about, so that one post moves a share by no more than its tolerance."""
SHARE_TOLERANCE = 5
LEAD = 5
"""In points: by how much a winner leads, and under how much a share has held."""
CLEAR_OF_THE_LINE = 2
"""A change is asked about only if it is this many points from `LEAD`."""
CHANGES = ("rose", "fell", "held")
MAX_CHOICES = 12
QUOTAS = {"share": 4, "count": 6, "change": 6, "ranking": 4, "peak": 4}
_TRIES = 60


class Slice(NamedTuple):
    period: Period | None
    segment: str | None

    @property
    def rows(self) -> str:
        tests = []
        if self.period:
            tests.append(f"date BETWEEN '{self.period.first}' AND '{self.period.last}'")
        if self.segment:
            tests.append(f"segment = {literal(self.segment)}")
        return f"FROM entries WHERE {' AND '.join(tests)}"


class Question(NamedTuple):
    type: str
    label: str
    where: Slice
    answer: str
    sql: str
    choices: tuple[str, ...] = ()
    highest: bool = True
    earlier: Period | None = None

    @property
    def answer_type(self) -> str:
        return {"share": "percentage", "count": "number"}.get(self.type, "label")


def tolerance(answer_type: str, answer: str) -> float | None:
    if answer_type == "number":
        return max(int(answer) / 10, 1.0)
    return float(SHARE_TOLERANCE) if answer_type == "percentage" else None


class Asker:
    """Draws questions at random, and keeps each whose answer is clear."""

    def __init__(self, feed: Sequence[Post], unit: str, draws: Draws) -> None:
        self._feed, self._draws = feed, draws
        self._posts: Counter[Slice] = Counter()
        self._hits: Counter[tuple[Slice, str]] = Counter()
        cells = Counter((period_of(x.date, unit), x.segment, x.labels) for x in feed if x.date)
        for (period, segment, labels), count in cells.items():
            for where in map(Slice._make, dict.fromkeys(product((period, None), (segment, None)))):
                self._posts[where] += count
                self._hits.update({(where, label): count for label in labels})
        self._slices = [x for x, n in self._posts.items() if n >= MIN_POSTS and any(x)]

    def ask(self, followed: str) -> list[Question]:
        """First the share of the label `followed` period by period, then the quotas."""
        series = self._window([x for x in self._slices if not x.segment])
        asked = {question.sql: question for question in (self._share(followed, x) for x in series)}
        makers: dict[str, Callable[[str, Slice], Question | None]] = {
            "share": self._share,
            "count": self._count,
            "change": self._change,
            "ranking": self._ranking,
            "peak": self._peak,
        }
        for kind, quota in QUOTAS.items():
            wanted = len(asked) + quota
            for label, where in self._candidates():
                if len(asked) < wanted and (question := makers[kind](label, where)):
                    asked.setdefault(question.sql, question)
        return list(asked.values())

    def _candidates(self) -> Iterator[tuple[str, Slice]]:
        """Labels as often as they occur, and periods, segments and both equally often."""
        shapes: dict[tuple[bool, ...], list[Slice]] = {}
        for where in self._slices:
            shapes.setdefault(tuple(map(bool, where)), []).append(where)
        for _ in range(_TRIES if shapes else 0):
            if labels := self._draws.choice(self._feed).labels:
                where = self._draws.choice(self._draws.choice(list(shapes.values())))
                yield self._draws.choice(labels), where

    def _points(self, label: str, where: Slice) -> Fraction:
        return Fraction(100 * self._hits[where, label], self._posts[where])

    def _window(self, slices: Sequence[Slice]) -> Sequence[Slice]:
        start = self._draws.below(max(len(slices) - MAX_CHOICES, 0) + 1)
        return slices[start : start + MAX_CHOICES]

    def _share(self, label: str, where: Slice) -> Question:
        answer = format_answer(self._points(label, where), "percentage")
        return Question("share", label, where, answer, _share_sql(label, where))

    def _count(self, label: str, where: Slice) -> Question:
        sql = f"SELECT SUM({_has(label)}) {where.rows}"
        return Question("count", label, where, str(self._hits[where, label]), sql)

    def _change(self, label: str, where: Slice) -> Question | None:
        others = [x for x in self._slices if x.period and x.segment == where.segment and x != where]
        if not (where.period and others):
            return None
        before, after = sorted((where, self._draws.choice(others)))
        change = self._points(label, after) - self._points(label, before)
        if abs(abs(change) - LEAD) < CLEAR_OF_THE_LINE:
            return None
        answer = "held" if abs(change) < LEAD else "rose" if change > 0 else "fell"
        counts = f"SELECT SUM({_has(label)}) AS hits, COUNT(*) AS n"
        # In whole numbers, so that a change of exactly 5 points is not at rounding's mercy.
        gap, line = "100 * (b.hits * a.n - a.hits * b.n)", f"{LEAD} * a.n * b.n"
        sql = (
            f"SELECT CASE WHEN {gap} >= {line} THEN 'rose' WHEN {gap} <= -{line} THEN 'fell' "
            f"ELSE 'held' END FROM ({counts} {before.rows}) AS a, ({counts} {after.rows}) AS b"
        )
        return Question("change", label, after, answer, sql, CHANGES, earlier=before.period)

    def _ranking(self, label: str, where: Slice) -> Question | None:
        rivals = [x for x in self._slices if x.segment and x.period == where.period]
        largest = sorted(rivals, key=lambda x: (-self._posts[x], x))[:MAX_CHOICES]
        named = {str(x.segment): x for x in sorted(largest)}
        return self._winner("ranking", label, where._replace(segment=None), named)

    def _peak(self, label: str, where: Slice) -> Question | None:
        rivals = self._window([x for x in self._slices if x.period and x.segment == where.segment])
        named = {x.period.name: x for x in rivals if x.period}
        return self._winner("peak", label, where._replace(period=None), named)

    def _winner(
        self, kind: str, label: str, where: Slice, rivals: dict[str, Slice]
    ) -> Question | None:
        highest = bool(self._draws.below(2))
        points = {name: self._points(label, each) for name, each in rivals.items()}
        ranked = sorted(points, key=points.__getitem__, reverse=highest)
        if len(ranked) < 2 or abs(points[ranked[0]] - points[ranked[1]]) < LEAD:
            return None
        rows = " UNION ALL ".join(
            f"SELECT {literal(name)} AS choice, ({_share_sql(label, each)}) AS share"
            for name, each in rivals.items()
        )
        sql = f"SELECT choice FROM ({rows}) ORDER BY share{' DESC' * highest}, choice LIMIT 1"
        return Question(kind, label, where, ranked[0], sql, tuple(rivals), highest)


def _has(label: str) -> str:
    return f"EXISTS (SELECT 1 FROM labels WHERE entry = entries.entry AND label = {literal(label)})"


def _share_sql(label: str, where: Slice) -> str:
    return f"SELECT 100.0 * SUM({_has(label)}) / COUNT(*) {where.rows}"
