"""The registry: one declaration for each benchmark."""

from sentiforge.catalog import aggregation, negation, sentieval, text_analytics, trends
from sentiforge.declaration import Benchmark, Import

DECLARATIONS: tuple[Benchmark, ...] = (
    aggregation.Aggregation(),
    sentieval.SentiEval(),
    negation.Negation(),
    trends.Trends(),
    text_analytics.TextAnalytics(),
)


class BuildOptions(aggregation.Options, sentieval.Options, negation.Options, trends.Options):
    """For type checkers alone: the keywords of `build`."""


BENCHMARKS = {each.name: each for each in DECLARATIONS if not isinstance(each, Import)}
IMPORTS = {each.published_as: each for each in DECLARATIONS if isinstance(each, Import)}
BY_NAME = {**BENCHMARKS, **IMPORTS}
