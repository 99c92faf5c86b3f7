"""A checkpoint with a classification head. Importing this imports torch."""

import sys
from functools import cached_property
from typing import Any

import torch
import transformers

from sentiforge.core.errors import DataError
from sentiforge.models.local.loading import Checkpoint


class ClassifierCheckpoint(Checkpoint):
    @property
    def multi_label(self) -> bool:
        return bool(self.config.problem_type == "multi_label_classification")

    @cached_property
    def network(self) -> Any:
        network, report = self._read(
            transformers.AutoModelForSequenceClassification,
            dtype=self.dtype,
            device_map=self.device,
            output_loading_info=True,
            **self._quantization(),
        )
        if missing := sorted(report["missing_keys"]):
            raise DataError(
                f"{self.name} lacks weights such as {missing[0]}, so its labels would be random",
                remedy="Name a model that was trained to classify text",
            )
        return network.eval()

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
