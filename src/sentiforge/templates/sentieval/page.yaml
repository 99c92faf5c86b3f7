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
    note: All these items have the same number of examples. A release built without --shots has both settings.
  instructions:
    title: Prompt sensitivity
    note: The gap in exact match between a system's worst and best instruction, over the same rows. Darker is more sensitive. The random baseline shows the gap that chance alone can give.
