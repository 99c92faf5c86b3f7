# Where the data sets of Shi et al. differ from aggregation/corpora.yaml. A field here replaces the
# one there. Their questions use the source's own names for targets.

ste-emotion:
  labels: [anger, anticipation, disgust, fear, joy, love, optimism, pessimism, sadness, surprise, trust]

ste-topic:
  labels:
    [
      arts_&_culture, business_&_entrepreneurs, celebrity_&_pop_culture, diaries_&_daily_life,
      family, fashion_&_style, film_tv_&_video, fitness_&_health, food_&_dining, gaming,
      learning_&_educational, music, news_&_social_concern, other_hobbies, relationships,
      science_&_technology, sports, travel_&_adventure, youth_&_student_life,
    ]

ste-sentiment:
  description: The entries are tweets, and the labels give the writer's sentiment toward a target.
  targets: [ira, kane, ps4, sharknado]
  other_targets: [dunkin, gucci, milan]
  target_names: {}

te-stance:
  description: >-
    The entries are tweets, and the labels give the writer's stance toward a target. The target
    "abortion" stands for legal abortion, "climate" for the claim that climate change is a real
    concern, and "feminist" for the feminist movement.
  target_names: {}
