"""The data sets that the trends benchmark ships with: three real ones and two synthetic."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sentiforge.builders.demo import generate_reviews
from sentiforge.builders.sources import Sources
from sentiforge.builders.trends.near_copies import join_near_copies
from sentiforge.builders.trends.posts import Post, Stock
from sentiforge.builders.trends.published import cebab_posts, goemotions_posts
from sentiforge.corpora.corpus import Entry, LabelSchema, clean
from sentiforge.records import Row
from sentiforge.templates import load_yaml

DEMO_REVIEWS = 8_000
_READERS = {"cebab": cebab_posts, "goemotions": goemotions_posts}


def catalogue(demo: bool) -> dict[str, Row]:
    """Each data set's description, by name."""
    return dict(load_yaml(f"trends/{'demo_corpora' if demo else 'corpora'}.yaml"))


def load_stock(name: str, about: Row, sources: Sources) -> Stock:
    if "repository" in about:
        rows = _READERS[about["reader"]](sources.fetch(about["repository"], about["file"]), about)
    else:
        rows = _demo_posts(about.get("category"))
    posts, dropped = _cleaned(rows)
    meanings = about["labels"]
    return Stock(
        name,
        LabelSchema("single_label", tuple(meanings), about["description"], meanings),
        posts,
        dropped,
        credit=about["credit"],
        period=about["period"],
        segment_noun=about["segment_noun"],
        segment_names=tuple(about["segment_names"]),
    )


def _cleaned(rows: Iterable[Post | str]) -> tuple[list[Post], dict[str, int]]:
    """Distinct posts, and the number of rows dropped for each reason."""
    reasons: Counter[str] = Counter()
    entries = []
    first: dict[str, Post] = {}
    for row in rows:
        if isinstance(row, str):
            reasons[row] += 1
        else:
            entries.append(Entry(row.text, None, row.labels))
            first.setdefault(" ".join(row.text.split()), row)
    pool = clean(entries)
    posts = [first[" ".join(e.text.split())]._replace(text=e.text) for e in pool.entries]
    return posts, dict(sorted(reasons.items())) | pool.dropped


def _demo_posts(category: str | None) -> Iterator[Post | str]:
    """Labelled by the opinion of one category, or else by the one that all opinions share."""
    texts, labels = [], []
    # The corpus is fixed, as a real one is; the build's seed only draws from it.
    for review in generate_reviews(0, DEMO_REVIEWS):
        opinions = {opinion.category: opinion.polarity for opinion in review.opinions}
        if label := opinions.get(category) if category else review.polarity:
            texts.append(review.text)
            labels.append((label,))
        else:
            yield "unlabelled" if category else "mixed"
    names = [f"{number:05}" for number in range(len(texts))]
    yield from map(Post, texts, labels, join_near_copies(texts, names))
