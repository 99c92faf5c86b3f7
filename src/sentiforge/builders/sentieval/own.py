"""A classification data set from a user's corpus, with its examples kept apart from its tests."""

import logging

from sentiforge.builders.sentieval.tasks import Case, Dataset, draw_example_sets
from sentiforge.core.errors import UsageError
from sentiforge.core.seeding import Draws
from sentiforge.corpora import OwnCorpus
from sentiforge.corpora.corpus import Entry

log = logging.getLogger(__name__)

_SPARE_FOR_EACH_LABEL = 30


def own_dataset(own: OwnCorpus, shots: int, rows: int, draws: Draws) -> Dataset:
    """The test rows are the same for any `shots`, so that settings can be compared."""
    schema, entries = own.corpus.schema, own.corpus.pool.entries
    if schema.family == "multi_label":
        raise UsageError(
            "sentieval asks for one label a text, and this corpus gives texts several",
            remedy="Name one 0/1 column as --label, or build a benchmark that counts labels",
        )
    by_label: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        by_label.setdefault(entry.labels, []).append(entry)
    spare = [
        entry
        for labelled in by_label.values()
        for entry in draws.sample(labelled, min((len(labelled) + 3) // 5, _SPARE_FOR_EACH_LABEL))
    ]
    spare_texts = {entry.text for entry in spare}
    tests = [entry for entry in entries if entry.text not in spare_texts]
    if not tests or (shots and not spare):
        raise UsageError(
            "the corpus is too small to keep examples apart from test rows", remedy="Add rows"
        )
    log.info("%s rows are kept apart as examples.", f"{len(entries) - len(tests):,}")
    if len(tests) > rows:
        log.info("Testing %s of the other %s; --rows changes that.", f"{rows:,}", f"{len(tests):,}")
        tests = draws.sample(tests, rows)

    def case(entry: Entry) -> Case:
        targets = () if entry.target is None else (entry.target,)
        return Case(own.row_of(entry), entry.text, targets, entry.labels[0])

    return Dataset(
        name=own.corpus.name,
        family="sc",
        task="custom",
        labels=schema.labels,
        categories=(),
        tests=sorted(map(case, tests), key=lambda test: test.row),
        example_sets=draw_example_sets([case(entry) for entry in spare], shots, draws),
        description=schema.description,
    )
