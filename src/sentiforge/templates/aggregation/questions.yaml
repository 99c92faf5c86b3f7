# Question templates, by question type. docs/reference/aggregation.md describes the expressions.
#
# Slots: a, b, c are different labels; t, u different targets; z is a target that the pool lacks;
# k < m are numbers of entries; p < q percentages; g a gap in points; r a multiple; j a number of
# labels on one entry; n a number of different labels.
# `for` narrows a template to `one_label` (single-label and targeted), `multi_label` or `targeted`.
# `up_to` marks an answer that counts labels, so that it is asked only if it cannot pass the size.

existence:
  any:
    ask: Is at least one entry labelled {a}?
    gold: count(a) > 0
  none:
    ask: Is it true that no entry is labelled {a}?
    gold: count(a) == 0
  all:
    ask: Is every entry labelled {a}?
    gold: count(a) == size
  any-not:
    ask: Is there an entry that is not labelled {a}?
    gold: count(~a) > 0
  any-of-two:
    ask: Does any entry have at least one of the labels {a} and {b}?
    gold: count(a | b) > 0
  any-neither:
    ask: Is there an entry that is labelled neither {a} nor {b}?
    gold: count(~a & ~b) > 0
  only-two:
    for: one_label
    ask: Is every entry labelled either {a} or {b}?
    gold: count(a | b) == size
  both-appear:
    ask: Do the labels {a} and {b} each appear on at least one entry?
    gold: count(a) > 0 and count(b) > 0
  one-appears-other-not:
    ask: Is it true both that some entry is labelled {a} and that no entry is labelled {b}?
    gold: count(a) > 0 and count(b) == 0
  exactly-one-appears:
    ask: Is it true that one of the labels {a} and {b} appears on at least one entry and the other on none?
    gold: (count(a) > 0) != (count(b) > 0)
  every-label-appears:
    ask: Does every label in the label set appear on at least one entry?
    gold: all(count(x) > 0 for x in labels)
  some-label-absent:
    ask: Is there a label in the label set that no entry has?
    gold: any(count(x) == 0 for x in labels)
  several:
    ask: Are there at least {k} entries labelled {a}?
    gold: count(a) >= k
  unanimous:
    for: one_label
    ask: Do all the entries have the same label?
    gold: any(count(x) == size for x in labels)
  some-label-once:
    ask: Is there a label that appears on exactly one entry?
    gold: any(count(x) == 1 for x in labels)
  some-label-common:
    ask: Is there a label that appears on more than {p}% of all entries?
    gold: any(share(x) > p for x in labels)
  some-label-rare:
    ask: Is there a label that appears on at least one entry but on less than {p}% of all entries?
    gold: any(0 < share(x) < p for x in labels)

  any-together:
    for: multi_label
    ask: Is any single entry labelled both {a} and {b}?
    gold: count(a & b) > 0
  never-together:
    for: multi_label
    ask: Is it true that no entry has both of the labels {a} and {b}?
    gold: count(a & b) == 0
  any-without:
    for: multi_label
    ask: Is there an entry that is labelled {a} but not {b}?
    gold: count(a & ~b) > 0
  any-alone:
    for: multi_label
    ask: Is there an entry whose only label is {a}?
    gold: count(a & with_exactly(1)) > 0
  any-unlabelled:
    for: multi_label
    ask: Is there an entry with no label at all?
    gold: count(with_exactly(0)) > 0
  any-many-labels:
    for: multi_label
    ask: Does any entry have {j} or more labels?
    gold: count(with_at_least(j)) > 0
  always-with:
    for: multi_label
    ask: Is every entry labelled {a} also labelled {b}? If no entry is labelled {a}, answer no.
    gold: count(a) > 0 and count(a & ~b) == 0
  never-alone:
    for: multi_label
    ask: Does every entry labelled {a} have at least one other label too? If no entry is labelled {a}, answer no.
    gold: count(a) > 0 and count(a & with_exactly(1)) == 0

  target-any:
    for: targeted
    ask: Is any entry with the target {t} labelled {a}?
    gold: count(t & a) > 0
  target-none:
    for: targeted
    ask: Is it true that no entry with the target {t} is labelled {a}?
    gold: count(t & a) == 0
  target-all:
    for: targeted
    ask: Is every entry with the target {t} labelled {a}? If no entry has that target, answer no.
    gold: count(t) > 0 and count(t & ~a) == 0
  target-neither:
    for: targeted
    ask: Is there an entry with the target {t} that is labelled neither {a} nor {b}?
    gold: count(t & ~a & ~b) > 0
  target-every-label:
    for: targeted
    ask: Does every label in the label set appear on at least one entry with the target {t}?
    gold: all(count(t & x) > 0 for x in labels)
  label-in-every-target:
    for: targeted
    ask: Does every target that occurs in the entries have at least one entry labelled {a}?
    gold: all(count(y & a) > 0 for y in targets)
  label-only-in-target:
    for: targeted
    ask: Does every entry labelled {a} have the target {t}? If no entry is labelled {a}, answer no.
    gold: count(a) > 0 and count(a & ~t) == 0
  label-outside-target:
    for: targeted
    ask: Is there an entry labelled {a} whose target is not {t}?
    gold: count(a & ~t) > 0
  label-in-both-targets:
    for: targeted
    ask: Do the targets {t} and {u} each have at least one entry labelled {a}?
    gold: count(t & a) > 0 and count(u & a) > 0
  some-target-unanimous:
    for: targeted
    ask: Among the targets that occur in the entries, is there one whose entries are all labelled {a}?
    gold: any(count(y & ~a) == 0 for y in targets)
  absent-target:
    for: targeted
    ask: Does any entry have the target {z}?
    gold: count(z) > 0

comparison:
  more:
    ask: Are more entries labelled {a} than {b}? A tie counts as no.
    gold: count(a) > count(b)
  at-least-as-many:
    ask: Are there at least as many entries labelled {a} as entries labelled {b}?
    gold: count(a) >= count(b)
  equal:
    ask: Is the number of entries labelled {a} exactly equal to the number labelled {b}?
    gold: count(a) == count(b)
  majority:
    ask: Are more than half of all entries labelled {a}?
    gold: 2 * count(a) > size
  share-above:
    ask: Are more than {p}% of all entries labelled {a}?
    gold: share(a) > p
  share-at-least:
    ask: Do the entries labelled {a} make up at least {p}% of all entries?
    gold: share(a) >= p
  share-below:
    ask: Do the entries labelled {a} make up less than {p}% of all entries?
    gold: share(a) < p
  share-in-range:
    ask: Do the entries labelled {a} make up between {p}% and {q}% of all entries, both ends included?
    gold: p <= share(a) <= q
  share-without:
    ask: Do the entries that are not labelled {a} make up at least {p}% of all entries?
    gold: share(~a) >= p
  share-of-two:
    ask: Do more than {p}% of all entries have at least one of the labels {a} and {b}?
    gold: share(a | b) > p
  share-neither:
    ask: Are more than {p}% of all entries labelled neither {a} nor {b}?
    gold: share(~a & ~b) > p
  both-reach-share:
    ask: Does each of the labels {a} and {b} appear on at least {p}% of all entries?
    gold: share(a) >= p and share(b) >= p
  count-at-most:
    ask: Is the number of entries labelled {a} at most {k}?
    gold: count(a) <= k
  count-in-range:
    ask: Is the number of entries labelled {a} between {k} and {m}, both ends included?
    gold: k <= count(a) <= m
  multiple:
    ask: Is the number of entries labelled {a} at least {r} times the number labelled {b}? If both numbers are 0, answer no.
    gold: count(a) > 0 and count(a) >= r * count(b)
  under-half-as-many:
    ask: Is the number of entries labelled {a} less than half the number labelled {b}?
    gold: 2 * count(a) < count(b)
  lead-in-entries:
    ask: Do the entries labelled {a} outnumber those labelled {b} by {k} or more?
    gold: count(a) - count(b) >= k
  lead-in-points:
    ask: As shares of all entries, is the label {a} more than {g} percentage points ahead of the label {b}?
    gold: share(a) - share(b) > g
  close-in-points:
    ask: As shares of all entries, are the labels {a} and {b} at most {g} percentage points apart?
    gold: abs(share(a) - share(b)) <= g
  more-than-two-together:
    for: one_label
    ask: Do the entries labelled {a} outnumber those labelled {b} and those labelled {c} put together? A tie counts as no.
    gold: count(a) > count(b) + count(c)
  ordered:
    ask: Is the label {a} strictly more frequent than {b}, and {b} in turn strictly more frequent than {c}?
    gold: count(a) > count(b) > count(c)
  most-frequent:
    ask: Is {a} the most frequent label? A tie for first place counts as no.
    gold: all(count(a) > count(x) for x in labels if x != a)
  least-frequent:
    ask: Is {a} the least frequent label in the label set, including labels that no entry has? A tie for last place counts as yes.
    gold: all(count(a) <= count(x) for x in labels)
  top-label-share:
    ask: Does the most frequent label (any one of them, if several tie) appear on at least {p}% of all entries?
    gold: max(share(x) for x in labels) >= p
  balanced:
    ask: As shares of all entries, are the most and least frequent labels in the label set at most {g} percentage points apart? A label that no entry has is at 0%.
    gold: max(share(x) for x in labels) - min(share(x) for x in labels) <= g
  many-labels-appear:
    ask: Do at least {n} different labels appear among the entries?
    gold: sum(count(x) > 0 for x in labels) >= n

  together-share:
    for: multi_label
    ask: Do at least {p}% of all entries have both of the labels {a} and {b}?
    gold: share(a & b) >= p
  conditional-share:
    for: multi_label
    ask: Of the entries labelled {a}, are more than {p}% also labelled {b}? If no entry is labelled {a}, answer no.
    gold: count(a) > 0 and share(b, a) > p
  more-often-with:
    for: multi_label
    ask: Are more entries labelled both {a} and {b} than are labelled both {a} and {c}? A tie counts as no.
    gold: count(a & b) > count(a & c)
  more-alone-than-with-others:
    for: multi_label
    ask: Does the label {a} appear more often as an entry's only label than together with other labels? A tie counts as no.
    gold: count(a & with_exactly(1)) > count(a & with_at_least(2))
  many-labels-share:
    for: multi_label
    ask: Do more than {p}% of all entries have {j} or more labels?
    gold: share(with_at_least(j)) > p
  one-label-against-several:
    for: multi_label
    ask: Do the entries with exactly one label outnumber those with two or more? A tie counts as no.
    gold: count(with_exactly(1)) > count(with_at_least(2))
  mean-labels:
    for: multi_label
    ask: Averaged over all entries, is the number of labels per entry at least {j}?
    gold: sum(count(x) for x in labels) >= j * size
  without-share:
    for: multi_label
    ask: Do the entries labelled {a} but not {b} make up more than {p}% of all entries?
    gold: share(a & ~b) > p

  target-more:
    for: targeted
    ask: Among the entries with the target {t}, are more labelled {a} than {b}? A tie counts as no.
    gold: count(t & a) > count(t & b)
  target-share-above:
    for: targeted
    ask: Of the entries with the target {t}, are more than {p}% labelled {a}? If no entry has that target, answer no.
    gold: count(t) > 0 and share(a, t) > p
  target-share-in-range:
    for: targeted
    ask: Of the entries with the target {t}, is the share labelled {a} between {p}% and {q}%, both ends included? If no entry has that target, answer no.
    gold: count(t) > 0 and p <= share(a, t) <= q
  target-most-frequent:
    for: targeted
    ask: Among the entries with the target {t}, is {a} the most frequent label? A tie for first place counts as no, and so does having no such entries.
    gold: all(count(t & a) > count(t & x) for x in labels if x != a)
  target-count-at-least:
    for: targeted
    ask: Do at least {k} entries have both the target {t} and the label {a}?
    gold: count(t & a) >= k
  cross-target-count:
    for: targeted
    ask: Does the target {t} have more entries labelled {a} than the target {u} has? A tie counts as no.
    gold: count(t & a) > count(u & a)
  cross-target-share:
    for: targeted
    ask: Does the label {a} cover a larger share of the entries with the target {t} than of the entries with the target {u}? If the shares are equal or either target has no entries, answer no.
    gold: count(t) > 0 and count(u) > 0 and share(a, t) > share(a, u)
  cross-target-cells:
    for: targeted
    ask: Do the entries with the target {t} and the label {a} outnumber those with the target {u} and the label {b}? A tie counts as no.
    gold: count(t & a) > count(u & b)
  leading-target:
    for: targeted
    ask: Does the target {t} have more entries labelled {a} than any other single target has? If there is a tie for first place or no entry is labelled {a}, answer no.
    gold: count(t & a) > 0 and all(count(t & a) > count(y & a) for y in targets if y != t)
  target-holds-label:
    for: targeted
    ask: Of the entries labelled {a}, do at least {p}% have the target {t}? If no entry is labelled {a}, answer no.
    gold: count(a) > 0 and share(t, a) >= p
  target-against-all:
    for: targeted
    ask: Does the label {a} cover a larger share of the entries with the target {t} than of all entries? If the shares are equal or no entry has that target, answer no.
    gold: count(t) > 0 and share(a, t) > share(a)
  target-larger:
    for: targeted
    ask: Do more entries have the target {t} than the target {u}? A tie counts as no.
    gold: count(t) > count(u)

count:
  count:
    ask: How many entries are labelled {a}?
    gold: count(a)
  count-not:
    ask: How many entries are not labelled {a}?
    gold: count(~a)
  count-of-two:
    ask: How many entries have at least one of the labels {a} and {b}?
    gold: count(a | b)
  count-neither:
    ask: How many entries are labelled neither {a} nor {b}?
    gold: count(~a & ~b)
  count-top-label:
    ask: How many entries have the most frequent label? If several labels tie, give the count for one of them.
    gold: max(count(x) for x in labels)
  count-bottom-label:
    ask: How many entries have the least frequent label in the label set? If several labels tie, give the count for one of them; if some label is on no entry, answer 0.
    gold: min(count(x) for x in labels)
  count-labels-used:
    for: one_label
    ask: How many different labels appear among the entries?
    gold: sum(count(x) > 0 for x in labels)
  count-labels-absent:
    ask: How many labels in the label set appear on no entry?
    gold: sum(count(x) == 0 for x in labels)
    up_to: labels

  count-together:
    for: multi_label
    ask: How many entries are labelled both {a} and {b}?
    gold: count(a & b)
  count-without:
    for: multi_label
    ask: How many entries are labelled {a} but not {b}?
    gold: count(a & ~b)
  count-alone:
    for: multi_label
    ask: How many entries have {a} as their only label?
    gold: count(a & with_exactly(1))
  count-exactly-one-of-two:
    for: multi_label
    ask: How many entries have one of the labels {a} and {b} but not the other?
    gold: count(a & ~b | b & ~a)
  count-one-label:
    for: multi_label
    ask: How many entries have exactly one label?
    gold: count(with_exactly(1))
  count-many-labels:
    for: multi_label
    ask: How many entries have {j} or more labels?
    gold: count(with_at_least(j))

  count-in-target:
    for: targeted
    ask: How many entries with the target {t} are labelled {a}?
    gold: count(t & a)
  count-in-target-not:
    for: targeted
    ask: How many entries with the target {t} are not labelled {a}?
    gold: count(t & ~a)
  count-outside-target:
    for: targeted
    ask: How many entries labelled {a} have a target other than {t}?
    gold: count(a & ~t)
  count-targets-with-label:
    for: targeted
    ask: How many different targets have at least one entry labelled {a}?
    gold: sum(count(y & a) > 0 for y in targets)
  count-absent-target:
    for: targeted
    ask: How many entries with the target {z} are labelled {a}?
    gold: count(z & a)

calculation:
  sum:
    for: one_label
    ask: What is the number of entries labelled {a} plus the number labelled {b}?
    gold: count(a) + count(b)
  difference:
    ask: What is the absolute difference between the number of entries labelled {a} and the number labelled {b}?
    gold: abs(count(a) - count(b))
  surplus:
    ask: By how many do the entries labelled {a} outnumber those labelled {b}? If they do not outnumber them, answer 0.
    gold: max(count(a) - count(b), 0)
  spread:
    ask: Count the entries for each label in the label set. What is the highest count minus the lowest? A label that no entry has counts as 0.
    gold: max(count(x) for x in labels) - min(count(x) for x in labels)
  shortfall:
    for: one_label
    ask: What is the smallest number of entries that would have to change their label to {a} for at least {p}% of all entries to have that label? If enough already do, answer 0.
    gold: max((p * size + 99) // 100 - count(a), 0)
  label-minus-together:
    for: multi_label
    ask: What is the number of entries labelled {a}, minus the number labelled both {a} and {b}?
    gold: count(a) - count(a & b)
  target-difference:
    for: targeted
    ask: Among the entries with the target {t}, what is the absolute difference between the number labelled {a} and the number labelled {b}?
    gold: abs(count(t & a) - count(t & b))
  cross-target-sum:
    for: targeted
    ask: How many entries labelled {a} do the targets {t} and {u} have in total?
    gold: count(t & a) + count(u & a)
  cross-target-difference:
    for: targeted
    ask: What is the absolute difference between the number of entries labelled {a} that have the target {t} and the number labelled {a} that have the target {u}?
    gold: abs(count(t & a) - count(u & a))

  percent:
    ask: What percentage of all entries are labelled {a}?
    gold: share(a)
  percent-not:
    ask: What percentage of all entries are not labelled {a}?
    gold: share(~a)
  percent-of-two:
    ask: What percentage of all entries have at least one of the labels {a} and {b}?
    gold: share(a | b)
  percent-neither:
    ask: What percentage of all entries are labelled neither {a} nor {b}?
    gold: share(~a & ~b)
  percent-top-label:
    ask: What percentage of all entries have the most frequent label? If several labels tie, give the percentage for one of them.
    gold: max(share(x) for x in labels)
  percent-bottom-label:
    ask: What percentage of all entries have the least frequent label in the label set? If several labels tie, give the percentage for one of them; if some label is on no entry, answer 0.
    gold: min(share(x) for x in labels)
  points-apart:
    ask: As shares of all entries, how many percentage points apart are the labels {a} and {b}? Give the absolute difference.
    gold: abs(share(a) - share(b))
  points-ahead:
    ask: As shares of all entries, by how many percentage points is the label {a} ahead of the label {b}? If it is not ahead, answer 0.
    gold: max(share(a) - share(b), 0)
  points-from-mark:
    ask: As a share of all entries, how many percentage points away from {p}% is the label {a}? Give the absolute difference.
    gold: abs(share(a) - p)
  percent-within-two:
    ask: Of the entries that have at least one of the labels {a} and {b}, what percentage are labelled {a}? If there are no such entries, answer 0.
    gold: share(a, a | b) if count(a | b) > 0 else 0
  smaller-over-larger:
    ask: Take the number of entries labelled {a} and the number labelled {b}. What is the smaller number as a percentage of the larger? If they are equal, even at 0, answer 100.
    gold: percent(min(count(a), count(b)), max(count(a), count(b))) if count(a | b) > 0 else 100

  percent-together:
    for: multi_label
    ask: What percentage of all entries are labelled both {a} and {b}?
    gold: share(a & b)
  percent-conditional:
    for: multi_label
    ask: Of the entries labelled {a}, what percentage are also labelled {b}? If no entry is labelled {a}, answer 0.
    gold: share(b, a) if count(a) > 0 else 0
  percent-alone:
    for: multi_label
    ask: Of the entries labelled {a}, what percentage have no other label? If no entry is labelled {a}, answer 0.
    gold: share(with_exactly(1), a) if count(a) > 0 else 0
  percent-exact-labels:
    for: multi_label
    ask: What percentage of all entries have exactly {j} labels?
    gold: share(with_exactly(j))

  percent-in-target:
    for: targeted
    ask: Of the entries with the target {t}, what percentage are labelled {a}? If no entry has that target, answer 0.
    gold: share(a, t) if count(t) > 0 else 0
  percent-in-target-not:
    for: targeted
    ask: Of the entries with the target {t}, what percentage are not labelled {a}? If no entry has that target, answer 0.
    gold: share(~a, t) if count(t) > 0 else 0
  percent-cell:
    for: targeted
    ask: What percentage of all entries have both the target {t} and the label {a}?
    gold: share(t & a)
  percent-of-label-in-target:
    for: targeted
    ask: Of the entries labelled {a}, what percentage have the target {t}? If no entry is labelled {a}, answer 0.
    gold: share(t, a) if count(a) > 0 else 0
  cross-target-points:
    for: targeted
    ask: Take the share of the entries with the target {t} that are labelled {a}, and the same share for the target {u}. How many percentage points apart are they? Give the absolute difference, or 0 if either target has no entries.
    gold: abs(share(a, t) - share(a, u)) if count(t) > 0 and count(u) > 0 else 0
