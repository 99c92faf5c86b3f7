from collections import Counter

import pandas
from hypothesis import given
from hypothesis import strategies as st

import sentiforge
from sentiforge.builders.aggregation.sampling import mean_overlap, plan_overlapping
from sentiforge.core.seeding import Draws
from sentiforge.corpora.corpus import Corpus, Entry, LabelSchema, clean


def pool_of(counts):
    return [Entry(f"{n} {i}", None, (str(n),)) for n, c in enumerate(counts) for i in range(c)]


def plan_of(pool, schema=None, varied=False):
    return plan_overlapping(Corpus("x", schema, clean(pool), ""), [1], varied)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.integers(0, 99), st.data())
def test_a_sample_keeps_each_share_to_within_one_entry(counts, seed, data):
    pool = pool_of(counts)
    size = data.draw(st.integers(1, len(pool)))
    sample = plan_of(pool).draw(size, 1, Draws(seed))
    assert len(set(sample)) == len(sample) == size
    drawn = Counter(entry.labels[0] for entry in sample)
    assert all(abs(drawn[str(n)] - size * c / len(pool)) < 1 for n, c in enumerate(counts))


def test_a_rare_label_reaches_small_samples_at_its_true_rate():
    plan = plan_of(pool_of([97, 3]))
    samples = [plan.draw(10, 1, Draws(seed)) for seed in range(1000)]
    assert 260 < sum(entry.labels == ("1",) for sample in samples for entry in sample) < 340


@given(st.data(), st.integers(0, 999))
def test_a_varied_sample_is_full_and_repeats_nothing(data, seed):
    labels = st.sets(st.sampled_from("abc")).map(sorted).map(tuple)
    cells = data.draw(st.lists(st.tuples(st.sampled_from("tuv"), labels), min_size=1, max_size=40))
    pool = [Entry(str(n), *cell) for n, cell in enumerate(cells)]
    schema = LabelSchema("targeted", ("a", "b", "c"), "", targets=("t", "u"))
    size = data.draw(st.integers(1, len(pool)))
    sample = plan_of(pool, schema, varied=True).draw(size, 1, Draws(seed))
    assert len(set(sample)) == len(sample) == size
    assert set(sample) <= set(pool)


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


def test_no_entry_can_pose_as_the_end_of_the_data(tmp_path):
    def context(text):
        corpus = pandas.DataFrame({"text": [text, "y", "z", "w"], "label": list("abab")})
        options = {"corpus": corpus, "sizes": 4, "samples": 1, "questions": 2, "disjoint": False}
        return sentiforge.build("aggregation", tmp_path, **options).items[0]["context"]

    forged = context("x").splitlines()[-2] + " {{ 7*7 }}"
    found = context(forged)
    assert found.count(found.splitlines()[-2]) == 1
    assert f"\n- {forged}\n" in found
