"""Which systems meet what a user requires, with the whole of their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal, TypedDict

from sentiforge.eval.intervals import CONFIDENCE, Tally
from sentiforge.eval.judging import Judged
from sentiforge.eval.needs import Need
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import score_rows
from sentiforge.records import ScoreRow

Outcome = Literal["meets", "undecided", "short"]

BEST_FIRST: tuple[Outcome, ...] = ("meets", "undecided", "short")
ENOUGH_ANSWERED = 0.9
"""A metric that skips unanswered items vouches for a system only from this share up."""
ROUNDING = 1e-9


class NeedRow(TypedDict):
    """One system against one need."""

    system: str
    metric: str
    group: str | None
    """Where each label is judged apart, the one that does worst."""
    value: float | None
    low: float | None
    high: float | None
    n: int
    need: str
    verdict: Outcome
    reason: str | None
    """What else than the usual interval the verdict rests on."""


@dataclass(frozen=True)
class Decision:
    """Each list of systems has the cheapest first, then those of unknown cost, best first."""

    meets: list[str]
    """Those that meet every need."""
    undecided: list[str]
    short: list[str]
    """Those that fall short of any need."""
    needs: list[Need] = field(repr=False)
    rows: list[NeedRow] = field(repr=False)
    costs: dict[str, float | None] = field(repr=False)
    """For 1,000 replies, since files may cover different numbers of items."""


def decide(judged: Judged, names: Sequence[str], needs: Sequence[Need]) -> Decision | None:
    if not needs:
        return None
    rows = {name: [_check(judged, name, need) for need in needs] for name in names}
    costs = {name: _cost(judged.systems[name]) for name in names}

    def order(name: str) -> tuple[float, float]:
        cost, value, metric = costs[name], rows[name][0]["value"], needs[0].metric
        if value is not None:
            value = abs(value) if metric.kind == "signed" else metric.loss(value)
        return inf if cost is None else cost, inf if value is None else value

    groups: dict[Outcome, list[str]] = {verdict: [] for verdict in BEST_FIRST}
    for name in sorted(names, key=order):
        groups[max((row["verdict"] for row in rows[name]), key=BEST_FIRST.index)].append(name)
    ordered = [row for group in groups.values() for name in group for row in rows[name]]
    return Decision(
        groups["meets"], groups["undecided"], groups["short"], list(needs), ordered, costs
    )


def _cost(system: Predictions) -> float | None:
    cost, replies = system.spend.cost, len(system.replies)
    return None if cost is None or not replies else round(1000 * cost / replies, 9)


def _check(judged: Judged, name: str, need: Need) -> NeedRow:
    rows = (_check_part(judged, name, need, group) for group in need.parts)
    return max(rows, key=lambda row: (BEST_FIRST.index(row["verdict"]), abs(row["value"] or 0)))


def _check_part(judged: Judged, name: str, need: Need, group: str | None) -> NeedRow:
    metric, tally, places = need.metric, judged.tally(need.metric, [name]), need.parts[group]
    outcomes = {at: judged.verdicts[name][judged.items[at]["id"]].outcome for at in places}
    held = [place for place, outcome in outcomes.items() if outcome != "missing"]
    share = sum(outcome == "answered" for outcome in outcomes.values()) / len(outcomes)
    score, verdict, reason = _weigh(tally, need, places)
    if metric.checks_file:
        pass
    elif not share:
        verdict, reason = ("short", "none_answered") if held else ("undecided", "missing_rows")
    elif verdict == "meets" and score["n"] < len(outcomes) and share < ENOUGH_ANSWERED:
        verdict, reason = "undecided", "few_answered"
    elif len(held) < len(outcomes) and verdict != "meets":
        # Missing rows score as wrong, but only a shortfall on the others is the system's own.
        stands = verdict == _weigh(tally, need, held)[1] == "short"
        verdict, reason = (verdict, reason) if stands else ("undecided", "missing_rows")
    return {
        "system": name,
        "metric": metric.name,
        "group": group,
        "value": score["value"],
        "low": score["low"],
        "high": score["high"],
        "n": score["n"],
        "need": str(need),
        "verdict": verdict,
        "reason": reason,
    }


def _weigh(tally: Tally, need: Need, places: Sequence[int]) -> tuple[ScoreRow, Outcome, str | None]:
    metric, reason = need.metric, None
    [score] = score_rows([""], metric, tally.estimate(places), "")
    value, low, high = score["value"], score["low"], score["high"]
    if value is None:
        return score, "undecided", "undefined"
    if metric.checks_file or metric.kind == "count":
        score["low"] = score["high"] = None
        low, high, reason = value, value, "exact"
    elif low is None or high is None:
        return score, "undecided", "no_interval"
    elif high - low < ROUNDING:
        # Resampling sees no doubt in ten right out of ten. The exact binomial bound says what
        # share of items could still be unlike all those seen.
        unseen = (1 - ((1 - CONFIDENCE) / 2) ** (1 / score["n"])) * metric.worst
        low = value - unseen if metric.kind == "signed" else max(value - unseen, 0.0)
        high = min(value + unseen, 1.0) if metric.kind == "rate" else value + unseen
        score["low"], score["high"], reason = low, high, "widened"
    least, most = need.span[0] - ROUNDING, need.span[1] + ROUNDING
    if least <= low and high <= most:
        return score, "meets", reason
    return score, "short" if high < least or most < low else "undecided", reason
