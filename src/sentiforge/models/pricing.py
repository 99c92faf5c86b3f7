"""The prices of a run, and the cost that they give its rows."""

import logging
from typing import Any

from sentiforge.errors import UsageError
from sentiforge.eval.completions import dig
from sentiforge.eval.spend import Prices, amount, labelling_spend, spend_of
from sentiforge.records import ReplyRow

log = logging.getLogger(__name__)


def given_prices(fresh: float | None, output: float | None, cached: float | None) -> Prices | None:
    given = {"input": fresh, "output": output, "cached": cached}
    for name, price in given.items():
        if price is not None and amount(price) is None:
            remedy = "Give the price of a million tokens, from 0 up"
            raise UsageError(f"--{name}-price cannot be {price!r}", remedy=remedy)
    if fresh is None or output is None:
        if any(price is not None for price in given.values()):
            log.warning("These prices are not used: a cost needs --input-price and --output-price.")
        return None
    return Prices(float(fresh), float(output), float(fresh if cached is None else cached))


def recorded_prices(recorded: Any) -> Prices | None:
    found = [x for name in Prices._fields if (x := amount(dig(recorded, name))) is not None]
    return Prices(*found) if len(found) == len(Prices._fields) else None


def priced(row: ReplyRow, prices: Prices | None) -> ReplyRow:
    if prices is None:
        return row
    if isinstance(totals := row.get("labelling"), dict):
        row = {**row, "labelling": {**totals, "cost": prices.cost(labelling_spend(totals))}}
    cost = prices.cost(spend_of(row))
    return row if cost is None else {**row, "cost": cost}
