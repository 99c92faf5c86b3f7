"""`hf:NAME_OR_PATH`: a transformers model on this machine."""

from sentiforge.models.base import require_local_extra

require_local_extra("hf")

from sentiforge.models.local.model import LocalModel  # noqa: E402

__all__ = ["LocalModel"]
