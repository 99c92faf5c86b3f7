"""Systems that need no model: the floors and ceilings that a score is read against."""

import re
from collections.abc import Iterable

from sentiforge.errors import UsageError
from sentiforge.models.baselines.readers import count_with, reader
from sentiforge.models.baselines.trivial import Guesser, Reader, Replies
from sentiforge.release import Release


def find_baseline(release: Release, name: str) -> Guesser | Reader:
    """A benchmark that declares `reader/90` has a reader of any other percentage too."""
    known = release.declaration.baselines()
    percent = re.fullmatch(r"reader/(100|[0-9]{1,2}(?:\.[0-9]+)?)", name)
    if percent and "reader/90" in known:
        return reader(float(percent[1]))
    if name not in known:
        raise UsageError(
            f"this {release.benchmark} release has no baseline {name!r}",
            remedy=f"Choose from: {', '.join(known)}",
        )
    return known[name]


def baseline_replies(release: Release, names: Iterable[str], seed: int = 0) -> dict[str, Replies]:
    found = {name: find_baseline(release, name) for name in names}
    labellers = {name: each.label for name, each in found.items() if isinstance(each, Reader)}
    counted = count_with(release, labellers, seed)
    return {
        name: counted[name]
        if isinstance(each, Reader)
        else each.guess(release, **({"seed": seed} if each.seeded else {}))
        for name, each in found.items()
    }
