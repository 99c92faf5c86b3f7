"""`hf:NAME_OR_PATH`: a transformers model on this machine."""

from importlib.util import find_spec

from sentiforge.errors import UsageError

for _package in ("torch", "transformers", "accelerate"):
    if find_spec(_package) is None:
        raise UsageError(
            f"hf: models need {_package}, which is not installed",
            remedy="Run `pip install '.[local]'` in the Sentiforge checkout",
        )

from sentiforge.eval.models.local.model import LocalModel  # noqa: E402

__all__ = ["LocalModel"]
