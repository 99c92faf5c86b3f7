"""What a run asks of a model: its items, their output budgets, and the run's identity."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sentiforge.artifacts.reading import open_release
from sentiforge.errors import UsageError
from sentiforge.models import load_model
from sentiforge.models.base import Model, ModelOptions, Request
from sentiforge.models.counting import EntryCounter
from sentiforge.models.options import RunOptions
from sentiforge.options import fields_of, given_options, values_of
from sentiforge.records import Item, ReplyRow, Row, value_of
from sentiforge.release import Release, Where

SHORT_ANSWER_TOKENS = 20
LONG_ANSWER_TOKENS = 256
REASONING_TOKENS = 8_192


@dataclass(frozen=True)
class Job:
    release: Release
    items: Sequence[Item]
    model: Model
    options: ModelOptions
    settings: Row
    counter: EntryCounter | None
    """Set where the model labels entries, and the items are answered by counting."""

    @property
    def asked(self) -> Sequence[Item]:
        """The items that the model itself sees."""
        return self.counter.entry_items if self.counter else self.items

    def requests(self, written: Mapping[str, ReplyRow]) -> list[Request]:
        keeps_score = self.release.declaration.signed_scores
        return [
            Request(x["id"], x["context"], x["query"], self._budget(x), x, keeps_score)
            for x in unfinished(self.asked, written)
        ]

    def _budget(self, item: Item) -> int:
        if self.options.max_tokens:
            return self.options.max_tokens
        if self.options.reasoning_effort not in (None, "none"):
            return REASONING_TOKENS
        reasons = not self.counter and self.release.declaration.asks_for_reasons(item)
        if reasons or item["answer_type"] in ("tuples", "labels"):
            return LONG_ANSWER_TOKENS
        # A user's label can be long, and a token can be as short as a byte.
        return max([SHORT_ANSWER_TOKENS, *(len(label.encode()) + 4 for label in item["choices"])])


def unfinished(items: Sequence[Item], written: Mapping[str, ReplyRow]) -> list[Item]:
    return [x for x in items if x["id"] not in written or written[x["id"]]["outcome"] == "failed"]


def make_job(
    release: str | Path | Release,
    spec: str,
    where: Where | None,
    limit: int | None,
    given: RunOptions,
) -> Job:
    options = ModelOptions(**given_options(given, fields_of(RunOptions)))
    options = replace(options, omit=values_of(options.omit))
    model = load_model(spec, options)
    release = open_release(release, entries=False)
    has_entries = release.declaration.has_entries
    if options.per_entry and not has_entries:
        raise UsageError(
            "--per-entry applies only to questions about samples of entries", remedy="Leave it out"
        )
    # The ceiling goes through counting wherever it can, which checks that path too.
    checks_counting = (
        has_entries and spec == "baseline:gold" and all(item["sql"] for item in release.items)
    )
    counts = has_entries and (model.reads_text or options.per_entry or checks_counting)
    items = release.select(where, limit)
    counter = None
    if counts:
        if not any(item["sql"] for item in release.items):
            raise UsageError(
                f"{spec} labels entries to count them, but no question here has the sql for that",
                remedy="Use the release that `sentiforge import --recompute` writes",
            )
        entry_items = EntryCounter(release, release.items).entry_items
        model.prepare(replace(release, items=entry_items))
        kinds = {item["dataset"]: item for item in entry_items}
        suits = {name: model.can_answer(entry_item) for name, entry_item in kinds.items()}
        _refuse_unsuited(spec, release, items, lambda x: bool(x["sql"]) and suits[x["dataset"]])
        counter = EntryCounter(release, items)
    else:
        model.prepare(release)
        _refuse_unsuited(spec, release, items, model.can_answer)
    settings = {
        # Withheld or not, one build has one set of prompts.
        "release": release.manifest.get("private_fingerprint", release.fingerprint),
        **model.settings(),
        "model": spec,
        "max_tokens": options.max_tokens,
        "per_entry": counts,
    }
    return Job(release, items, model, options, settings, counter)


def _refuse_unsuited(
    spec: str, release: Release, items: Sequence[Item], suits: Callable[[Item], bool]
) -> None:
    if not (unsuited := sum(not suits(item) for item in items)):
        return
    suited = [item for item in release.items if suits(item)]
    filters = []
    for column in filter(release.shows, release.declaration.filter_columns):
        values = dict.fromkeys(value_of(item, column) for item in suited)
        if len(values) < len({value_of(item, column) for item in release.items}):
            filters.append(f"--where {shlex.quote(f'{column}=' + ','.join(values))}")
    raise UsageError(
        f"{spec} cannot give the labels that {unsuited:,} of the {len(items):,} items need"
        + ", or they have no sql"
        * (release.declaration.has_entries and not all(x["sql"] for x in items)),
        remedy=f"It can run with {' '.join(filters)}"
        if suited
        else "No item of this release suits it. Choose another model, or use --label-map",
    )
