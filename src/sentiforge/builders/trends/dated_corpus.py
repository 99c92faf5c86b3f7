"""An analyst's own feed, with its real dates and segments."""

import datetime
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sentiforge.builders.trends.options import TrendsOptions
from sentiforge.builders.trends.posts import Post, Stock
from sentiforge.core.text import one_line
from sentiforge.corpora.corpus import Entry, Pool, as_corpus, clean, labelled_entries
from sentiforge.corpora.labels import listed
from sentiforge.corpora.rows import CorpusRows, collector_paused, read_rows
from sentiforge.records import Row

log = logging.getLogger(__name__)

_Placed = tuple[datetime.date | None, str | None, Entry]
_NOT_NOUNS = {"id", "name", "value", "label", "text", "post", "entry", "date", "period", "target"}


@collector_paused()
def read_own_stock(options: TrendsOptions) -> tuple[Stock, Row, Row]:
    """The stock, its source for the manifest, and the options that would read it again."""
    rows = read_rows(options)
    date, segment = map(rows.columns.others.get, ("--date", "--segment"))
    entries = labelled_entries(rows)
    placed, dropped = _place(rows, entries)
    placed, more = _keep_all(placed) if date else _keep_distinct(placed)
    pool = Pool([entry for _, _, entry in placed], more | dropped)
    own = as_corpus(rows, entries, pool, options)
    posts = [
        Post(entry.text, entry.labels, str(number), entry.target, None, day, name)
        for number, (day, name, entry) in enumerate(placed)
    ]
    _report(posts)
    date_format = options.date_format or None
    corpus = own.corpus
    stock = Stock(
        corpus.name, corpus.schema, posts, pool.dropped, corpus.credit, segment_noun=_noun(segment)
    )
    resolved = {**own.options, "date": date, "date_format": date_format, "segment": segment}
    return stock, own.source, resolved


def _place(
    rows: CorpusRows, entries: Sequence[Entry | None]
) -> tuple[list[_Placed], dict[str, int]]:
    """The entries that have a day and a segment, as far as those were asked for."""
    dated, segmented = map(rows.columns.others.get, ("--date", "--segment"))
    placed: list[_Placed] = []
    dropped = {"undated": 0, "no_segment": 0}
    for day, segment, entry in zip(rows.days, rows.segments, entries, strict=True):
        if entry is None:
            continue
        if dated and day is None:
            dropped["undated"] += 1
        elif segmented and segment is None:
            dropped["no_segment"] += 1
        else:
            placed.append((day, segment, entry))
    return placed, dropped


def _keep_all(placed: list[_Placed]) -> tuple[list[_Placed], dict[str, int]]:
    """Ten people who write "thanks!" on one day are ten posts. Keeping one would shift shares."""
    kept = [
        (day, segment, entry if text == entry.text else entry._replace(text=text))
        for day, segment, entry in placed
        if (text := one_line(entry.text)).strip()
    ]
    return _in_order(kept), {"empty": len(placed) - len(kept), "repeated": 0, "conflicting": 0}


def _keep_distinct(placed: list[_Placed]) -> tuple[list[_Placed], dict[str, int]]:
    """Without dates the rows are only a pool, which is cleaned as any other, segment by segment."""
    by_segment: dict[str | None, list[Entry]] = defaultdict(list)
    for _, segment, entry in placed:
        by_segment[segment].append(entry)
    kept: list[_Placed] = []
    dropped = Counter(clean([]).dropped)
    for segment, entries in by_segment.items():
        pool = clean(entries)
        kept += [(None, segment, entry) for entry in pool.entries]
        dropped.update(pool.dropped)
    return _in_order(kept), dict(dropped)


def _in_order(placed: list[_Placed]) -> list[_Placed]:
    # Sorting each day and segment apart spares comparing them again and again.
    cells: dict[tuple[datetime.date | None, str | None], list[_Placed]] = defaultdict(list)
    for row in placed:
        cells[row[:2]].append(row)
    return [row for key in sorted(cells) for row in sorted(cells[key], key=lambda row: row[2])]


def _report(posts: Sequence[Post]) -> None:
    if posts[0].segment:
        counts = Counter(post.segment or "" for post in posts)
        ranked = sorted(counts, key=lambda name: (-counts[name], name))
        log.info("Segments (%s): %s.", len(ranked), listed(ranked))
    if not posts[0].date:
        return
    log.info("Dates run from %s to %s.", posts[0].date, posts[-1].date)
    if copies := len(posts) - len({(p.text, p.target, p.date, p.segment) for p in posts}):
        log.warning(
            "Rows that repeat another's text on the same day%s: %s. Each counts as a post, so "
            "delete any that were exported twice.",
            " and in the same segment" * bool(posts[0].segment),
            f"{copies:,}",
        )


def _noun(column: str | None) -> str:
    word = (column or "").strip()
    plain = re.fullmatch("[A-Za-z][a-z]{2,19}|[A-Z]{3,20}", word) and word.lower() not in _NOT_NOUNS
    return word.lower() if plain else "segment"
