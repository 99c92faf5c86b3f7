"""Models behind an OpenAI-compatible chat API."""

from sentiforge.eval.models.api.model import ApiModel

__all__ = ["ApiModel"]
