"""Says when a score reflects the token budget more than the model."""

import logging

from sentiforge.eval.metrics.base import Verdicts
from sentiforge.eval.predictions import Predictions

log = logging.getLogger(__name__)

MANY = 0.05


def warn_of_cuts(predictions: Predictions, verdicts: Verdicts) -> None:
    replied = verdicts.keys() & predictions.replies.keys()
    cut = replied.intersection(predictions.cut)
    lost = sum(verdicts[key].outcome == "unparsed" for key in cut)
    if lost and len(cut) >= MANY * len(replied):
        log.warning(
            "%r had %s of %s replies cut off by the token budget, and %s of those hold no "
            "finished answer and score as invalid. Run it again with a higher --max-tokens.",
            predictions.system,
            *(f"{count:,}" for count in (len(cut), len(replied), lost)),
        )
