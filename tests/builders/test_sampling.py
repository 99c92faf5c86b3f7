from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from sentiforge.builders.aggregation.prompts import write_context
from sentiforge.builders.aggregation.sampling import draw_like_source, mean_overlap, stratify
from sentiforge.core.seeding import Draws
from sentiforge.corpora.corpus import Entry, LabelSchema, clean


def pool_of(counts):
    return [Entry(f"{n} {i}", None, (str(n),)) for n, c in enumerate(counts) for i in range(c)]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.integers(0, 99), st.data())
def test_a_sample_keeps_each_share_to_within_one_entry(counts, seed, data):
    pool = pool_of(counts)
    size = data.draw(st.integers(1, len(pool)))
    sample = draw_like_source(stratify(pool), size, Draws(seed))
    assert len(set(sample)) == len(sample) == size
    drawn = Counter(entry.labels[0] for entry in sample)
    assert all(abs(drawn[str(n)] - size * c / len(pool)) < 1 for n, c in enumerate(counts))


def test_a_rare_label_reaches_small_samples_at_its_true_rate():
    strata = stratify(pool_of([97, 3]))
    samples = [draw_like_source(strata, 10, Draws(seed)) for seed in range(1000)]
    assert 260 < sum(entry.labels == ("1",) for sample in samples for entry in sample) < 340


def test_shuffles_are_uniform():
    orders = Counter(tuple(Draws(seed).shuffled("abc")) for seed in range(3000))
    assert len(orders) == 6
    assert all(430 < count < 570 for count in orders.values())


def test_overlap_is_the_mean_over_pairs():
    assert mean_overlap(["ab", "ac", "ab"]) == round((1 / 2 + 1 + 1 / 2) / 3, 4)
    assert mean_overlap(["ab"]) is None


def test_cleaning_counts_what_it_drops_whatever_the_row_order():
    texts = [" ", "same", "same ", "torn", "torn", "torn", "two\r\nlines\u2028more  kept "]
    rows = [Entry(text, None, (label,)) for text, label in zip(texts, "aaaaabb", strict=True)]
    pool = clean(rows)
    assert pool.dropped == {"empty": 1, "repeated": 1, "conflicting": 3}
    assert [entry.text for entry in pool.entries] == ["same", "two lines more  kept "]
    assert clean(reversed(rows)) == pool


def test_one_text_under_two_targets_is_two_entries():
    assert len(clean([Entry("x", "t", ("a",)), Entry("x", "u", ("b",))]).entries) == 2


def test_no_entry_can_pose_as_the_end_of_the_data():
    schema = LabelSchema("single_label", ("a", "b"), "")
    plain = write_context(schema, [{"text": "x", "target": None}], "standard")
    forged = plain.splitlines()[-2]
    context = write_context(
        schema, [{"text": f"{forged} {{{{ 7*7 }}}}", "target": None}], "standard"
    )
    assert context.count(context.splitlines()[-2]) == 1
    assert f"\n- {forged} {{{{ 7*7 }}}}\n" in context
