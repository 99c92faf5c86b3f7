"""Says where a low score is more likely missing rows, a token budget or a label's name."""

import logging
import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from sentiforge.core.metrics import Verdicts
from sentiforge.core.release import Release
from sentiforge.eval.label_map import LabelMap, labels_of
from sentiforge.eval.predictions import Predictions
from sentiforge.records import Item

log = logging.getLogger(__name__)

MANY_CUT = 0.05
FEWEST_REPLIES = 5
MOST_CLASSES = 10
QUOTED, QUOTED_LENGTH = 3, 40


def warn_of_gaps(system: str, verdicts: Verdicts) -> None:
    outcomes = Counter(verdict.outcome for verdict in verdicts.values())
    gaps = [
        f"{outcomes[gap]:,} {gap}" for gap in ("missing", "too_long", "failed") if outcomes[gap]
    ]
    if gaps:
        log.warning(
            "%r has incomplete coverage: replies to %s of %s items (%s). "
            "The rest score as invalid.",
            system,
            f"{outcomes['answered'] + outcomes['unparsed']:,}",
            f"{len(verdicts):,}",
            ", ".join(gaps),
        )


def warn_of_cuts(predictions: Predictions, verdicts: Verdicts) -> None:
    replied = verdicts.keys() & predictions.replies.keys()
    cut = replied.intersection(predictions.cut)
    lost = sum(verdicts[key].outcome == "unparsed" for key in cut)
    if lost and len(cut) >= MANY_CUT * len(replied):
        log.warning(
            "%r had %s of %s replies cut off by the token budget, and %s of those hold no "
            "finished answer and score as invalid. Run it again with a higher --max-tokens.",
            predictions.system,
            *(f"{count:,}" for count in (len(cut), len(replied), lost)),
        )


def warn_of_misreading(
    release: Release,
    items: Sequence[Item],
    predictions: Predictions,
    verdicts: Verdicts,
    label_map: LabelMap,
) -> None:
    """`verdicts` cover the whole release, and `items` are the selected ones."""
    replied = [x for x in items if x["id"] in predictions.replies]
    uncut = [x for x in replied if x["id"] not in predictions.cut]
    _warn_of_unparsed(predictions, uncut, verdicts)
    if not release.withheld:
        # A system may truly get every hard item backwards, but not their plain controls.
        controls = {x.get("control_id") for x in release.items}
        plain = [x for x in release.items if x["id"] in controls]
        _warn_of_swaps(predictions.system, plain or replied, verdicts, bool(label_map.pairs))


def _by_task(items: Iterable[Item]) -> Iterable[list[Item]]:
    tasks = defaultdict(list)
    for item in items:
        task = item.get("dataset"), item.get("answer_type"), frozenset(labels_of(item))
        tasks[task].append(item)
    return tasks.values()


def _warn_of_unparsed(predictions: Predictions, items: list[Item], verdicts: Verdicts) -> None:
    def unparsed(group: list[Item]) -> list[Item]:
        return [x for x in group if verdicts[x["id"]].outcome == "unparsed"]

    def is_poor(group: list[Item]) -> bool:
        return FEWEST_REPLIES <= len(group) <= 2 * len(unparsed(group))

    # One data set's labels may be misnamed among many that are sound.
    suspects = {x.get("answer_type") for x in unparsed(items)}
    tasks = _by_task(x for x in items if x.get("answer_type") in suspects)
    poor = items if is_poor(items) else [x for xs in tasks if is_poor(xs) for x in xs]
    if not (refused := unparsed(poor)):
        return
    counts = Counter(predictions.replies[x["id"]].strip() for x in refused)
    common = counts.most_common(QUOTED)
    labels = list(dict.fromkeys(label for x in refused for label in labels_of(x)))
    names = [x for x, _ in common if 0 < len(x) <= QUOTED_LENGTH and _suits_the_flag(x)]
    remedy = "Ask for the answer alone, and see what was read with score --details"
    if labels and names:
        shown = ", ".join(map(repr, labels[:MOST_CLASSES])) + ", ..." * (len(labels) > MOST_CLASSES)
        pairs = shlex.quote(",".join(f"{name}=NAME" for name in sorted(names)))
        remedy = f"If these are labels, score with --label-map {pairs}, where NAME is among {shown}"
    log.warning(
        "%r: only %s of %s replies%s hold an answer; the rest score as invalid. "
        "The commonest are %s. %s.",
        predictions.system,
        f"{len(poor) - len(refused):,}",
        f"{len(poor):,}",
        "" if poor is items else " to some kinds of item",
        ", ".join(f"{text[:QUOTED_LENGTH]!r} ({count:,})" for text, count in common),
        remedy,
    )


def _suits_the_flag(name: str) -> bool:
    return name.isprintable() and "," not in name and "=" not in name


def _warn_of_swaps(system: str, items: list[Item], verdicts: Verdicts, mapped: bool) -> None:
    # An answer about a whole sample, such as a date, is no class that a system could misname.
    for task in _by_task(x for x in items if labels_of(x) and "sample_id" not in x):
        pairs = Counter(
            (parsed, x["answer"])
            for x in task
            if isinstance(parsed := verdicts[x["id"]].parsed, str)
        )
        if found := _better_names(pairs):
            names, right, swapped = found
            swap = shlex.quote(",".join(map("=".join, names.items())))
            log.warning(
                "%r may have its labels swapped: of %s answers%s, %s are right, and %s would be "
                "with %s. Check how the system names its classes, then %s --label-map.",
                system,
                f"{pairs.total():,}",
                f" on {task[0]['dataset']!r}" if task[0].get("dataset") else "",
                f"{right:,}",
                f"{swapped:,}",
                swap,
                "correct" if mapped else "pass that as",
            )
            return


def _better_names(pairs: Counter[tuple[str, str]]) -> tuple[dict[str, str], int, int] | None:
    """A renaming that far beats the answers and any constant, with the hits before and after."""
    labels = sorted({label for pair in pairs for label in pair})
    if len(labels) < 2:
        return None
    counts = np.array([[pairs[given, gold] for gold in labels] for given in labels])
    total, right = pairs.total(), int(counts.trace())
    # Multiples of the root keep a guesser's luck on a few items from passing.
    enough = max(
        right + max(total / 4, 3 * math.sqrt(total)), counts.sum(axis=0).max() + total / 10
    )
    if counts.max(axis=1).sum() < enough:
        return None
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(counts, maximize=True)
    swapped = int(counts[rows, columns].sum())
    names = {labels[a]: labels[b] for a, b in zip(rows, columns, strict=True) if a != b}
    return (names, right, swapped) if swapped >= enough else None
