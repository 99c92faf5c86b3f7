"""A user's labelled file or data set: all of its rows, or a cleaned pool to build from."""

from sentiforge.corpora.corpus import UserCorpus, read_corpus
from sentiforge.corpora.rows import CorpusRows, read_rows

__all__ = ["CorpusRows", "UserCorpus", "read_corpus", "read_rows"]
