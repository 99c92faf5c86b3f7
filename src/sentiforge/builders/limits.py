"""The size of the largest release, whatever its benchmark."""

from sentiforge.errors import UsageError

MAX_ITEMS = 2_000_000
MAX_ENTRIES = 5_000_000


def check_size(remedy: str, *, items: int = 0, entries: int = 0) -> None:
    """Builders call this before their work, with the most that their options can give."""
    for count, limit, what in ((items, MAX_ITEMS, "items"), (entries, MAX_ENTRIES, "entries")):
        if count > limit:
            raise UsageError(
                f"these options ask for up to {count:,} {what}, "
                f"and a release cannot have more than {limit:,} {what}",
                remedy=remedy,
            )
