# Question templates, by question type. docs/reference/aggregation.md explains slots and expressions.
# Thresholds are shares, never numbers of entries, so that they grow with the sample.
# A percentage is of the whole sample: in a small part of it, one label could move the answer by 100 points.

existence:
  any:
    ask: Is any entry labelled {a}?
    gold: count(a) > 0
  all:
    for: one_label
    ask: Is every entry labelled {a}?
    gold: count(a) == size
  any-of-two:
    ask: Is any entry labelled {a} or {b}?
    gold: count(a | b) > 0
  both-appear:
    for: one_label
    ask: Do the labels {a} and {b} both occur in the entries?
    gold: count(a) > 0 and count(b) > 0
  every-label-appears:
    ask: Does every label in the label set occur at least once?
    gold: all(count(x) > 0 for x in labels)
  unanimous:
    for: one_label
    ask: Do all entries have the same label?
    gold: any(count(x) == size for x in labels)
  some-label-majority:
    ask: Does any one label cover more than half of the entries?
    gold: any(2 * count(x) > size for x in labels)
  some-label-common:
    ask: Does any one label cover more than {p}% of the entries?
    gold: any(share(x) > p for x in labels)
  some-label-reaches:
    ask: Is there a label that covers at least {p}% of the entries?
    gold: any(share(x) >= p for x in labels)
  some-label-rare:
    ask: Does any label, even an unused one, cover under {p}% of entries?
    gold: any(share(x) < p for x in labels)
  some-label-ahead:
    ask: Is any label more common than {a}?
    gold: any(count(x) > count(a) for x in labels)
  any-together:
    for: multi_label
    ask: Is any entry labelled both {a} and {b}?
    gold: count(a & b) > 0
  any-without:
    for: multi_label
    ask: Is any entry labelled {a} but not {b}?
    gold: count(a & ~b) > 0
  any-alone:
    for: multi_label
    ask: Does any entry have {a} as its only label?
    gold: count(a & with_exactly(1)) > 0
  any-unlabelled:
    for: multi_label
    ask: Is there an entry with no label at all?
    gold: count(with_exactly(0)) > 0
  any-many-labels:
    for: multi_label
    ask: Does any entry have {j} or more labels?
    gold: count(with_at_least(j)) > 0
  target-any:
    for: targeted
    ask: Is any entry with target {t} labelled {a}?
    gold: count(t & a) > 0
  target-mixed:
    for: targeted
    ask: Do at least two different labels occur for target {t}?
    gold: sum(count(t & x) > 0 for x in labels) >= 2
  label-in-several-targets:
    for: targeted
    ask: Does the label {a} occur for more than one target?
    gold: sum(count(y & a) > 0 for y in targets) > 1
  label-outside-target:
    for: targeted
    ask: Does any target other than {t} have an entry labelled {a}?
    gold: count(a & ~t) > 0
  some-target-majority:
    for: targeted
    ask: Does any target have more than half of its entries labelled {a}?
    gold: any(2 * count(y & a) > count(y) for y in targets)
  some-target-share:
    for: targeted
    ask: Does any target have over {p}% of its entries labelled {a}?
    gold: any(share(a, y) > p for y in targets)
  some-target-more:
    for: targeted
    ask: Does any target have more {a} entries than {b} entries?
    gold: any(count(y & a) > count(y & b) for y in targets)
  some-target-ahead:
    for: targeted
    ask: Does any target have more {a} entries than {t} has?
    gold: any(count(y & a) > count(t & a) for y in targets)

comparison:
  more:
    ask: Are more entries labelled {a} than {b}?
    gold: count(a) > count(b)
  at-least-as-many:
    ask: Is the label {a} at least as common as {b}?
    gold: count(a) >= count(b)
  majority:
    ask: Are more than half of the entries labelled {a}?
    gold: 2 * count(a) > size
  share-above:
    ask: Are more than {p}% of the entries labelled {a}?
    gold: share(a) > p
  share-at-least:
    ask: Are at least {p}% of the entries labelled {a}?
    gold: share(a) >= p
  share-below:
    ask: Are fewer than {p}% of the entries labelled {a}?
    gold: share(a) < p
  share-at-most:
    ask: Are at most {p}% of the entries labelled {a}?
    gold: share(a) <= p
  share-in-range:
    ask: Are between {p}% and {q}% of entries, inclusive, labelled {a}?
    gold: p <= share(a) <= q
  share-of-two:
    for: one_label
    ask: Do {a} and {b} together make up over {p}% of entries?
    gold: share(a | b) > p
  both-reach-share:
    ask: Do {a} and {b} each cover at least {p}% of entries?
    gold: share(a) >= p and share(b) >= p
  multiple:
    ask: Are there more than {r} times as many {a} entries as {b} entries?
    gold: count(a) > r * count(b)
  lead-in-points:
    ask: Does the share of {a} exceed that of {b} by over {g} percentage points?
    gold: share(a) - share(b) > g
  close-in-points:
    ask: Do the shares of {a} and {b} differ by {g} percentage points or less?
    gold: abs(share(a) - share(b)) <= g
  more-than-two-together:
    for: one_label
    ask: Do {a} entries outnumber {b} and {c} entries combined?
    gold: count(a) > count(b) + count(c)
  most-frequent:
    ask: Is {a} more common than each of the other labels?
    gold: all(count(a) > count(x) for x in labels if x != a)
  top-label-share:
    ask: Does the most common label cover more than {p}% of entries?
    gold: max(share(x) for x in labels) > p
  many-labels-appear:
    ask: Do at least {n} different labels occur in the entries?
    gold: sum(count(x) > 0 for x in labels) >= n
  either-share:
    for: multi_label
    ask: Are over {p}% of entries labelled {a}, {b} or both?
    gold: share(a | b) > p
  together-share:
    for: multi_label
    ask: Are at least {p}% of entries labelled both {a} and {b}?
    gold: share(a & b) >= p
  conditional-share:
    for: multi_label
    ask: Are over {p}% of {a} entries also labelled {b} (no if there are none)?
    gold: count(a) > 0 and share(b, a) > p
  more-often-with:
    for: multi_label
    ask: Does {a} occur together with {b} more often than with {c}?
    gold: count(a & b) > count(a & c)
  many-labels-share:
    for: multi_label
    ask: Do more than {p}% of entries have {j} or more labels?
    gold: share(with_at_least(j)) > p
  one-label-share:
    for: multi_label
    ask: Do more than {p}% of entries have exactly one label?
    gold: share(with_exactly(1)) > p
  without-share:
    for: multi_label
    ask: Are over {p}% of entries labelled {a} but not {b}?
    gold: share(a & ~b) > p
  target-more:
    for: targeted
    ask: For target {t}, are more entries labelled {a} than {b}?
    gold: count(t & a) > count(t & b)
  target-at-least-as-many:
    for: targeted
    ask: For target {t}, is the {a} count at least the {b} count?
    gold: count(t & a) >= count(t & b)
  target-share-above:
    for: targeted
    ask: Are over {p}% of entries with target {t} labelled {a} (no if there are none)?
    gold: count(t) > 0 and share(a, t) > p
  cross-target-count:
    for: targeted
    ask: Does target {t} have more {a} entries than target {u}?
    gold: count(t & a) > count(u & a)
  target-holds-label:
    for: targeted
    ask: Do over {p}% of {a} entries have target {t} (no if there are none)?
    gold: count(a) > 0 and share(t, a) > p

count:
  count:
    ask: How many entries are labelled {a}?
    gold: count(a)
  count-not:
    ask: How many entries are not labelled {a}?
    gold: count(~a)
  count-of-two:
    for: one_label
    ask: How many entries are labelled {a} or {b}?
    gold: count(a | b)
  count-neither:
    ask: How many entries are labelled neither {a} nor {b}?
    gold: count(~a & ~b)
  count-top-label:
    ask: What is the largest number of entries that any one label has?
    gold: max(count(x) for x in labels)
  count-labels-used:
    for: one_label
    ask: How many different labels occur in the entries?
    gold: sum(count(x) > 0 for x in labels)
  count-either:
    for: multi_label
    ask: How many entries are labelled {a}, {b} or both?
    gold: count(a | b)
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
    ask: How many entries with target {t} are labelled {a}?
    gold: count(t & a)
  count-in-target-not:
    for: targeted
    ask: How many entries with target {t} are not labelled {a}?
    gold: count(t & ~a)
  count-outside-target:
    for: targeted
    ask: Excluding target {t}, how many entries are labelled {a}?
    gold: count(a & ~t)

calculation:
  difference:
    ask: What is the absolute difference between the {a} and {b} counts?
    gold: abs(count(a) - count(b))
  surplus:
    ask: By how many do {a} entries outnumber {b} entries (0 if they don't)?
    gold: max(count(a) - count(b), 0)
  behind-top:
    ask: How many entries is {a} behind the most common label (0 if it leads)?
    gold: max(count(x) for x in labels) - count(a)
  sum:
    for: one_label
    ask: What is the combined count of {a} and {b} entries?
    gold: count(a) + count(b)
  target-difference:
    for: targeted
    ask: For target {t}, what is the absolute difference between the {a} and {b} counts?
    gold: abs(count(t & a) - count(t & b))
  cross-target-sum:
    for: targeted
    ask: How many {a} entries do targets {t} and {u} have in total?
    gold: count(t & a) + count(u & a)
  percent:
    ask: What percentage of the entries are labelled {a}?
    gold: share(a)
  percent-not:
    ask: What percentage of the entries are not labelled {a}?
    gold: share(~a)
  percent-of-two:
    for: one_label
    ask: What percentage of the entries are labelled {a} or {b}?
    gold: share(a | b)
  percent-neither:
    ask: What percentage of the entries are labelled neither {a} nor {b}?
    gold: share(~a & ~b)
  percent-top-label:
    ask: What is the highest percentage of entries that any one label covers?
    gold: max(share(x) for x in labels)
  points-apart:
    ask: How many percentage points apart are the shares of {a} and {b}?
    gold: abs(share(a) - share(b))
  points-over-mark:
    ask: How many percentage points above {p}% is the share of {a} (0 if not above)?
    gold: max(share(a) - p, 0)
  percent-either:
    for: multi_label
    ask: What percentage of entries are labelled {a}, {b} or both?
    gold: share(a | b)
  percent-together:
    for: multi_label
    ask: What percentage of entries are labelled both {a} and {b}?
    gold: share(a & b)
  percent-many-labels:
    for: multi_label
    ask: What percentage of entries have {j} or more labels?
    gold: share(with_at_least(j))
  percent-cell:
    for: targeted
    ask: What percentage of all entries have both target {t} and label {a}?
    gold: share(t & a)
