"""What a question's answer is usually like: fresh draws of a mix, as counts without entries."""

import math
from collections.abc import Mapping, Sequence
from itertools import tee

from sentiforge.answers import format_answer
from sentiforge.builders.aggregation.expressions.batch import Batch
from sentiforge.builders.aggregation.questions import Question
from sentiforge.builders.aggregation.sampling import Strata
from sentiforge.builders.aggregation.varied import varied_counts, weightings
from sentiforge.builders.corpus import LabelSchema
from sentiforge.seeding import Draws, apportion

_FEWEST_DRAWS = 25
_MOST_DRAWS = 301
_CELLS_DRAWN = 40_000  # at each size: a pool of many label sets gets fewer draws


def draw_fresh(
    strata: Strata,
    schema: LabelSchema,
    sizes: Sequence[int],
    varied: bool,
    draws: Draws,
    lots: Mapping[int, int] | None = None,
) -> Batch:
    """`lots` gives, by size, the entries that a sample may choose from, if not the whole pool."""
    room = [len(stratum) for stratum in strata.values()]
    count = min(max(_CELLS_DRAWN // len(room), _FEWEST_DRAWS), _MOST_DRAWS)
    if varied:
        # Weights are slow to draw and do not depend on the size, so the sizes share them.
        streams = tee(weightings(strata, schema, draws), len(sizes))
        rooms = [apportion(room, lots[size], draws) if lots else room for size in sizes]
        counts = [
            [varied_counts(space, stream, size, draws) for _ in range(count)]
            for size, stream, space in zip(sizes, streams, rooms, strict=True)
        ]
    else:
        counts = [[apportion(room, size, draws) for _ in range(count)] for size in sizes]
    return Batch(list(strata), counts, schema.labels)


def leans(question: Question, fresh: Batch) -> list[int]:
    """At each size, by how many points in a thousand the commoner answer passes a half."""
    answers = fresh.answers(question.template.expression, question.slots)
    drawn = answers.shape[1]
    return [500 * abs(2 * yes - drawn) // drawn for yes in answers.sum(axis=1).tolist()]


def priors(question: Question, fresh: Batch, sizes: Sequence[int]) -> dict[str, str]:
    """The best blind reply at each size: the majority, or the mean, which has the least error."""
    answer_type = question.template.answer_type
    answers = fresh.answers(question.template.expression, question.slots).tolist()
    means = [math.fsum(row) / len(row) for row in answers]
    return {
        str(size): f"{mean:.2f}"
        if answer_type == "percentage"
        else format_answer(round(mean), answer_type)
        for size, mean in zip(sizes, means, strict=True)
    }
