"""The options of a build."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sentiforge.errors import UsageError

CORPUS_OPTIONS = (
    "corpus",
    "corpus_config",
    "split",
    "text",
    "label",
    "target",
    "label_separator",
    "label_map",
    "description",
)


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """Each field is the flag of the same name. None, or an empty sequence, means the default."""

    seed: int | str = 0
    sources: Path | str | None = None
    demo: bool = False
    datasets: Sequence[str] = ()
    sizes: Sequence[int] = ()
    samples: int | None = None
    prompt_style: Sequence[str] = ()
    shots: int | None = None
    instructions: str | None = None
    per_template: int | None = None
    vocabulary: Path | str | None = None
    mix: str | None = None
    questions: int | None = None
    corpus: Path | str | None = None
    corpus_config: str | None = None
    split: str | None = None
    text: str | None = None
    label: Sequence[str] = ()
    target: str | None = None
    label_separator: str | None = None
    label_map: Mapping[str, str] | None = None
    description: str | None = None
    rows: int | None = None

    def __post_init__(self) -> None:
        if self.corpus and (self.demo or self.datasets):
            raise UsageError("--corpus goes with neither --demo nor --datasets")
        for name in (*CORPUS_OPTIONS, "rows"):
            if getattr(self, name) and not self.corpus:
                raise UsageError(f"{flag(name)} describes a corpus", remedy="Add --corpus FILE")


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def require_range(flag: str, value: int | None, most: int) -> None:
    if value is not None and not 1 <= value <= most:
        raise UsageError(f"{flag} must lie between 1 and {most:,}")


def pick(flag: str, asked: Sequence[str], known: Collection[str]) -> list[str]:
    """The names asked for, once each and in the known order, so that their order has no effect."""
    asked = [asked] if isinstance(asked, str) else asked
    for name in asked:
        if name not in known:
            raise UsageError(f"{flag} has no {name!r}", remedy=f"Choose from: {', '.join(known)}")
    return [name for name in known if name in asked]
