"""The posts that each feed of a disjoint build may use."""

import logging
from collections.abc import Callable, Mapping, Sequence

from sentiforge.builders import disjoint
from sentiforge.builders.trends.near_copies import join_near_copies
from sentiforge.builders.trends.options import TrendsOptions
from sentiforge.builders.trends.posts import Post, Stock
from sentiforge.core.errors import UsageError
from sentiforge.core.seeding import Draws
from sentiforge.core.text import text_key

log = logging.getLogger(__name__)

Lots = dict[tuple[int, int], list[Post]]
"""By a feed's size and number."""


def deal_feeds(
    stocks: Sequence[Stock], grids: Mapping[str, disjoint.Grid], options: TrendsOptions
) -> tuple[dict[str, disjoint.Grid], dict[str, Lots]]:
    """Each data set's grid and lots. Near copies stay in one lot if there are enough groups."""
    texts = [post.text for stock in stocks for post in stock.posts]
    # Data sets may share texts, and each names its groups in its own way.
    groups = [f"{stock.name} {post.group}" for stock in stocks for post in stock.posts]
    joined = iter(join_near_copies(texts, groups))
    regrouped = {s.name: [post._replace(group=next(joined)) for post in s.posts] for s in stocks}
    try:
        return _deal(regrouped, lambda post: post.group, grids, options)
    except UsageError:
        posts = {stock.name: stock.posts for stock in stocks}
        dealt = _deal(posts, lambda post: text_key(post.text), grids, options)
    log.warning("No text is in two samples, but near copies are: there are too few other posts.")
    return dealt


def _deal(
    posts: Mapping[str, Sequence[Post]],
    key: Callable[[Post], str],
    wanted: Mapping[str, disjoint.Grid],
    options: TrendsOptions,
) -> tuple[dict[str, disjoint.Grid], dict[str, Lots]]:
    pools = {name: [(key(post), post) for post in own] for name, own in posts.items()}
    grids, lots = {}, {}
    for name, bundles in disjoint.share_out(pools, options.seed).items():
        headroom = disjoint.HEADROOM
        if posts[name][0].date:
            # Such a feed is a plain random sample, which one text's repeats would swamp.
            draws = Draws(options.seed, "repeats", name)
            headroom, bundles = 1, [[draws.choice(bundle)] for bundle in bundles]
        grids[name] = disjoint.fit_grid(name, wanted[name], len(bundles), headroom, options)
        lots[name] = disjoint.deal(bundles, grids[name], headroom)
        for (size, _), lot in lots[name].items():
            if (room := len({post.group for post in lot})) < size:
                raise UsageError(
                    f"apart from near copies, {name} has {room:,} posts for a disjoint sample "
                    f"of {size:,}",
                    remedy=disjoint.REMEDY,
                )
    return grids, lots
