"""Builds the trends benchmark: feeds of each size, each with questions of its own."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sentiforge.builders.disjoint import choose_disjoint, note_cuts
from sentiforge.builders.items import check_size, make_item
from sentiforge.builders.sources import Sources
from sentiforge.builders.trends.corpora import catalogue, load_stock
from sentiforge.builders.trends.dated_corpus import read_own_stock
from sentiforge.builders.trends.feeds import Feeds
from sentiforge.builders.trends.lots import Lots, deal_feeds
from sentiforge.builders.trends.options import TrendsOptions
from sentiforge.builders.trends.posts import Post, Stock
from sentiforge.builders.trends.prompts import word, write_context, write_query
from sentiforge.builders.trends.questions import MIN_POSTS, Asker, Question, tolerance
from sentiforge.core.errors import UsageError
from sentiforge.core.options import flag, pick, require_range
from sentiforge.core.periods import UNITS, unit_for
from sentiforge.core.release import Progress
from sentiforge.core.seeding import Draws
from sentiforge.corpora.corpus import describe_schema
from sentiforge.records import Draft, EntryRow, Item, Row

log = logging.getLogger(__name__)

VERSION = "1.0.0"
DEFAULT_SAMPLES = {100: 12, 250: 12, 1_000: 12, 4_000: 6, 16_000: 3}
"""By default size. Large feeds are few, since each costs a model as much as many small ones."""
MAX_SIZE = 100_000
MAX_SAMPLES = 100


def build_trends(options: TrendsOptions, progress: Progress) -> Draft:
    sizes, count = sorted(set(options.sizes)), options.samples
    for size in sizes:
        require_range("--sizes", size, MAX_SIZE)
    require_range("--samples", count, MAX_SAMPLES)
    period = next(iter(pick("--period", options.period, UNITS)), None)
    disjoint, recorded = choose_disjoint(options)
    stocks, sources, own_options = _read_stocks(options)
    grids = {stock.name: _grid(stock, sizes, count) for stock in stocks}
    lots: dict[str, Lots] = {}
    if disjoint:
        wanted, (grids, lots) = grids, deal_feeds(stocks, grids, options)
        for name, grid in grids.items():
            note_cuts(name, wanted[name], grid)
    posts = sum(size * n for grid in grids.values() for size, n in grid.items())
    check_size("Ask for fewer --samples or --sizes", entries=posts)

    items: list[Item] = []
    entries: list[EntryRow] = []
    datasets = {}
    for done, stock in enumerate(stocks, 1):
        days = [post.date for post in stock.posts if post.date]
        unit = period or stock.period or (unit_for(days) if days else "week")
        if days and not period:
            log.info("Questions are asked by %s; --period changes that.", unit)
        feeds = _feeds(stock, unit, grids[stock.name], lots.get(stock.name), options.seed)
        for feed_items, feed_entries in feeds:
            items += feed_items
            entries += feed_entries
        datasets[stock.name] = _describe(stock, unit)
        progress("Building trends", done, len(stocks))
    if not items:
        raise UsageError(
            f"no period or segment of any sample has the {MIN_POSTS} posts that a question needs",
            remedy="Choose a longer --period or larger --sizes, or add rows",
        )
    return Draft(
        version=VERSION,
        options={
            "demo": options.demo,
            **own_options,
            "datasets": list(datasets) if options.datasets else [],
            "sizes": sizes,
            "samples": count,
            **recorded,
            "period": period,
        },
        details={"datasets": datasets},
        items=items,
        entries=entries,
        sources=sources,
        synthetic=options.demo,
    )


def _read_stocks(options: TrendsOptions) -> tuple[list[Stock], list[Row], Row]:
    if options.corpus is not None:
        stock, source, resolved = read_own_stock(options)
        if not stock.posts[0].date:
            log.info(
                "Without --date, dates are assigned: the trends are made up, the labels yours."
            )
        if not (stock.posts[0].date or stock.posts[0].segment):
            stock = replace(stock, segment_names=("North", "South", "East", "West", "Central"))
        return [stock], [source], resolved
    for name in ("date", "date_format", "segment"):
        if options.given(name):
            raise UsageError(f"{flag(name)} describes a corpus", remedy="Add --corpus FILE")
    known, sources = catalogue(options.demo), Sources(options.sources)
    names = pick("--datasets", options.datasets, known) or known
    return [load_stock(name, known[name], sources) for name in names], sources.records, {}


def _grid(stock: Stock, sizes: Sequence[int], count: int | None) -> dict[int, int]:
    """The number of samples of each size that the stock can fill."""
    room = len({post.group for post in stock.posts})
    if sizes and sizes[-1] > room:
        raise UsageError(
            f"{stock.name} has {room:,} usable posts, too few for a sample of {sizes[-1]:,}",
            remedy="Choose smaller --sizes or other --datasets; near copies never share a sample",
        )
    return {
        size: count or DEFAULT_SAMPLES[min(DEFAULT_SAMPLES, key=lambda x: abs(x - size))]
        for size in sizes or [size for size in DEFAULT_SAMPLES if size <= room] or [room]
    }


def _feeds(
    stock: Stock, unit: str, grid: dict[int, int], lots: Lots | None, seed: int | str
) -> Iterator[tuple[list[Item], list[EntryRow]]]:
    feeds = Feeds(stock, unit)
    counts = Counter(label for post in stock.posts for label in post.labels)
    commonest = sorted(counts, key=lambda label: (-counts[label], label))[:4]
    for size, count in grid.items():
        asked = 0
        for number in range(1, count + 1):
            sample_id = f"{stock.name}-{size}-{number}"
            draws = Draws(seed, "feed", sample_id)
            if lots:
                feeds = Feeds(replace(stock, posts=lots[size, number]), unit)
            feed = feeds.draw(size, draws)
            if questions := Asker(feed, unit, draws).ask(commonest[(number - 1) % len(commonest)]):
                rows = _entry_rows(sample_id, feed)
                yield list(_items(stock, unit, number, rows, questions, draws)), rows
                asked += 1
        if not asked:
            log.info("Samples of %s posts are left out: their slices are too thin.", f"{size:,}")


def _entry_rows(sample_id: str, feed: Sequence[Post]) -> list[EntryRow]:
    return [
        {
            "sample_id": sample_id,
            "entry": place,
            "text": post.text,
            "target": post.target,
            "date": str(post.date),
            "segment": post.segment,
            "labels": list(post.labels),
            "human_labels": None if post.human_labels is None else list(post.human_labels),
        }
        for place, post in enumerate(feed)
    ]


def _items(
    stock: Stock,
    unit: str,
    number: int,
    rows: Sequence[EntryRow],
    questions: Sequence[Question],
    draws: Draws,
) -> Iterator[Item]:
    sample_id, context = rows[0]["sample_id"], write_context(stock, unit, rows)
    for place, question in enumerate(questions, 1):
        key, text = f"{sample_id}-q{place:02d}", word(question, stock, unit, draws)
        yield make_item(
            key,
            context=context,
            query=write_query(text, question),
            answer_type=question.answer_type,
            answer=question.answer,
            choices=question.choices,
            cluster=sample_id,
            dataset=stock.name,
            size=len(rows),
            sample=number,
            sample_id=sample_id,
            question_id=key,
            question_type=question.type,
            question=text,
            label=question.label,
            segment=question.where.segment,
            period=question.where.period and question.where.period.name,
            sql=question.sql,
            tolerance=tolerance(question.answer_type, question.answer),
        )


def _describe(stock: Stock, unit: str) -> Row:
    labels = Counter(label for post in stock.posts for label in post.labels)
    return {
        "credit": stock.credit,
        **describe_schema(stock.schema),
        "period": unit,
        "real_dates": bool(stock.posts[0].date),
        "real_segments": bool(stock.posts[0].segment),
        "dropped": stock.dropped,
        "pool": len(stock.posts),
        "groups": len({post.group for post in stock.posts}),
        "labels": {label: labels[label] for label in stock.schema.labels},
    }
