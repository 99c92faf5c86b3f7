"""Shared code is handed a declaration, and names no benchmark."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
from sentiforge.catalog import BENCHMARKS, IMPORTS, BuildOptions

import sentiforge
from sentiforge.core.options import fields_of
from sentiforge.models.options import RunOptions

SOURCE = Path(sentiforge.__file__).parent


@pytest.mark.parametrize("name", [*BENCHMARKS, *IMPORTS])
def test_a_name_stands_only_in_files_that_bear_it(name):
    # An import follows the rules of its benchmark, and so may name it.
    bearers = [name, *(key for key, each in IMPORTS.items() if each.name == name)]
    naming = [
        path.relative_to(SOURCE).as_posix()
        for path in SOURCE.rglob("*")
        if path.suffix in (".py", ".j2", ".json")
        and path.parent.name != "exports"  # lm-eval has a key `aggregation`
        and re.search(name.replace("-", "[-_]"), path.read_text("utf-8"), re.IGNORECASE)
    ]
    strays = [x for x in naming if not any(y in x.replace("_", "-") for y in bearers)]
    assert strays == ["catalog/__init__.py"]


def test_the_typed_keywords_are_the_real_options():
    declared = {name for each in BENCHMARKS.values() for name in fields_of(each.options)}
    assert set(fields_of(BuildOptions)) == declared
    assert set(fields_of(RunOptions)) == {field.name for field in fields(RunOptions)}
