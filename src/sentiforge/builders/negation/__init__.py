"""Sentences whose polarity under negation is known by construction."""
