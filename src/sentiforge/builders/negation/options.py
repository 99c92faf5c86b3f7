"""The options of a negation build."""

from pathlib import Path
from typing import Annotated

from sentiforge.builders.options import BuildOptions, TemplateOptions
from sentiforge.core.options import Flag
from sentiforge.corpora.options import EncodingOptions


class NegationOptions(EncodingOptions, TemplateOptions, BuildOptions):
    per_template: Annotated[
        int | None,
        Flag("Default: 35, up to 5,000. In edition 2: 24, up to 3,378.", "N", "negation"),
    ] = None
    vocabulary: Annotated[
        Path | str | None,
        Flag("A table with noun, positive and negative columns.", "FILE", "negation"),
    ] = None
