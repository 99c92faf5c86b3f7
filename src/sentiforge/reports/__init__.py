"""Scores in; pages, tables and figures out."""
