"""Joins the result files of one system, which a folder named `NAME.batch` holds."""

from pathlib import Path

from sentiforge.errors import SentiforgeError
from sentiforge.eval.folders import Skipped, in_folder
from sentiforge.eval.predictions import (
    NoPredictionsError,
    Predictions,
    TwoRepliesError,
    read_predictions,
)
from sentiforge.release import Release
from sentiforge.tables.errors import EmptyError


def read_parts(
    folder: Path, release: Release, encoding: str | None
) -> tuple[Predictions, list[Skipped]]:
    """The files have no order, so a reply in any of them replaces a failure in another."""
    listed = in_folder(folder)
    replies: dict[str, str] = {}
    outcomes: dict[str, str] = {}
    tool_outputs: dict[str, str] = {}
    cut: set[str] = set()
    first_in: dict[str, Path] = {}
    for path in listed.sure + listed.unsure:
        try:
            part = read_predictions(path, release, encoding)
            _refuse_other_replies(part, path, replies, first_in)
        except (EmptyError, NoPredictionsError):
            continue  # A batch without errors can leave an empty error file.
        except SentiforgeError as error:
            if path in listed.sure:
                raise
            listed.skipped.append((path, error))
            continue
        first_in |= dict.fromkeys(part.replies.keys() - first_in.keys(), path)
        replies |= part.replies
        outcomes |= {k: v for k, v in part.outcomes.items() if outcomes.get(k) != "too_long"}
        tool_outputs |= part.tool_outputs
        cut.update(part.cut)
    if not replies and not outcomes:
        raise NoPredictionsError("has no predictions", path=folder, remedy="Add the result files")
    unanswered = {key: outcome for key, outcome in outcomes.items() if key not in replies}
    joined = Predictions(folder.stem, replies, unanswered, frozenset(cut), tool_outputs)
    return joined, listed.skipped


def _refuse_other_replies(
    part: Predictions, path: Path, replies: dict[str, str], first_in: dict[str, Path]
) -> None:
    for key, reply in part.replies.items():
        if replies.get(key, reply) != reply:
            raise TwoRepliesError(
                f"{key} has a different reply in {first_in[key].name}",
                path=path,
                remedy="Keep one of the two, and give each system a folder of its own",
            )
