"""Which tool to use, and whether any meets the needs of `--require`, in a few plain sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sentiforge.audit.estimates import Estimates
from sentiforge.core.errors import UsageError
from sentiforge.core.release import grouped
from sentiforge.core.text import printable
from sentiforge.corpora.labels import listed, name_key
from sentiforge.eval.requirements import (
    BEST_FIRST,
    ROUNDING,
    Outcome,
    Required,
    read_bound,
    split_requirements,
)
from sentiforge.records import AuditRow

RATES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "precision": "precision",
    "recall": "recall",
}
SHARES = {"share": "share", "corrected_share": "corrected share"}
METRICS = (*RATES, "bias_points", *SHARES)
USEFUL_LEAD = 0.05
"""Of the floor's errors. A tool that could at best avoid fewer is not worth more labels."""


class Need(NamedTuple):
    metric: str
    label: str | None
    """None means every label, or a metric of the whole tool."""
    direction: str
    bound: float

    def __str__(self) -> str:
        if self.metric == "bias_points":
            what = f"the {self.label!r} share" if self.label else "shares"
            return f"{what} within {self.bound:g} point{'s' * (self.bound != 1)}"
        bound = f"{self.direction} {self.bound * (100 if self.metric in RATES else 1):g}%"
        labels = repr(self.label) if self.label else "every label"
        whole = self.metric in ("accuracy", "macro_f1")
        return f"{(RATES | SHARES)[self.metric]} of {bound}{f' for {labels}' * (not whole)}"

    def slack(self, value: float) -> float:
        """How far a value is on the right side of the bound."""
        return value - self.bound if self.direction == "at least" else self.bound - abs(value)


CLOSE_SHARES = Need("bias_points", None, "within", 5)
"""What the sentences weigh shares against, where nothing is required."""


def read_needs(require: Required, labels: Sequence[str]) -> list[Need]:
    if isinstance(require, Mapping):  # A share's value may start with its sign.
        require = [f"{k}{'=' * (str(v)[:1] not in '<>')}{v}" for k, v in require.items()]
    needs: dict[tuple[str, str | None, str], Need] = {}
    for name, sign, value in split_requirements(require):
        metric, _, asked = map(str.strip, name.partition(":"))
        if (metric := metric.lower().replace("-", "_")) not in METRICS:
            remedy = f"Choose from: {', '.join(METRICS)}"
            raise UsageError(f"an audit has no metric {metric!r}", remedy=remedy)
        label = next((x for x in labels if name_key(x) == name_key(asked)), None)
        if asked and metric in ("accuracy", "macro_f1"):
            raise UsageError(f"{metric} is over all labels", remedy=f"Require recall:{asked}")
        if asked and not label:
            raise UsageError(
                f"no row has the label {asked!r}", remedy=f"Name one of {listed(labels)}"
            )
        direction = "at most" if metric in SHARES and sign == "<=" else "at least"
        direction = "within" if metric == "bias_points" else direction
        if sign not in ("=", ">=" if direction == "at least" else "<="):
            remedy = f"Write {name}=VALUE, which means {direction} that value"
            raise UsageError(f"--require cannot use {sign} with {metric}", remedy=remedy)
        value = value.removesuffix("%") if metric in SHARES else value
        need = Need(
            metric, label, direction, read_bound(name, value, direction, is_rate=metric in RATES)
        )
        if needs.setdefault(need[:3], need) != need:
            raise UsageError(f"--require gives {name} two values", remedy="Keep one")
    return list(needs.values())


class Check(NamedTuple):
    verdict: Outcome
    slack: float
    row: AuditRow | None = None
    """For a need on every label, the one that does worst. None where there is no figure."""
    growth: float = math.inf
    """About how many times as many labels would settle it."""


@dataclass(frozen=True)
class AuditDecision:
    """Each list has the best by macro-F1 first. To beat the floor is always a need."""

    meets: list[str]
    undecided: list[str]
    short: list[str]
    needs: list[Need]
    more_labels: dict[str, int | None]
    """By undecided tool, about how many more rows to label. None if it is too near to say."""
    sentences: list[str] = field(repr=False)

    @property
    def outcome(self) -> Outcome:
        """That of the tool which does best."""
        return "meets" if self.meets else "undecided" if self.undecided else "short"

    def __str__(self) -> str:
        return " ".join(self.sentences)


def decide(estimates: Estimates, needs: list[Need]) -> AuditDecision:
    return _Judge(estimates, needs).decision()


class _Judge:
    def __init__(self, estimates: Estimates, needs: list[Need]) -> None:
        self.estimates, self.needs = estimates, needs
        overall = grouped((row for row in estimates.rows if row["by"] == "all"), "system")
        self.rows = {tool: grouped(rows, "metric") for tool, rows in overall.items()}
        # Not by accuracy, which rewards a tool for never giving a rare label.
        self.tools = sorted(self.rows, key=lambda x: -(self.rows[x]["macro_f1"][0]["value"] or 0))
        self.floor = {tool: self.against_floor(tool) for tool in self.tools}
        self.checks = {x: {need: self.check(x, need) for need in needs} for x in self.tools}

    def decision(self) -> AuditDecision:
        groups: dict[Outcome, list[str]] = {verdict: [] for verdict in BEST_FIRST}
        more = {}
        # Rows that were picked out vouch for no others.
        is_picked = not self.estimates.random_draw.passes
        doubt = [Check("undecided", 0)] if is_picked and self.needs else []
        for tool in self.tools:
            checks = [self.floor[tool], *self.checks[tool].values(), *doubt]
            groups[verdict := _worst(checks).verdict].append(tool)
            if verdict == "undecided":
                growth = max(x.growth for x in checks if x.verdict == "undecided")
                more[tool] = _more_rows(self.rows[tool]["accuracy"][0]["n"], growth)
        said = self.on_needs(groups, more) if self.needs else self.advice(groups, more)
        sentences = list(map(printable, said))
        if is_picked:
            sentences.append("The labelled rows are no random draw, so this may not hold for all.")
        return AuditDecision(
            groups["meets"], groups["undecided"], groups["short"], self.needs, more, sentences
        )

    def against_floor(self, tool: str) -> Check:
        gap = self.estimates.against_floor[tool]
        lead, low, high = gap["value"] or 0, gap["low"] or 0, gap["high"] or 0
        if gap["better"] == tool:
            return Check("meets", lead)
        # A lead of under half the interval's reach is what guessing often gets. But a guesser's
        # recalls add up to 1, so a tool that is clearly above that may only lack labels.
        reads = sum(row["low"] or 0 for row in self.rows[tool]["recall"]) > 1
        guesses = 2 * lead <= max(lead - low, 0) and not reads
        if guesses or high < USEFUL_LEAD * (1 - self.estimates.floor.accuracy):
            return Check("short", lead)
        return Check("undecided", lead, growth=((lead - low) / lead) ** 2 if lead else math.inf)

    def check(self, tool: str, need: Need) -> Check:
        rows = [x for x in self.rows[tool].get(need.metric, ()) if need.label in (None, x["label"])]
        checks = [_check_row(row, need) for row in rows] or [Check("undecided", -math.inf)]
        growth = max((x.growth for x in checks if x.verdict == "undecided"), default=math.inf)
        return _worst(checks)._replace(growth=growth)

    def advice(
        self, groups: Mapping[Outcome, list[str]], more: Mapping[str, int | None]
    ) -> Iterator[str]:
        best = (groups["meets"] or groups["undecided"] or self.tools)[0]
        if not groups["meets"]:
            yield f"{self.none('is', 'is not', best)} shown to beat {self.guess}."
            subject = f"The strongest, {best}," if self.tools[1:] else "It"
            yield f"{subject} is {self.record(best)}."
        elif len(self.tools) == 1:
            yield f"{best} beats {self.guess}."
            yield f"It is {self.record(best)}."
        else:
            which = "best" if best == self.tools[0] else "best that beats guessing"
            yield f"Of these tools, {best} is the {which}: it is {self.record(best)}."
            tied = [
                row["other"] if row["system"] == best else row["system"]
                for row in self.estimates.pairs
                if row["metric"] == "macro_f1"
                and not row["better"]
                and best in (row["system"], row["other"])
            ]
            if tied := [tool for tool in tied if tool in groups["meets"]]:
                yield f"Its lead over {_joined(tied)} could be chance."
        if best in more:
            yield self.what_next(more[best])
        if groups["meets"]:
            yield from self.on_shares(groups["meets"])
        elif (check := self.check(best, CLOSE_SHARES)).verdict == "short":
            yield f"Its share {self.figure(check)}."

    def on_shares(self, able: Sequence[str]) -> Iterator[str]:
        """Only of tools that beat the floor, since a guesser's shares can be right by luck."""
        checks = {tool: self.check(tool, CLOSE_SHARES) for tool in able}
        near = able[0] if checks[able[0]].verdict == "meets" else _nearest(checks)
        if checks[near].verdict == "short":
            among = " that beat guessing" * (len(able) < len(self.tools))
            yield f"{self.none('gets', 'does not get', 'It', among)} {CLOSE_SHARES}."
            yield f"{self.closest(near)} {self.figure(checks[near])}."
        elif checks[near].verdict == "meets":
            yield f"{near} gets {CLOSE_SHARES}."
        else:
            yield f"{near} may get {CLOSE_SHARES}: it {self.figure(checks[near])}."

    def on_needs(
        self, groups: Mapping[Outcome, list[str]], more: Mapping[str, int | None]
    ) -> Iterator[str]:
        wanted = _joined([str(need) for need in self.needs])
        if meets := groups["meets"]:
            yield f"{meets[0]} gets {wanted}."
            yield f"It is {self.record(meets[0])}."
            if meets[1:]:
                yield f"{_joined(meets[1:])} would do too."
        elif groups["undecided"]:
            tool = min(more, key=lambda x: more[x] or math.inf)
            yield f"The labels do not yet show whether {tool} gets {wanted}."
            if self.floor[tool].verdict != "meets":
                yield f"It is not yet shown to beat {self.guess}."
            unsettled = [x for x in self.checks[tool].values() if x.verdict == "undecided"]
            yield from (f"It {self.figure(check)}." for check in unsettled)
            is_fair = self.estimates.random_draw.passes and all(x.row for x in unsettled)
            yield self.what_next(more[tool]) if is_fair else _RANDOM
        else:
            yield from self.shortfall(wanted)

    def shortfall(self, wanted: str) -> Iterator[str]:
        able = [tool for tool in self.tools if self.floor[tool].verdict != "short"]
        missed = {
            tool: [(need, x) for need, x in self.checks[tool].items() if x.verdict == "short"]
            for tool in self.tools
        }
        if guessers := [tool for tool in self.tools if not missed[tool]]:
            # Their figures would pass, so it is the floor that needs saying.
            yield f"{self.none('meets', 'does not meet', self.tools[0])} the need for {wanted}."
        else:
            yield f"{self.none('gets', 'does not get', self.tools[0])} {wanted}."
        if failing := [tool for tool in able or self.tools if missed[tool]]:
            gaps = {x: sum(-c.slack / (need.bound or 1) for need, c in missed[x]) for x in failing}
            tool = min(failing, key=lambda x: (len(missed[x]), gaps[x]))
            rank = "closest" + " that beats guessing" * (0 < len(able) < len(self.tools))
            subject = tool if guessers and not able else self.closest(tool, rank)
            yield f"{subject} {_joined([self.figure(check) for _, check in missed[tool]])}."
        if not able:
            yield f"{self.none('is', 'is not', 'It')} shown to beat {self.guess}."
        elif guessers:
            yield f"{_joined(guessers)} cannot be shown to beat {self.guess}."

    def what_next(self, more: int | None) -> str:
        if more is None:
            return "That is too near the line for more labels to settle."
        rows = self.rows[self.tools[0]]
        if 0 < (left := rows["share"][0]["n"] - rows["accuracy"][0]["n"]) < more:
            return f"To settle it may take more rows than the {left:,} that are still unlabelled."
        return f"Label about {more:,} more rows, drawn at random, to settle it."

    @property
    def guess(self) -> str:
        label, accuracy = self.estimates.floor
        return f"calling every text {label!r}, which is right {_percent(accuracy)} of the time"

    def none(self, verb: str, negated: str, alone: str, among: str = "") -> str:
        several = len(self.tools) > 1
        return f"None of these tools{among} {verb}" if several else f"{alone} {negated}"

    def closest(self, tool: str, rank: str = "closest") -> str:
        return f"The {rank}, {tool}," if len(self.tools) > 1 else "It"

    def record(self, tool: str) -> str:
        """Accuracy never stands alone, since it hides a rare label that is always missed."""
        accuracy = self.rows[tool]["accuracy"][0]["value"] or 0
        worst = min(self.rows[tool]["recall"], key=lambda row: row["value"] or 0)
        found = f"{_percent(worst['value'] or 0)} of the {worst['label']!r} rows"
        return f"right {_percent(accuracy)} of the time, and finds {found}"

    def figure(self, check: Check) -> str:
        if (row := check.row) is None:
            return "has no corrected share, as the labelled rows are not a random draw"
        metric, label, value = row["metric"], row["label"], row["value"]
        if value is None:
            return f"never answers {label!r}" if metric == "precision" else "has no such figure"
        shown = (lambda x: f"{x:+.1f}") if metric == "bias_points" else _percent
        unit = 100 if metric in SHARES else 1
        ends = [shown(end / unit) for end in (row["low"], row["high"]) if end is not None]
        doubt = f" (95% interval {' to '.join(ends)})" * (
            check.verdict == "undecided" and bool(ends)
        )
        if metric == "bias_points":
            way = "high" if value > 0 else "low"
            return f"is {abs(value):.1f} points too {way} on {label!r}{doubt}"
        name = (RATES | SHARES)[metric]
        return f"has {name} of {shown(value / unit)}{f' for {label!r}' * bool(label)}{doubt}"


_RANDOM = "Label rows that are drawn at random."


def _check_row(row: AuditRow, need: Need) -> Check:
    value, low, high = row["value"], row["low"], row["high"]
    if value is None:
        return Check("short" if need.metric == "precision" else "undecided", -math.inf, row)
    if need.metric == "share":  # A count of every row.
        low = high = value
    slack = need.slack(value)
    if low is None or high is None:
        return Check("undecided", slack, row)
    # A bias is at its best at 0, which may lie inside the interval.
    least, *_, most = sorted(map(need.slack, (low, high, min(max(low, 0), high))))
    if least >= -ROUNDING or most < -ROUNDING:
        return Check("meets" if least >= -ROUNDING else "short", slack, row)
    # An interval shrinks with the root of the number of rows.
    reach = slack - least if slack > 0 else most - slack
    return Check(
        "undecided", slack, row, (reach / slack) ** 2 if abs(slack) > ROUNDING else math.inf
    )


def _worst(checks: Sequence[Check]) -> Check:
    return max(checks, key=lambda check: (BEST_FIRST.index(check.verdict), -check.slack))


def _nearest(checks: Mapping[str, Check]) -> str:
    return min(checks, key=lambda x: (BEST_FIRST.index(checks[x].verdict), -checks[x].slack))


def _more_rows(labelled: int, growth: float) -> int | None:
    """Rounded up to two digits. A tenth more is the least that would move an interval."""
    if growth > 1000:
        return None
    more = math.ceil(labelled * max(growth - 1, 0.1))
    step: int = 10 ** max(len(str(more)) - 2, 1)
    return -(-more // step) * step


def _percent(share: float) -> str:
    """Neither none nor all, unless it is."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
