"""The options of a negation build."""

from pathlib import Path
from typing import Annotated

from sentiforge.builders.options import CommonOptions, EditionOptions, TableOptions
from sentiforge.options import Flag


class NegationOptions(CommonOptions, TableOptions, EditionOptions, total=False):
    per_template: Annotated[
        int | None,
        Flag("Default: 35, up to 5,000. In edition 2: 24, up to 3,378.", "N", "negation"),
    ]
    vocabulary: Annotated[
        Path | str | None,
        Flag("A table with noun, positive and negative columns.", "FILE", "negation"),
    ]
