"""Reads CEBaB and GoEmotions from the files that their authors published."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sentiforge.builders.trends.near_copies import join_near_copies
from sentiforge.builders.trends.posts import Post
from sentiforge.core.errors import DataError
from sentiforge.records import Row

MAX_BYTES = 32 << 20
"""Of a file, and of each member of an archive. The largest published one has 17 MB."""

_REMEDY = "Use the file as its authors publish it"
_CEBAB_MEMBERS = [f"CEBaB-v1.1/{split}.json" for split in ("train_inclusive", "dev", "test")]
_VOTES = "_aspect_validation_workers"
_VOTERS = 5


class _Review(NamedTuple):
    id: str
    text: str
    group: str
    votes: dict[str, list[str]]
    """By aspect, in the file's order, which is unexplained: neither sorted by id nor random."""


def cebab_posts(path: Path, about: Row) -> Iterator[Post | str]:
    """A post for each row, or the reason why it gives none."""
    names = about["votes"]
    for review in _reviews(path, _read(path)):
        votes = review.votes.get(about["aspect"])
        if not votes:
            yield "unlabelled"
            continue
        if len(votes) != _VOTERS:
            yield "not_five_votes"
            continue
        if not set(votes) <= names.keys():
            problem = f"review {review.id:.40} has a vote other than {', '.join(names)}"
            raise DataError(problem, path=path, remedy=_REMEDY)
        *gold, held_out = (names[vote] for vote in votes)
        if len(set(gold)) > 1:
            yield "disputed"
        else:
            yield Post(review.text, (gold[0],), review.group, human_labels=(held_out,))


def goemotions_posts(path: Path, about: Row) -> Iterator[Post | str]:
    """A post for each row, or the reason why it gives none."""
    label_of = {str(number): label for label, ids in about["ids"].items() for number in ids}
    texts, labels, comments = [], [], []
    for line, row in enumerate(_read(path).splitlines(), 1):
        try:
            text, ids, comment = row.decode().split("\t")
            found = {label_of[number] for number in ids.split(",")}
        except (ValueError, KeyError) as error:
            problem = "expected UTF-8 text, known label ids and a comment id, with tabs between"
            raise DataError(problem, path=path, line=line, remedy=_REMEDY) from error
        if len(found) > 1:
            yield "mixed"
            continue
        # The file quotes as CSV does.
        quoted = len(text) > 1 and text[0] == text[-1] == '"'
        texts.append(text[1:-1].replace('""', '"') if quoted else text)
        labels.append(tuple(found))
        comments.append(comment)
    yield from map(Post, texts, labels, join_near_copies(texts, comments))


def _read(path: Path) -> bytes:
    _check_size(path.stat().st_size, "the file", path)
    return path.read_bytes()


def _check_size(size: int, what: str, path: Path) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{what} is over {MAX_BYTES >> 20} MiB", path=path, remedy=_REMEDY)


@lru_cache(maxsize=1)  # Each aspect is a data set, and all are in one archive.
def _reviews(path: Path, content: bytes) -> list[_Review]:
    reviews: list[_Review] = []
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in _CEBAB_MEMBERS:
                size = archive.getinfo(name).file_size
                _check_size(size, name, path)
                with archive.open(name) as member:
                    reviews += map(_review, json.loads(member.read(size)))
        groups = join_near_copies([r.text for r in reviews], [r.group for r in reviews])
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, TypeError, AttributeError) as e:
        raise DataError(f"not the CEBaB archive ({e!r:.120})", path=path, remedy=_REMEDY) from e
    merged = (review._replace(group=group) for review, group in zip(reviews, groups, strict=True))
    # Of a repeated text the first copy is kept: the id decides which, and never the fifth vote.
    return sorted(merged, key=lambda review: review.id)


def _review(row: Row) -> _Review:
    votes = {
        key.removesuffix(_VOTES): list(map(str, value.values()))
        for key, value in row.items()
        if key.endswith(_VOTES) and value
    }
    return _Review(str(row["id"]), row["description"], row["original_id"], votes)
