"""Chooses a data set's questions: many templates, no two alike, and balanced answers."""

import heapq
import logging
import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat

from sentiforge.builders.aggregation.estimates import Simulation, imbalances
from sentiforge.builders.aggregation.expressions import SampleLabels, Stratum
from sentiforge.builders.aggregation.questions import (
    Question,
    QuestionTemplate,
    check_gold,
    draw_questions,
)
from sentiforge.core.errors import UsageError
from sentiforge.core.seeding import Draws, apportion
from sentiforge.corpora.corpus import LabelSchema

log = logging.getLogger(__name__)


KINDS = (
    ("existence", "yes_no"),
    ("comparison", "yes_no"),
    ("count", "number"),
    ("calculation", "number"),
    ("calculation", "percentage"),
)
"""The question and answer types that quotas count, in order."""

_COMPARISON = KINDS[1]
_FILLINGS = 10
_FILLINGS_TO_BALANCE = 2
_BANDS = 5
# Costs are whole numbers, so that no platform's rounding can change a choice.
_SHUFFLE_COST = 100
_GENERAL_TEMPLATE_COST = 40
_GENERAL_TEMPLATE_COST_IN_BALANCE = 500  # or questions about targets, which lean more, lose out
_REUSE_COST = 200
_CROWDED_BAND_COST = 40
_FLAT_COST = 150
_COST_PER_POINT_OF_LEAN = 12
_COST_PER_POINT_SET_BY_SIZE = 12
_COST_PER_POINT_OF_SAMENESS = 12
_WIDE_SPREAD = 25  # in points of the range, as a mean distance from the median
_IMBALANCE_COST = 2_000
_COST_PER_MILLE_OF_SIMULATED_LEAN = 3
_COST_PER_MENTION_TOO_MANY = 1_500
_LAST_RESORT_COST = 1_000_000
_UNASKED_USER_TEMPLATE_COST = -10 * _LAST_RESORT_COST


@dataclass(frozen=True)
class Criteria:
    """What to choose from, and what to judge it by."""

    schema: LabelSchema
    templates: Sequence[QuestionTemplate]
    samples: Sequence[SampleLabels]
    simulation: Simulation | None
    """Under a varied mix, more samples, on which yes and no should be even at every size."""
    labels: Mapping[str, int] | None
    """The pool's label counts, if questions should follow them."""


@dataclass(eq=False)
class _Candidate:
    question: Question
    cost: int
    gold: tuple[int | Fraction, ...] = ()  # empty until assessed, which can only raise the cost
    meaning: tuple[tuple[object, ...], bool] | None = None
    lean: int = 0  # yes answers less no answers
    band: int = 0  # which fifth of its range a numeric answer usually falls in


def scale_quotas(quotas: Sequence[int], total: int) -> list[int]:
    """`total` questions in the same proportions, by largest remainder."""
    scaled = [quota * total // sum(quotas) for quota in quotas]
    by_remainder = sorted(range(len(quotas)), key=lambda i: -(quotas[i] * total % sum(quotas)))
    for place in by_remainder[: total - sum(scaled)]:
        scaled[place] += 1
    return scaled


def choose_questions(criteria: Criteria, quotas: Sequence[int], draws: Draws) -> list[Question]:
    """`quotas[i]` questions of `KINDS[i]`."""
    chooser = _Chooser(criteria, draws)
    chosen: dict[tuple[str, str], list[Question]] = {kind: [] for kind in KINDS}
    wanted = dict(zip(KINDS, quotas, strict=True))
    users_only = all(template.source for template in criteria.templates)
    candidates = {}
    # Comparisons have thresholds to spare, so they go last and make up for any kind that runs out.
    for kind in sorted(KINDS, key=lambda kind: kind == _COMPARISON):
        fillings = _FILLINGS * (2 if criteria.simulation else 1) + wanted[kind] // 4
        candidates[kind] = chooser.candidates(kind, fillings + sum(quotas) * users_only)
        while len(chosen[kind]) < wanted[kind] and (question := chooser.take(candidates[kind])):
            chosen[kind].append(question)
        if (short := wanted[kind] - len(chosen[kind])) and not users_only:
            if kind == _COMPARISON:
                raise UsageError(
                    f"these labels and sizes give only {sum(quotas) - short} questions",
                    remedy="Ask for fewer --questions, or add a larger size",
                )
            log.info("The labels give too few %s questions: %d become comparisons.", kind[0], short)
            wanted[_COMPARISON] += short
    # A user's file may lack whole kinds, whose places go to the others in turn.
    while candidates and sum(map(len, chosen.values())) < sum(quotas):
        kind = min(candidates, key=lambda kind: len(chosen[kind]))
        if question := chooser.take(candidates[kind]):
            chosen[kind].append(question)
        else:
            del candidates[kind]
    # The order of choosing alternates yes and no, which the order of asking must not show.
    return [question for questions in chosen.values() for question in draws.shuffled(questions)]


class _Chooser:
    def __init__(self, criteria: Criteria, draws: Draws) -> None:
        self._criteria, self._samples, self._draws = criteria, criteria.samples, draws
        self._varied = criteria.simulation is not None
        self._probes = _make_probes(criteria.schema)
        self._meanings: set[tuple[object, ...]] = set()
        self._uses: Counter[str] = Counter()
        self._bands: Counter[tuple[str, int]] = Counter()
        self._mentions: Counter[str] = Counter()
        self._overasked: dict[str, int] = {}
        self._lean = 0

    def candidates(self, kind: tuple[str, str], fillings: int) -> list[_Candidate]:
        criteria, sizes = self._criteria, [sample.size for sample in self._samples]
        simulation = criteria.simulation if kind[1] == "yes_no" else None
        fillings *= _FILLINGS_TO_BALANCE if simulation else 1
        general_cost = _GENERAL_TEMPLATE_COST_IN_BALANCE if simulation else _GENERAL_TEMPLATE_COST
        found = []
        for template in criteria.templates:
            if (template.question_type, template.answer_type) != kind:
                continue
            cost = self._draws.below(_SHUFFLE_COST)
            cost += general_cost * (len(template.families) > 1)
            for question in draw_questions(
                template, criteria.schema, sizes, fillings, self._draws, criteria.labels
            ):
                check_gold(question, (*self._probes, *self._samples))
                by_size = imbalances(question, simulation) if simulation else [0]
                lean = sum(by_size) // len(by_size) + max(by_size)
                found.append(_Candidate(question, cost + _COST_PER_MILLE_OF_SIMULATED_LEAN * lean))
        return found

    def _assess(self, candidate: _Candidate) -> None:
        template = candidate.question.template
        candidate.gold = gold = tuple(map(candidate.question.gold, self._samples))
        if template.answer_type == "yes_no":
            candidate.lean = 2 * gold.count(True) - len(gold)
            if self._varied:
                candidate.cost += _COST_PER_POINT_OF_LEAN * 100 * abs(candidate.lean) // len(gold)
                candidate.cost += _COST_PER_POINT_SET_BY_SIZE * self._set_by_size(gold)
            return
        points = sorted(
            int(100 * value // sample.size if template.answer_type == "number" else value)
            for value, sample in zip(gold, self._samples, strict=True)
        )
        usual = points[len(points) // 2]
        candidate.cost += _FLAT_COST * (usual in (0, 100) and not template.ignores_labels)
        if self._varied:
            spread = sum(abs(point - usual) for point in points) // len(points)
            candidate.cost += _COST_PER_POINT_OF_SAMENESS * max(_WIDE_SPREAD - spread, 0)
        candidate.band = min(usual * _BANDS // 100, _BANDS - 1)

    def _set_by_size(self, gold: Sequence[int | Fraction]) -> int:
        """The percentage of sizes whose samples all agree, past the quarter that chance gives."""
        sizes = [sample.size for sample in self._samples]
        divided = len(set(zip(sizes, gold, strict=True))) - len(set(sizes))
        return max(75 - 100 * divided // len(set(sizes)), 0)

    def take(self, candidates: list[_Candidate]) -> Question | None:
        """Remove the cheapest candidate with a new meaning; failing that, with an old one."""
        self._overasked = self._mention_costs()
        queue = [(self._cost(candidate), place) for place, candidate in enumerate(candidates)]
        heapq.heapify(queue)
        while queue:
            place = queue[0][1]
            best = candidates[place]
            template = best.question.template
            if not best.gold:
                self._assess(best)
            else:
                best.meaning = best.meaning or self._meaning(best)
                meaning, varies = best.meaning
                if not (varies or template.source):
                    heapq.heappop(queue)
                    continue
                if meaning not in self._meanings or best.cost >= _LAST_RESORT_COST:
                    break
                best.cost += _LAST_RESORT_COST
            heapq.heapreplace(queue, (self._cost(best), place))
        else:
            return None
        del candidates[place]
        self._meanings.add(meaning)
        self._uses[template.name] += 1
        self._bands[template.answer_type, best.band] += 1
        self._mentions.update(best.question.labels)
        self._lean += best.lean
        return best.question

    def _mention_costs(self) -> dict[str, int]:
        """For each label, how far one more mention would take it past its share of them."""
        counts = self._criteria.labels or {}
        pool, mentions = sum(counts.values()) or 1, self._mentions.total() + 2
        return {
            label: max((self._mentions[label] + 1) * pool - count * mentions, 0)
            * _COST_PER_MENTION_TOO_MANY
            // pool
            for label, count in counts.items()
        }

    def _cost(self, candidate: _Candidate) -> int:
        template = candidate.question.template
        cost = candidate.cost + _REUSE_COST * self._uses[template.name]
        if template.source and not self._uses[template.name]:
            cost += _UNASKED_USER_TEMPLATE_COST
        if self._overasked:
            cost += sum(self._overasked[label] for label in candidate.question.labels)
        if not candidate.gold:
            return cost
        if template.answer_type != "yes_no":
            return cost + _CROWDED_BAND_COST * self._bands[template.answer_type, candidate.band]
        # Yes and no may drift apart by one question's answers and a half, and no more.
        samples = len(self._samples)
        excess = max(2 * abs(self._lean + candidate.lean) - 3 * samples, 0)
        return cost + _IMBALANCE_COST * excess // samples

    def _meaning(self, candidate: _Candidate) -> tuple[tuple[object, ...], bool]:
        """What a question shares with its equivalents and opposites, and if its answer varies."""
        question = candidate.question
        answers = (*(question.gold(probe) for probe in self._probes), *candidate.gold)
        sizes = [tally.size for tally in (*self._probes, *self._samples)]
        varies = len(set(zip(sizes, answers, strict=True))) > len(set(sizes))
        whole = {"yes_no": repeat(1), "number": sizes, "percentage": repeat(100)}
        opposite = tuple(map(operator.sub, whole[question.template.answer_type], answers))
        return (question.template.answer_type, *min(answers, opposite)), varies


_PROBES = 60
_PROBE_SIZES = (10, 12, 20, 60, 200, 1000)
_PROBE_CELLS = (1, 1, 2, 3, 4, 6, 9, 14, 24, 48)


def _make_probes(schema: LabelSchema) -> list[SampleLabels]:
    """Made-up samples, with ties and absent labels. Questions that agree on all count as one."""
    draws = Draws(0, "probes")
    probes = []
    for number in range(_PROBES):
        cells = [_any_cell(schema, draws) for _ in range(_PROBE_CELLS[number % len(_PROBE_CELLS)])]
        weights = [draws.choice((1, 1, 2, 8)) for _ in cells]
        counts: Counter[Stratum] = Counter()
        for cell, count in zip(
            cells, apportion(weights, draws.choice(_PROBE_SIZES), draws), strict=True
        ):
            counts[cell] += count
        probes.append(SampleLabels(counts, schema.labels))
    return probes


def _any_cell(schema: LabelSchema, draws: Draws) -> Stratum:
    labels = schema.labels
    count = draws.choice((0, 1, 1, 2, 3, len(labels) // 2)) if schema.family == "multi_label" else 1
    target = draws.choice(schema.targets) if schema.targets else None
    return target, tuple(sorted(draws.sample(labels, min(count, len(labels)))))
