"""Reads a server's error, however it is wrapped, and says what to do about it."""

import json
import math
import re
import time
from collections.abc import Collection, Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from sentiforge.eval.completions import dig

QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active"
    r"|organization_usage_limit_exceeded|_spend_limit_exceeded"
)
NO_CREDIT = re.compile(r"credit balance|(any|available|of|insufficient) credits|spending limit")
TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum (context|model) length"
    r"|(prompt|input) is too long|exceeds? .{0,40}context (size|window|length)"
    r"|context length is only"
)
RETIRED = re.compile(r"deprecated|decommissioned")
RETIRED_MODEL = re.compile(rf"\bmodel\b \S+ (has been|is|was) ({RETIRED.pattern})")
NO_MODEL = re.compile(
    r"model_not_found|not a valid model|(unknown|invalid) model"
    r"|\bmodel\b \S+ (does not exist|not found)"
)
BAD_KEY = re.compile(r"invalid_api_key|(invalid|incorrect) api key|api key not valid")
MODERATION = re.compile(r"moderat|flagged|content.(filter|policy)")
UNSUPPORTED = re.compile(
    r"unsupported|not support|unrecognized|unknown|not permitted|not allowed|extra_forbidden"
)
OVER_RATE = (
    "one request exceeds the account's tokens a minute, so waiting cannot help. "
    "Raise that limit, or lower --max-tokens"
)


class Action(Enum):
    RETRY = auto()
    TOO_LONG = auto()
    FAIL = auto()
    STOP = auto()
    REFUSED_FIELD = auto()


class Fault(NamedTuple):
    action: Action
    message: str
    detail: str = ""
    """The remedy for STOP, or the name of the refused field."""
    wait: float | None = None


def read_fault(status: int, body: Any, headers: Mapping[str, str], sent: Collection[str]) -> Fault:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list.
        body = body[0]
    error = body.get("error") or body if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    if status == 200:
        code = str(fields.get("code"))
        invalid = fields.get("type") == "invalid_request_error"
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 400 if invalid else 502
    message = f"HTTP {status}: {fields.get('message') or json.dumps(error)}"
    text = json.dumps(error)[:10_000].lower()

    # First, since this error can quote the prompt.
    if status == 403 and MODERATION.search(text):
        return Fault(Action.FAIL, message)
    if status == 402 or QUOTA.search(text) or (status in (400, 403) and NO_CREDIT.search(text)):
        return Fault(Action.STOP, message, "The quota is spent. Add credit, then run again")
    if (status == 413 and "rate_limit" in text) or (status == 429 and "request too large" in text):
        return Fault(Action.FAIL, f"{OVER_RATE}. {message}")
    if status == 413 or (status != 429 and TOO_LONG.search(text)):
        return Fault(Action.TOO_LONG, message)
    if status in (401, 403) or BAD_KEY.search(text):
        remedy = "Check the key in OPENAI_API_KEY, or in the variable named by --api-key-env"
        return Fault(Action.STOP, message, remedy)
    if status in (404, 405) or NO_MODEL.search(text):
        remedy = "Check the model's name, and --base-url, which usually ends in /v1"
        return Fault(Action.STOP, message, remedy)
    if status in (408, 409, 429) or status >= 500:
        wait = retry_after(headers)
        return Fault(Action.RETRY, message, wait=_retry_delay(fields) if wait is None else wait)
    # A model's name can hold a field's, such as "seed".
    if (UNSUPPORTED.search(text) or RETIRED.search(text)) and not RETIRED_MODEL.search(text):
        # An error may name the replacement too, so the first field that it names is at fault.
        named = [w for w in re.findall(r"\w+", f"{fields.get('param')} {text}") if w in sent]
        if named:
            return Fault(Action.REFUSED_FIELD, message, named[0])
    if RETIRED.search(text):
        return Fault(Action.STOP, message, "Choose a model that the provider still serves")
    if str(fields.get("param")) in sent:
        return Fault(Action.STOP, message, f"Change the value of {fields['param']}")
    return Fault(Action.FAIL, message)


def _retry_delay(error: Mapping[str, Any]) -> float | None:
    """Gemini gives its wait among the error's details, as in "37s"."""
    details = error.get("details")
    for detail in details if isinstance(details, list) else ():
        if delay := re.fullmatch(r"(\d+(?:\.\d+)?)s", str(dig(detail, "retryDelay"))):
            return float(delay[1])
    return None


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        try:
            seconds = float(value) * unit
        except ValueError:
            try:
                seconds = parsedate_to_datetime(value).timestamp() - time.time()
            except (ValueError, OverflowError):
                continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
