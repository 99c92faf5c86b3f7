"""Corpora in, items out."""
