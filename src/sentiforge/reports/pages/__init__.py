"""What each benchmark's page shows below its leaderboard."""

from sentiforge.builders.aggregation.metrics import BIASES
from sentiforge.builders.trends.metrics import BIAS_POINTS
from sentiforge.reports.leanings import Leanings
from sentiforge.reports.pages import aggregation, negation, sentieval, trends

LAYOUTS = {
    x.__name__.rpartition(".")[2]: x.LAYOUT for x in (aggregation, negation, sentieval, trends)
}
LEANINGS = {"aggregation": Leanings(BIASES), "trends": Leanings({"share": BIAS_POINTS})}
