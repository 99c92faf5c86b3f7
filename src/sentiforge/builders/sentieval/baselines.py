"""What can be scored without reading: a random guess, a constant and a search for hashtags."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from sentiforge.core.release import Release, Replies
from sentiforge.core.seeding import Draws
from sentiforge.eval import baselines as trivial
from sentiforge.eval.baselines import TRIVIAL
from sentiforge.records import Item, Row

_IRONY_TAG = re.compile(r"#(not|irony|sarcasm)\b", re.IGNORECASE)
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


def shortcut_scores(items: Sequence[Item]) -> Row:
    """For the manifest: what a constant scores on one data set, and in irony a search for tags."""
    rows = list({item["row"]: item for item in items}.values())
    answers = Counter(item["answer"] for item in rows)
    # Scoring forgives letter case, so the commonest answer is also right for its other spellings.
    constant = answers.most_common(1)[0][0].casefold()
    right = sum(count for answer, count in answers.items() if answer.casefold() == constant)
    scores: Row = {"constant_exact_match": round(right / len(rows), 4)}
    if rows[0]["task"] == "irony":
        # The corpus was collected by these hashtags, so they give its labels away.
        ironic = {item["row"] for item in rows if item["answer"] == "irony"}
        tagged = {item["row"] for item in rows if _IRONY_TAG.search(item["text"])}
        found = len(ironic & tagged)
        f1 = round(2 * found / max(len(ironic) + len(tagged), 1), 4)
        scores["hashtag_rule"] = {"ironic": len(ironic), "tagged": found, "irony_f1": f1}
    return scores
