pitch: >-
  Can a model do many sentiment tasks under varied instructions? This is a reconstruction of SentiEval (Zhang et al.
  2024), and its scores are not comparable with that paper's.
# The baselines that a build scores for the manifest and the card.
floors: {baselines: [prior], by: []}
# The wording of the report's page. `heat` adds how to read a heat map.
sections:
  task:
    title: Tasks
    note: Exact match on each task.
    heat: true
  own_metric:
    title: Data sets
    note: Each data set on its own metric.
    heat: true
  shots:
    title: Zero-shot against few-shot
    note: Exact match by the number of examples for each label. The settings hold different rows, so small gaps may be chance.
    heat: true
  one_shot_setting:
    title: Zero-shot against few-shot
    note: All these items have the same number of examples. Both settings need a release built without --shots, and a report that selects both.
  instructions:
    title: Prompt sensitivity
    note: The gap in exact match between a system's worst and best instruction, over the same rows. A stronger blue is more sensitive. The random baseline shows the gap that chance alone can give.
  confusion:
    title: Confusion matrices
    note: For each data set that has labels, with its shots and instructions pooled. Rows are the gold and columns the reply. Invalid is no usable reply, a missing one included.
