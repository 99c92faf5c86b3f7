# The real data sets. Descriptions and meanings are model-written, and the segments are invented.

service:
  <<: &cebab
    reader: cebab
    repository: CEBaBing/CEBaB
    file: CEBaB-v1.1.zip
    credit: CEBaB, Abraham et al. 2022; edited and labelled by crowd workers
    votes: {Negative: negative, Positive: positive, unknown: neutral}
  aspect: service
  description: The entries are restaurant reviews, and the labels give the writer's opinion of the service alone.
  labels:
    negative: the writer finds fault with the service
    positive: the writer praises the service
    neutral: the review gives no opinion of the service
  period: week
  segment_noun: branch
  segment_names: [Ashford, Brookside, Cedarton, Dunmore, Elmhurst, Foxley]

food:
  <<: *cebab
  aspect: food
  description: The entries are restaurant reviews, and the labels give the writer's opinion of the food alone.
  labels:
    negative: the writer finds fault with the food
    positive: the writer praises the food
    neutral: the review gives no opinion of the food
  period: month
  segment_noun: restaurant
  segment_names: [Juniper, Lantern, Magnolia, Orchard, Pebble, Willow]

emotion:
  reader: goemotions
  repository: google-research/google-research
  file: goemotions/data/train.tsv
  credit: GoEmotions, Demszky et al. 2020; labelled by the raters of that study
  description: >-
    The entries are Reddit comments, and the labels give the kind of emotion that the writer expresses.
    In the texts, [NAME] stands for a person's name and [RELIGION] for a religious term.
  labels:
    anger: anger, annoyance or disapproval
    disgust: disgust or revulsion
    fear: fear or nervousness
    joy: any pleasant feeling, namely joy, admiration, amusement, approval, caring, desire, excitement, gratitude, love, optimism, pride or relief
    sadness: sadness, disappointment, embarrassment, grief or remorse
    surprise: surprise, realisation, confusion or curiosity
    neutral: no particular emotion
  # The authors' grouping of their 28 labels, which the file gives by number.
  ids:
    anger: [2, 3, 10]
    disgust: [11]
    fear: [14, 19]
    joy: [0, 1, 4, 5, 8, 13, 15, 17, 18, 20, 21, 23]
    sadness: [9, 12, 16, 24, 25]
    surprise: [6, 7, 22, 26]
    neutral: [27]
  period: day
  segment_noun: forum
  segment_names: [Atlas, Birch, Cobalt, Delta, Granite, Quartz]
