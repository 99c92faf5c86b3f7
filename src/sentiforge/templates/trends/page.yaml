pitch: >-
  Can a model tell an analyst what changed, where, and by how much? It sees a dated feed of posts and answers a question
  about their hidden labels. Unless they come from the maintainer's own corpus, dates and segments are assigned.
# The baselines that a build scores for the manifest and the card.
floors: {baselines: [prior, skim, first-tenth, reader/90, human], by: [size, dataset]}
# The wording of the report's page. `heat` adds how to read a heat map.
baselines: >-
  Prior reads nothing but knows the other feeds, so it is the floor unless dates are real. Skim has the right labels of 30 posts, and
  reader/90 of 90% of them. If the source has one person's labels, human counts those.
sections:
  over_time:
    title: Shares over time
    note: One feed for each of the commonest labels, the largest that the most systems answered. A gap is a missing or invalid reply.
  size:
    title: Feed size
    note: Accuracy against the number of posts, beside the reference readers, with a bar for its 95% interval. Where bars overlap, a rise or fall may be chance. A hollow mark has too few feeds for an interval. The charts show up to eight leading systems.
  label:
    title: Which way shares err
    note: The mean of reply minus gold, in points, over the share questions. Above 0 is too high.
    heat: true
  segment:
    title: Segments
    note: How far shares are off, in points.
    heat: true
  question_type:
    title: Question types
    note: Accuracy on each type.
    heat: true
  dataset:
    title: Data sets
    note: Accuracy on each data set, with its sizes pooled.
    heat: true
  confusion:
    title: Rose, fell or held
    note: A confusion matrix of the change questions, with data sets and sizes pooled. Rows are the gold and columns the reply. Invalid is no usable reply, a missing one included.
  entry_confusion:
    title: Entry labels
    note: How each system that classifies, then counts labelled the posts. Rows are the gold and columns its label; invalid is no usable reply. Each distinct post counts once.
