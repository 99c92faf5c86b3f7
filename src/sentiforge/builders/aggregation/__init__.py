"""Counting and comparison questions over samples of labelled texts."""
