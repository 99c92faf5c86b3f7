"""Chooses a data set's questions: many templates, no two alike, and balanced answers."""

import heapq
import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat

from sentiforge.builders.aggregation.expressions import Tally
from sentiforge.builders.aggregation.probes import make_probes
from sentiforge.builders.aggregation.questions import Question, all_templates, draw_questions
from sentiforge.builders.corpus import LabelSchema
from sentiforge.errors import UsageError
from sentiforge.seeding import Draws

KINDS = (
    ("existence", "yes_no"),
    ("comparison", "yes_no"),
    ("count", "number"),
    ("calculation", "number"),
    ("calculation", "percentage"),
)
"""The question and answer types that quotas count, in order."""

_FILLINGS = 10
_BANDS = 5
_QUESTIONS_PER_LABEL_FREE_ONE = 20
# Costs are whole numbers, so that no platform's rounding can change a choice.
_SHUFFLE_COST = 100
_GENERAL_TEMPLATE_COST = 40
_REUSE_COST = 200
_CROWDED_BAND_COST = 40
_FLAT_COST = 150
_IMBALANCE_COST = 2_000
_LAST_RESORT_COST = 1_000_000


@dataclass(eq=False)
class _Candidate:
    question: Question
    cost: int
    gold: tuple[int | Fraction, ...] = ()  # empty until assessed, which can only raise the cost
    lean: int = 0  # yes answers less no answers
    band: int = 0  # which fifth of its range a numeric answer usually falls in


def choose_questions(
    schema: LabelSchema, samples: Sequence[Tally], quotas: Sequence[int], draws: Draws
) -> list[Question]:
    """`quotas[i]` questions of `KINDS[i]`, chosen by their answers on these samples."""
    chooser = _Chooser(schema, samples, sum(quotas) // _QUESTIONS_PER_LABEL_FREE_ONE, draws)
    chosen = []
    for kind, quota in zip(KINDS, quotas, strict=True):
        candidates = chooser.candidates(kind, _FILLINGS + quota // 4)
        if len(candidates) < quota:
            raise UsageError(
                f"these labels and sizes give only {len(candidates)} {kind[0]} questions, "
                f"and {quota} are needed",
                remedy="Ask for fewer questions, or add a larger size",
            )
        # The order of choosing alternates yes and no, which the order of asking must not show.
        chosen += draws.shuffled([chooser.take(candidates) for _ in range(quota)])
    return chosen


class _Chooser:
    def __init__(
        self, schema: LabelSchema, samples: Sequence[Tally], label_free: int, draws: Draws
    ) -> None:
        self._schema, self._samples, self._draws = schema, samples, draws
        self._label_free_left = label_free
        self._probes = make_probes(schema)
        self._meanings: set[tuple[object, ...]] = set()
        self._uses: Counter[str] = Counter()
        self._bands: Counter[tuple[str, int]] = Counter()
        self._lean = 0

    def candidates(self, kind: tuple[str, str], fillings: int) -> list[_Candidate]:
        sizes = [sample.size for sample in self._samples]
        found = []
        for template in all_templates():
            if (template.question_type, template.answer_type) == kind:
                cost = self._draws.below(_SHUFFLE_COST)
                cost += _GENERAL_TEMPLATE_COST * (len(template.families) > 1)
                questions = draw_questions(template, self._schema, sizes, fillings, self._draws)
                found += [_Candidate(question, cost) for question in questions]
        return found

    def _assess(self, candidate: _Candidate) -> None:
        template = candidate.question.template
        candidate.gold = gold = tuple(map(candidate.question.gold, self._samples))
        if template.answer_type == "yes_no":
            candidate.lean = 2 * gold.count(True) - len(gold)
            return
        points = sorted(
            int(100 * value // sample.size if template.answer_type == "number" else value)
            for value, sample in zip(gold, self._samples, strict=True)
        )
        usual = points[len(points) // 2]
        candidate.cost += _FLAT_COST * (usual in (0, 100) and not template.ignores_labels)
        candidate.band = min(usual * _BANDS // 100, _BANDS - 1)

    def take(self, candidates: list[_Candidate]) -> Question:
        """Remove the cheapest candidate with a new meaning; failing that, the cheapest."""
        queue = [(self._cost(candidate), place) for place, candidate in enumerate(candidates)]
        heapq.heapify(queue)
        while True:
            place = queue[0][1]
            best = candidates[place]
            template = best.question.template
            if not best.gold:
                self._assess(best)
            else:
                meaning, varies = self._meaning(best)
                if best.cost >= _LAST_RESORT_COST:
                    break
                if not (self._label_free_left if template.ignores_labels else varies):
                    best.cost += 2 * _LAST_RESORT_COST
                elif meaning in self._meanings:
                    best.cost += _LAST_RESORT_COST
                else:
                    break
            heapq.heapreplace(queue, (self._cost(best), place))
        del candidates[place]
        self._meanings.add(meaning)
        self._uses[template.name] += 1
        self._bands[template.answer_type, best.band] += 1
        self._lean += best.lean
        self._label_free_left = max(self._label_free_left - template.ignores_labels, 0)
        return best.question

    def _cost(self, candidate: _Candidate) -> int:
        template = candidate.question.template
        cost = candidate.cost + _REUSE_COST * self._uses[template.name]
        if not candidate.gold:
            return cost
        if template.answer_type != "yes_no":
            return cost + _CROWDED_BAND_COST * self._bands[template.answer_type, candidate.band]
        # Yes and no may drift apart by one question's answers and a half, and no more.
        samples = len(self._samples)
        excess = max(2 * abs(self._lean + candidate.lean) - 3 * samples, 0)
        return cost + _IMBALANCE_COST * excess // samples

    def _meaning(self, candidate: _Candidate) -> tuple[tuple[object, ...], bool]:
        """What a question shares with its equivalents and negations, and if its answer varies."""
        question = candidate.question
        answers = (*(question.gold(probe) for probe in self._probes), *candidate.gold)
        sizes = [tally.size for tally in (*self._probes, *self._samples)]
        varies = len(set(zip(sizes, answers, strict=True))) > len(set(sizes))
        whole = {"yes_no": repeat(1), "number": sizes, "percentage": repeat(100)}
        opposite = tuple(map(operator.sub, whole[question.template.answer_type], answers))
        return (question.template.answer_type, *min(answers, opposite)), varies
