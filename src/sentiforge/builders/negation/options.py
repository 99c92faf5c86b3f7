"""The options of a negation build."""

from pathlib import Path
from typing import Annotated

from sentiforge.builders.options import CommonOptions, EditionOptions, TableOptions
from sentiforge.options import Flag


class NegationOptions(CommonOptions, TableOptions, EditionOptions, total=False):
    per_template: Annotated[
        int | None,
        Flag("Sentences from each template. Default: 35, or 24 in edition 2.", "N", "negation"),
    ]
    vocabulary: Annotated[
        Path | str | None,
        Flag("A table with noun, positive and negative columns.", "FILE", "negation"),
    ]
