"""Finds the texts that are nearly the same, in time linear in their words."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache

_WORD = re.compile(r"\w+")
_REPEATS = re.compile(r"(.)\1+")
# With fewer words in common, chains of variants would join most short texts.
_MIN_SHARED_WORDS = 4


def join_near_copies(texts: Sequence[str], groups: Sequence[str]) -> list[str]:
    """Each text's group, after merging those that hold near copies under the least name.

    Near copies have the same words, whatever their case, punctuation, order and repeats. Longer
    texts may also have one word added, dropped or replaced.
    """
    parents = {group: group for group in groups}

    def root(group: str) -> str:
        while parents[group] != group:
            parents[group] = parents[parents[group]]
            group = parents[group]
        return group

    number = cache(_number)
    holders: dict[int, str] = {}
    for text, group in zip(texts, groups, strict=True):
        # A set of words is known by the sum of their numbers, so leaving one out is a subtraction.
        words = set(map(number, _WORD.findall(text.replace("'", "").replace("\u2019", ""))))
        whole = sum(words)
        for left_out in (0, *words) if len(words) > _MIN_SHARED_WORDS else (0,):
            if (other := holders.setdefault(whole - left_out, group)) != group:
                least, greatest = sorted((root(group), root(other)))
                parents[greatest] = least
    return [root(group) for group in groups]


def _number(word: str) -> int:
    plain = _REPEATS.sub(r"\1", word.casefold())
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest())
