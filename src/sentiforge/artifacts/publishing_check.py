"""Checks that `datasets` alone can load a release, before it is published."""

import tempfile
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.artifacts.card import read_card
from sentiforge.errors import DataError
from sentiforge.release import Release

# `datasets` gives each row its own copy of the context, so batches stay small.
_ROWS_AT_ONCE = {"items": 16, "entries": 5_000}
_REMEDY = "Build the release again, or undo the edits to the top of its card"


def check_loads(folder: Path, release: Release) -> None:
    """Stream every config from a fresh cache, and count its rows."""
    configs = list(layout.row_schemas(release))
    _check_card(folder, configs)
    import datasets

    for config in configs:
        with tempfile.TemporaryDirectory(prefix="sentiforge-") as cache:
            size = _ROWS_AT_ONCE[config]
            try:
                rows = datasets.load_dataset(
                    str(folder),
                    config,
                    split="test",
                    streaming=True,
                    cache_dir=cache,
                    batch_size=size,
                )
                count = sum(batch.num_rows for batch in rows.with_format("arrow").iter(size))
            except Exception as error:  # `datasets` passes on those of everything beneath it
                raise DataError(
                    f"`datasets` cannot load the release's {config} ({error})", remedy=_REMEDY
                ) from error
        if count != (stated := release.manifest["counts"].get(config)):
            raise DataError(
                f"`datasets` loads {count} {config}, but the release has {stated}", remedy=_REMEDY
            )


def _check_card(folder: Path, configs: list[str]) -> None:
    """`datasets` follows the card's paths, even to other hosts, so they must be the release's."""
    expected = {name: [{"split": "test", "path": layout.data_file(name)}] for name in configs}
    try:
        listed = read_card(folder / layout.CARD).header["configs"]
        matches = {config["config_name"]: config["data_files"] for config in listed} == expected
    except (LookupError, TypeError):
        matches = False
    if not matches:
        raise DataError(
            "its YAML header does not list exactly the release's configs and data files",
            path=layout.CARD,
            remedy=_REMEDY,
        )
