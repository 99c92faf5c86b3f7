"""`classifier:NAME_OR_PATH`: a transformers text classifier."""

import json
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from sentiforge.core.errors import UsageError
from sentiforge.models.base import CHECKPOINT_OPTIONS, Request, require_local_extra
from sentiforge.models.options import RunOptions
from sentiforge.models.tools.base import Tool
from sentiforge.models.tools.outputs import NoAnswer, TooLong, as_choice, folded, is_polarity
from sentiforge.records import Item, Row

log = logging.getLogger(__name__)

OPAQUE = re.compile(r"label_(\d+)", re.IGNORECASE)


class Classifier(Tool):
    takes = (*CHECKPOINT_OPTIONS, "batch_size", "context_window", "label_map")
    batch_size = 32

    def __init__(self, name: str, options: RunOptions) -> None:
        super().__init__(name, options)
        require_local_extra("classifier")
        from sentiforge.models.tools.network import ClassifierCheckpoint

        self.checkpoint = ClassifierCheckpoint(name, options)

    @cached_property
    def labels(self) -> list[str]:
        """What each of the network's outputs is called here."""
        config = self.checkpoint.config
        if config.num_labels < 2 or config.problem_type == "regression":
            raise UsageError(
                f"{self.name} gives a number, not a class",
                remedy="Wrap it in a function and use python:MODULE:FUNCTION",
            )
        own = [str(config.id2label[index]) for index in range(config.num_labels)]
        labels = map_labels(own, self.options.label_map or {})
        pairs = (f"{old} -> {new}" for old, new in zip(own, labels, strict=True))
        log.info("Labels of %s: %s", self.name, ", ".join(pairs))
        return labels

    def can_answer(self, item: Item) -> bool:
        labels, choices = self.labels, item.get("choices") or ()
        if item.get("answer_type") == "labels":
            return self.checkpoint.multi_label and folded(labels) == folded(choices)
        return item.get("answer_type") == "label" and (
            folded(labels) == folded(choices) or (is_polarity(labels) and is_polarity(choices))
        )

    def settings(self) -> Row:
        return {
            "version": self.checkpoint.version,
            "labels": self.labels,
            "dtype": self.checkpoint.dtype,
            "quantize": self.options.quantize,
            "context_window": self.options.context_window,
        }

    def batches(self, requests: Sequence[Request]) -> Iterable[Sequence[Request]]:
        # Longest first: little padding, and a lack of memory shows at once.
        return super().batches(sorted(requests, key=lambda request: -len(request.item["text"])))

    def read(self, requests: Sequence[Request]) -> list[Any]:
        labels, limit = self.labels, self.checkpoint.limit
        encoded = [self.checkpoint.encode(request.item["text"]) for request in requests]
        fitting = {i: one for i, one in enumerate(encoded) if len(one["input_ids"]) <= limit}
        rows = dict(zip(fitting, self.checkpoint.classify(list(fitting.values())), strict=True))
        too_long = TooLong(f"The text is longer than the classifier's {limit} tokens")
        return [
            list(zip(labels, rows[i], strict=True)) if i in rows else too_long
            for i in range(len(requests))
        ]

    def write(self, output: Sequence[tuple[str, float]], request: Request) -> str:
        chances: dict[str, float] = {}
        for name, chance in output:
            if not chance >= 0:
                raise NoAnswer("The classifier gave NaN. Try --dtype float32")
            label = as_choice(name, request.item)
            before = chances.get(label, 0.0)
            chances[label] = max(before, chance) if self.checkpoint.multi_label else before + chance
        if request.item.get("answer_type") == "labels":
            return json.dumps([label for label, chance in chances.items() if chance > 0.5])
        return max(chances, key=chances.__getitem__)


def map_labels(own: Sequence[str], label_map: Mapping[str, str]) -> list[str]:
    given = {key.casefold(): label for key, label in label_map.items()}
    labels, known = [], set()
    for name in own:
        opaque = OPAQUE.fullmatch(name)
        keys = [name.casefold(), *(opaque.groups() if opaque else ())]
        known.update(keys)
        mapped = next((given[key] for key in keys if key in given), None)
        if opaque and mapped is None:
            raise UsageError(
                f"The classifier's label {name} does not say what it means",
                remedy="Name each label as the model's card does, with --label-map "
                + ",".join(f"{label}=NAME" for label in own),
            )
        labels.append(mapped or name.lower())
    if unknown := [key for key in label_map if key.casefold() not in known]:
        raise UsageError(
            f"--label-map names {unknown[0]!r}, which the classifier never gives",
            remedy=f"Its labels are {', '.join(own)}",
        )
    return labels
