"""Chooses a data set's questions: many templates, no two alike, and balanced answers."""

import heapq
import logging
import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat

from sentiforge.builders.aggregation.estimates import Batch, leans
from sentiforge.builders.aggregation.expressions import Tally
from sentiforge.builders.aggregation.own_questions import check_gold
from sentiforge.builders.aggregation.probes import make_probes
from sentiforge.builders.aggregation.questions import Question, Template, draw_questions
from sentiforge.core.errors import UsageError
from sentiforge.core.seeding import Draws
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
_QUESTIONS_PER_LABEL_FREE_ONE = 20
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
_COST_PER_MILLE_OF_FRESH_LEAN = 3
_COST_PER_MENTION_TOO_MANY = 1_500
_LAST_RESORT_COST = 1_000_000
_UNASKED_OWN_COST = -10 * _LAST_RESORT_COST


@dataclass(frozen=True)
class Brief:
    """What to choose from, and what to judge it by."""

    schema: LabelSchema
    templates: Sequence[Template]
    edition: int
    samples: Sequence[Tally]
    varied: bool
    """Whether to seek answers that differ from sample to sample."""
    fresh: Batch | None = None
    """More draws of the mix, on which yes and no should be even at every size."""
    labels: Mapping[str, int] | None = None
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


def choose_questions(brief: Brief, quotas: Sequence[int], draws: Draws) -> list[Question]:
    """`quotas[i]` questions of `KINDS[i]`."""
    label_free = 0 if brief.varied else sum(quotas) // _QUESTIONS_PER_LABEL_FREE_ONE
    chooser = _Chooser(brief, label_free, draws)
    chosen: dict[tuple[str, str], list[Question]] = {kind: [] for kind in KINDS}
    wanted = dict(zip(KINDS, quotas, strict=True))
    only_own = all(template.source for template in brief.templates)
    candidates = {}
    # Comparisons have thresholds to spare, so they go last and make up for any kind that runs out.
    for kind in sorted(KINDS, key=lambda kind: kind == _COMPARISON):
        fillings = _FILLINGS * (1 + brief.varied) + wanted[kind] // 4
        candidates[kind] = chooser.candidates(kind, fillings + sum(quotas) * only_own)
        while len(chosen[kind]) < wanted[kind] and (question := chooser.take(candidates[kind])):
            chosen[kind].append(question)
        if (short := wanted[kind] - len(chosen[kind])) and not only_own:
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
    def __init__(self, brief: Brief, label_free: int, draws: Draws) -> None:
        self._brief, self._samples, self._varied = brief, brief.samples, brief.varied
        self._label_free_left, self._draws = label_free, draws
        self._probes = make_probes(brief.schema)
        self._meanings: set[tuple[object, ...]] = set()
        self._uses: Counter[str] = Counter()
        self._bands: Counter[tuple[str, int]] = Counter()
        self._mentions: Counter[str] = Counter()
        self._overasked: dict[str, int] = {}
        self._lean = 0

    def candidates(self, kind: tuple[str, str], fillings: int) -> list[_Candidate]:
        brief, sizes = self._brief, [sample.size for sample in self._samples]
        fresh = brief.fresh if kind[1] == "yes_no" else None
        fillings *= _FILLINGS_TO_BALANCE if fresh else 1
        general_cost = _GENERAL_TEMPLATE_COST_IN_BALANCE if fresh else _GENERAL_TEMPLATE_COST
        found = []
        for template in brief.templates:
            if (template.question_type, template.answer_type) != kind:
                continue
            cost = self._draws.below(_SHUFFLE_COST)
            cost += general_cost * (len(template.families) > 1)
            for question in draw_questions(
                template, brief.schema, sizes, fillings, self._draws, brief.edition, brief.labels
            ):
                check_gold(question, (*self._probes, *self._samples))
                by_size = leans(question, fresh) if fresh else [0]
                lean = sum(by_size) // len(by_size) + max(by_size)
                found.append(_Candidate(question, cost + _COST_PER_MILLE_OF_FRESH_LEAN * lean))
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
                allowed = self._label_free_left > 0 if template.ignores_labels else varies
                if not (allowed or template.source):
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
        self._label_free_left -= template.ignores_labels
        return best.question

    def _mention_costs(self) -> dict[str, int]:
        """For each label, how far one more mention would take it past its share of them."""
        counts = self._brief.labels or {}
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
            cost += _UNASKED_OWN_COST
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
