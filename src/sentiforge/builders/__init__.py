"""Corpora in, items out. A benchmark's folder holds all its Python, and registers it."""

from sentiforge.builders import aggregation, negation, sentieval, text_analytics, trends

__all__ = ["aggregation", "negation", "sentieval", "text_analytics", "trends"]
