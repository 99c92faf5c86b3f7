"""Joins the result files of one system, which a folder named `NAME.batch` holds."""

from collections.abc import Iterable
from pathlib import Path

from sentiforge.eval.predictions import (
    NoPredictionsError,
    Predictions,
    TwoRepliesError,
    read_predictions,
)
from sentiforge.release import Release
from sentiforge.tables.errors import EmptyError


def holds_parts(path: Path) -> bool:
    return path.suffix.lower() == ".batch" and path.is_dir()


def read_parts(
    folder: Path, files: Iterable[Path], release: Release, encoding: str | None
) -> Predictions:
    """The files have no order, so a reply in any of them replaces a failure in another."""
    replies: dict[str, str] = {}
    outcomes: dict[str, str] = {}
    tool_outputs: dict[str, str] = {}
    cut: set[str] = set()
    first_in: dict[str, Path] = {}
    for path in files:
        try:
            part = read_predictions(path, release, encoding)
        except (EmptyError, NoPredictionsError):
            continue  # A batch without errors can leave an empty error file.
        for key, reply in part.replies.items():
            first_in.setdefault(key, path)
            if replies.setdefault(key, reply) != reply:
                raise TwoRepliesError(
                    f"{key} has a different reply in {first_in[key].name}",
                    path=path,
                    remedy="Keep one of the two, and give each system a folder of its own",
                )
        outcomes |= {k: v for k, v in part.outcomes.items() if outcomes.get(k) != "too_long"}
        tool_outputs |= part.tool_outputs
        cut.update(part.cut)
    if not replies and not outcomes:
        raise NoPredictionsError("has no predictions", path=folder, remedy="Add the result files")
    unanswered = {key: outcome for key, outcome in outcomes.items() if key not in replies}
    return Predictions(folder.stem, replies, unanswered, frozenset(cut), tool_outputs)
