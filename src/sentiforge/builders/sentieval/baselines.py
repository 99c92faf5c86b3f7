"""A random guess that knows how long each task's tuples are."""

import json

from sentiforge.core.release import Release, Replies
from sentiforge.core.seeding import Draws
from sentiforge.eval import baselines as trivial
from sentiforge.eval.baselines import TRIVIAL
from sentiforge.records import Item

_SPANS = {"aste": 2, "asqp": 3}


def random(release: Release, seed: int = 0) -> Replies:
    """For tuples, one word of the text in each field, and any polarity."""
    return trivial.random(release, seed, _guess)


def _guess(item: Item, draws: Draws) -> str:
    if item["answer_type"] != "tuples":
        return trivial.any_answer(item, draws)
    spans = [draws.choice(item["text"].split()) for _ in range(_SPANS.get(item["task"], 1))]
    return json.dumps([[*spans, draws.choice(("negative", "neutral", "positive"))]])


GUESSERS = {**TRIVIAL, "random": TRIVIAL["random"]._replace(guess=random)}
