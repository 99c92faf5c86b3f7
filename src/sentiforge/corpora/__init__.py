"""Reads a user's own labelled file or data set as a corpus."""

from sentiforge.corpora.reading import OwnCorpus, read_own_corpus

__all__ = ["OwnCorpus", "read_own_corpus"]
