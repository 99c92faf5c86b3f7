"""Models behind an OpenAI-compatible chat API."""

from sentiforge.models.api.model import ApiModel

__all__ = ["ApiModel"]
