# Two views of the synthetic reviews. The fields are those of corpora.yaml.

demo-sentiment:
  credit: Synthetic, from model-written templates
  description: The entries are restaurant reviews, and the labels give their overall sentiment.
  labels:
    negative: the writer finds fault
    neutral: the writer neither praises nor finds fault
    positive: the writer praises
  period: week
  segment_noun: branch
  segment_names: [Ashford, Brookside, Cedarton, Dunmore, Elmhurst, Foxley]

demo-food:
  category: food
  credit: Synthetic, from model-written templates
  description: The entries are restaurant reviews, and the labels give the writer's opinion of the food alone, drinks aside.
  labels:
    negative: the writer finds fault with the food
    neutral: the writer neither praises nor finds fault with the food
    positive: the writer praises the food
  period: month
  segment_noun: restaurant
  segment_names: [Juniper, Lantern, Magnolia, Orchard, Pebble, Willow]
