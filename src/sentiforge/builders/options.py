"""The options of a build."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from sentiforge.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """Each field is the flag of the same name. None, or an empty sequence, means the default."""

    seed: int = 0
    sources: Path | str | None = None
    demo: bool = False
    datasets: Sequence[str] = ()
    sizes: Sequence[int] = ()
    samples: int | None = None
    prompt_style: Sequence[str] = ()
    shots: int | None = None
    instructions: str | None = None
    per_template: int | None = None


def pick(flag: str, asked: Sequence[str], known: Collection[str]) -> list[str]:
    """The names asked for, once each and in the known order, so that their order has no effect."""
    asked = [asked] if isinstance(asked, str) else asked
    for name in asked:
        if name not in known:
            raise UsageError(f"{flag} has no {name!r}", remedy=f"Choose from: {', '.join(known)}")
    return [name for name in known if name in asked]
