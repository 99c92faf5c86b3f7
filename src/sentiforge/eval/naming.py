"""Decides which files, each for another benchmark, are one system's, and what it is called."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from sentiforge.core.errors import UsageError
from sentiforge.core.release import Release
from sentiforge.eval.comparing import listed
from sentiforge.eval.matching import Match
from sentiforge.eval.public_settings import HIDDEN, public_settings
from sentiforge.eval.systems import unused_name

Key = tuple[str, ...]
"""A file's folders and stem, without the words that name its benchmark."""

MAX_DOUBTS = 20
_NOT_NAMES = ("predictions", "results", "outputs", "runs")
_ONLY_IF_GIVEN = ("system", "prompt_template")
_BY_BENCHMARK = ("release", "model", "max_tokens", "token_field", "label_map", "labels")
"""Settings that one system may need to change from one benchmark to the next."""


def name_systems(
    matches: Sequence[Match], releases: Mapping[str, Release]
) -> tuple[list[Match], list[str]]:
    """The matches under their systems' names, and notes on each choice that a user may doubt."""
    given = [each for each in matches if each.named]
    for (name, label), count in Counter((x.predictions.system, x.label) for x in given).items():
        if count > 1:
            raise UsageError(f"{name!r} has {count} files for {label}", remedy="Give it one")
    groups: dict[str, list[Match]] = {}
    notes = []
    for each in given:
        groups.setdefault(each.predictions.system, []).append(each)
    by_key = _joined_by_model(_by_key([x for x in matches if not x.named], releases), releases)
    for key, own in by_key.items():
        name = _shortest_name(key, own, by_key)
        by_model: dict[object, list[Match]] = {}
        for each in own:
            by_model.setdefault(_model(each), []).append(each)
        if len(by_model.keys() - {None}) < 2:
            groups[unused_name(name, groups)] = own
            continue
        notes.append(f"The files named {name} record different models, so they are kept apart.")
        for same in by_model.values():
            groups[unused_name(f"{name} ({', '.join(x.label for x in same)})", groups)] = same
    named = [
        each._replace(predictions=replace(each.predictions, system=name))
        for name, own in groups.items()
        for each in own
    ]
    return named, [*notes, *islice(_doubts(groups, releases), MAX_DOUBTS)]


def _by_key(matches: Sequence[Match], releases: Mapping[str, Release]) -> dict[Key, list[Match]]:
    paths = [
        (*(x.path or Path()).parent.resolve().parts[1:], x.predictions.system) for x in matches
    ]
    labels_of: dict[str, set[str]] = {}
    for each, parts in zip(matches, paths, strict=True):
        for part in parts:
            labels_of.setdefault(part, set()).add(each.label)
    keys = []
    for each, parts in zip(matches, paths, strict=True):
        release = releases[each.label]
        words = {each.label, release.benchmark, release.declaration.name}
        folder = release.path.name if release.path else None
        # What the files of several benchmarks share is a system's name, whatever it holds.
        kept = [x if len(labels_of[x]) > 1 else _without(x, words, folder) for x in parts]
        if kept[-1] == "predictions":  # As in a submission's folder.
            kept.pop()
        keys.append(tuple(filter(None, kept)) or parts[-1:])
    # Two files for one release are two systems, so each takes back more of its own name.
    for longer in (
        [(*key[:-1], parts[-1]) for key, parts in zip(keys, paths, strict=True)],
        [(*parts[:-1], each.place.name) for each, parts in zip(matches, paths, strict=True)],
        [(*parts, str(at)) for at, parts in enumerate(paths)],
    ):
        uses = Counter(zip(keys, (each.label for each in matches), strict=True))
        pairs = zip(keys, longer, matches, strict=True)
        keys = [other if uses[key, each.label] > 1 else key for key, other, each in pairs]
    found: dict[Key, list[Match]] = {}
    for key, each in zip(keys, matches, strict=True):
        found.setdefault(key, []).append(each)
    return found


def _without(part: str, words: Collection[str], folder: str | None) -> str:
    """A release's folder may have any name, such as `large`, so that counts only as a whole."""
    if part == folder:
        return ""
    word = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.sub(rf"^(?:{word})(?:[-_. ]+|$)|[-_. ]+(?:{word})$", "", part, count=1, flags=re.I)


def _joined_by_model(
    groups: dict[Key, list[Match]], releases: Mapping[str, Release]
) -> dict[Key, list[Match]]:
    """Files of one name in any folders are one system's, if they record one model and setup."""
    alike: dict[tuple[str, object], list[Key]] = {}
    for key, own in groups.items():
        if len(models := set(map(_model, own))) == 1 and None not in models:
            alike.setdefault((key[-1], models.pop()), []).append(key)
    for first, *others in alike.values():
        own = [each for key in (first, *others) for each in groups[key]]
        shared = first[-1:]
        one_each = len({each.label for each in own}) == len(own)
        if others and one_each and shared not in groups and not _changed_settings(own, releases):
            groups = {k: v for k, v in groups.items() if k not in (first, *others)} | {shared: own}
    return groups


def _shortest_name(key: Key, own: Sequence[Match], keys: Collection[Key]) -> str:
    """What lies below the folder that was named, and more of the path if another has the same."""
    size = 1
    while size < len(key) and (
        all(key[-size - 1] in set(x.place.parts[:-1]).difference(_NOT_NAMES) for x in own)
        or any(other != key and other[-size:] == key[-size:] for other in keys)
    ):
        size += 1
    models = {(public_settings(x.predictions.settings) or {}).get("model", HIDDEN) for x in own}
    if key[-1].lower() in _NOT_NAMES and len(models) == 1 and HIDDEN not in (model := min(models)):
        return str(model)
    return "/".join(key[-size:])


def _model(match: Match) -> str | None:
    model = (match.predictions.settings or {}).get("model")
    return model if isinstance(model, str) else None


def _changed_settings(own: Sequence[Match], releases: Mapping[str, Release]) -> list[str]:
    values: dict[str, set[str]] = {}
    for each in own:
        if settings := each.predictions.settings:
            for key, value in (dict.fromkeys(_ONLY_IF_GIVEN) | settings).items():
                if key != "per_entry" or releases[each.label].declaration.has_entries:
                    values.setdefault(key, set()).add(repr(value))
    return [key for key in values if len(values[key]) > 1 and key not in _BY_BENCHMARK]


def _doubts(
    groups: Mapping[str, Sequence[Match]], releases: Mapping[str, Release]
) -> Iterator[str]:
    unchecked = []
    for name, own in groups.items():
        if changed := _changed_settings(own, releases):
            yield f"The runs of {name} differ in {listed((x[:40] for x in changed[:6]), 'and')}."
        if own[1:] and not own[0].named and None in map(_model, own):
            unchecked.append(name)
    if unchecked:
        yield f"Joined by the names of their files alone: {listed(unchecked, 'and')}."
    for (one, own), (other, others) in combinations(groups.items(), 2):
        models = set(map(_model, own)) - {None}, set(map(_model, others)) - {None}
        same_stem = one.rpartition("/")[2] == other.rpartition("/")[2]
        alike = models[0] == models[1] if all(models) else same_stem
        if alike and not own[0].named and not {x.label for x in own} & {x.label for x in others}:
            yield (
                f"{one} and {other} are kept apart. If they are one system, "
                "name its files BENCHMARK/SYSTEM.jsonl."
            )
