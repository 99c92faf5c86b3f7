# Three views of the synthetic reviews. The fields are those of corpora.yaml.

demo-sentiment:
  family: single_label
  credit: Synthetic, from model-written templates
  quotas: [7, 23, 8, 2, 10]
  description: The entries are restaurant reviews, and the labels give their overall sentiment.
  labels:
    negative: the writer finds fault
    neutral: the writer neither praises nor finds fault
    positive: the writer praises

demo-topics:
  family: multi_label
  credit: Synthetic, from model-written templates
  quotas: [10, 29, 11, 3, 12]
  description: The entries are restaurant reviews, and the labels are the topics that they judge.
  labels: [food, service, price, ambience, drinks, location]

demo-aspects:
  family: targeted
  credit: Synthetic, from model-written templates
  quotas: [14, 30, 8, 5, 13]
  description: The entries are restaurant reviews, and the labels give the writer's sentiment toward one topic, the target.
  labels:
    negative: the writer finds fault with the target
    neutral: the writer neither praises nor finds fault with the target
    positive: the writer praises the target
  targets: [food, service, price, ambience]
  other_targets: [drinks, location]
