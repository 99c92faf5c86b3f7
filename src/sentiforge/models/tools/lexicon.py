"""`lexicon:NAME`: a Python package that scores a text from a word list."""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module, metadata
from importlib.util import find_spec

from sentiforge.core.errors import UsageError
from sentiforge.models.base import Request
from sentiforge.models.options import RunOptions
from sentiforge.models.tools.base import Tool
from sentiforge.records import Row

PACKAGES = {"vader": "vaderSentiment", "textblob": "textblob", "afinn": "afinn"}


class Lexicon(Tool):
    def __init__(self, name: str, options: RunOptions) -> None:
        super().__init__(name, options)
        if name not in PACKAGES:
            raise UsageError(f"lexicon: takes one of {', '.join(PACKAGES)}, not {name!r}")
        self.package = PACKAGES[name]
        if find_spec(self.package) is None:
            raise UsageError(
                f"lexicon:{name} needs {self.package}, which is not installed",
                remedy=f"Run `pip install {self.package}`",
            )

    def settings(self) -> Row:
        return {"package": self.package, "version": metadata.version(self.package)}

    def read(self, requests: Sequence[Request]) -> list[float]:
        return [self._score(request.item["text"]) for request in requests]

    @cached_property
    def _score(self) -> Callable[[str], float]:
        if self.name == "vader":
            vader = import_module("vaderSentiment.vaderSentiment").SentimentIntensityAnalyzer()
            return lambda text: vader.polarity_scores(text)["compound"]
        package = import_module(self.package)
        if self.name == "textblob":
            return lambda text: package.TextBlob(text).sentiment.polarity
        afinn = package.Afinn()
        return lambda text: afinn.score(text)
