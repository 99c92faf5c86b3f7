"""What edition 2 does to a data set of ours: it mends the gold, and says what the gold assumes."""

from collections import defaultdict
from dataclasses import replace

from sentiforge.builders.sentieval.tasks import Case, Dataset
from sentiforge.templates import load_yaml


def mend(dataset: Dataset) -> Dataset:
    tests = [_without_stray_backslashes(case) for case in dataset.tests]
    golds = defaultdict(set)
    for case in tests:
        gold = case.answer if isinstance(case.answer, str) else frozenset(case.answer)
        golds[case.text, case.targets].add(gold)
    conflicting = {case.row for case in tests if len(golds[case.text, case.targets]) > 1}
    return replace(
        dataset,
        tests=[case for case in tests if case.row not in conflicting],
        conflicting_rows=sorted(conflicting),
        conventions=load_yaml("sentieval/conventions.yaml")["datasets"].get(dataset.name, ()),
    )


def _without_stray_backslashes(case: Case) -> Case:
    """A span is copied from its text, so it has no backslash that the text lacks."""
    if isinstance(case.answer, str) or "\\" in case.text:
        return case
    answer = tuple(tuple(part.replace("\\", "") for part in gold) for gold in case.answer)
    return replace(case, answer=answer)
