"""`classifier:NAME_OR_PATH`: a transformers text classifier."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import torch
import transformers

from sentiforge.core.errors import UsageError
from sentiforge.models.base import CHECKPOINT_OPTIONS, Request
from sentiforge.models.local.checkpoint import Checkpoint
from sentiforge.models.options import RunOptions
from sentiforge.models.tools import NoAnswer, Tool, TooLong, as_choice, folded, is_polarity
from sentiforge.records import Item, Row


class ClassifierCheckpoint(Checkpoint):
    @property
    def multi_label(self) -> bool:
        return bool(self.config.problem_type == "multi_label_classification")

    @cached_property
    def network(self) -> Any:
        return self._weights(transformers.AutoModelForSequenceClassification, "classifies")

    @cached_property
    def limit(self) -> int:
        """The most tokens that it can read."""
        limits = [self.window or sys.maxsize]
        if self.options.context_window is None:
            limits.append(self.tokenizer.model_max_length)
        for name, module in self.network.named_modules():
            if isinstance(module, torch.nn.Embedding) and name.endswith(".position_embeddings"):
                # RoBERTa's positions start after its padding index.
                unused = 0 if module.padding_idx is None else module.padding_idx + 1
                limits.append(module.num_embeddings - unused)
        return int(min(limits))

    def encode(self, text: str) -> Any:
        # A text that spells out "[SEP]" stays text.
        return self.tokenizer(text, truncation=False, verbose=False, split_special_tokens=True)

    def classify(self, encoded: list[Any]) -> list[list[float]]:
        """Each label's probability, for each text."""
        if not encoded:
            return []
        pad = self.tokenizer.pad_token_id
        if len(encoded) > 1 and (pad is None or pad != getattr(self.config, "pad_token_id", None)):
            return [self.classify([one])[0] for one in encoded]
        batch = self.tokenizer.pad(
            encoded, padding=len(encoded) > 1, padding_side="right", return_tensors="pt"
        )
        with torch.inference_mode():
            logits = self.network(**batch.to(self.network.device)).logits.float()
        chances: list[list[float]] = (
            logits.sigmoid() if self.multi_label else logits.softmax(-1)
        ).tolist()
        return chances


log = logging.getLogger(__name__)

OPAQUE = re.compile(r"label_(\d+)", re.IGNORECASE)


class Classifier(Tool):
    takes = (*CHECKPOINT_OPTIONS, "batch_size", "context_window", "label_map")
    batch_size = 32

    def __init__(self, name: str, options: RunOptions) -> None:
        super().__init__(name, options)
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
        names = [str(config.id2label[index]) for index in range(config.num_labels)]
        labels = map_labels(names, self.options.label_map)
        pairs = (f"{old} -> {new}" for old, new in zip(names, labels, strict=True))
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


def map_labels(names: Sequence[str], label_map: Mapping[str, str]) -> list[str]:
    given = {key.casefold(): label for key, label in label_map.items()}
    labels, known = [], set()
    for name in names:
        opaque = OPAQUE.fullmatch(name)
        keys = [name.casefold(), *(opaque.groups() if opaque else ())]
        known.update(keys)
        mapped = next((given[key] for key in keys if key in given), None)
        if opaque and mapped is None:
            raise UsageError(
                f"The classifier's label {name} does not say what it means",
                remedy="Name each label as the model's card does, with --label-map "
                + ",".join(f"{label}=NAME" for label in names),
            )
        labels.append(mapped or name.lower())
    if unknown := [key for key in label_map if key.casefold() not in known]:
        raise UsageError(
            f"--label-map names {unknown[0]!r}, which the classifier never gives",
            remedy=f"Its labels are {', '.join(names)}",
        )
    return labels
