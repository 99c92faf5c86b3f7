"""All wording, as Jinja and YAML files. Users' text is only ever a value, never a template."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import yaml

from sentiforge.escaping import escape_markdown


def quote(text: str) -> str:
    """Double quotes that no label or target can close early."""
    return json.dumps(text, ensure_ascii=False)


def listed(names: Sequence[str]) -> str:
    """`"a", "b" or "c"`."""
    quoted = [quote(name) for name in names]
    return " or ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("sentiforge"),
    autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters["quote"] = quote
_ENVIRONMENT.filters["markdown"] = escape_markdown
_ENVIRONMENT.filters["thousands"] = "{:,}".format


def render(template: str, /, **values: object) -> str:
    """Fill the Jinja file at this path under `templates/`."""
    return _ENVIRONMENT.get_template(template).render(values)


@cache
def load_yaml(name: str) -> Any:
    """The YAML file at this path under `templates/`. Callers share the result: do not change it."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(files(__name__).joinpath(name).read_text(encoding="utf-8"), loader)
