# The eight corpora of the aggregation benchmark.
# `labels` is in the order of the source's ids. `quotas` counts the questions of each type:
# existence, comparison, count, calculation (number), calculation (percentage).
# `varied` holds what differs under --mix varied, which needs a larger pool.

te-sentiment:
  family: single_label
  repository: cardiffnlp/tweet_eval
  file: sentiment/{split}-00000-of-00001.parquet
  credit: Rosenthal et al. 2017 (SemEval-2017 task 4A)
  quotas: [7, 23, 8, 2, 10]
  description: The entries are tweets, and the labels give their overall sentiment.
  labels:
    negative: the writer is displeased or critical
    neutral: neither negative nor positive
    positive: the writer is pleased or approving

te-hate:
  family: single_label
  repository: cardiffnlp/tweet_eval
  file: hate/{split}-00000-of-00001.parquet
  credit: Basile et al. 2019 (SemEval-2019 task 5)
  quotas: [10, 22, 5, 4, 9]
  description: The entries are tweets, and the labels say whether they are hate speech against immigrants or women.
  labels:
    non-hate: not hate speech against these groups
    hate: hate speech against immigrants or women

te-offensive:
  family: single_label
  repository: cardiffnlp/tweet_eval
  file: offensive/{split}-00000-of-00001.parquet
  credit: Zampieri et al. 2019 (SemEval-2019 task 6)
  quotas: [9, 21, 6, 4, 10]
  description: The entries are tweets, and the labels say whether their language is offensive.
  labels:
    non-offensive: free of insults, threats and profanity
    offensive: holds an insult, a threat or profanity, veiled or direct

ste-hate:
  family: single_label
  repository: cardiffnlp/super_tweeteval
  file: data/tweet_hate/{split}.jsonl
  credit: Sachdeva et al. 2022
  quotas: [9, 23, 6, 3, 9]
  description: The entries are tweets, and the labels say whether they are hate speech and, if so, on what ground.
  labels:
    hate_gender: hate speech about gender
    hate_race: hate speech about race
    hate_sexuality: hate speech about sexual orientation
    hate_religion: hate speech about religion
    hate_origin: hate speech about national origin or migration
    hate_disability: hate speech about disability
    hate_age: hate speech about age
    not_hate: not hate speech

ste-emotion:
  family: multi_label
  repository: cardiffnlp/super_tweeteval
  file: data/tweet_emotion/{split}.jsonl
  credit: Mohammad et al. 2018 (SemEval-2018 task 1)
  quotas: [10, 29, 11, 3, 12]
  description: The entries are tweets, and the labels are the emotions that their writers express.
  labels: [anger, anticipation, disgust, fear, joy, love, optimism, pessimism, sadness, surprise, trust]

ste-topic:
  family: multi_label
  repository: cardiffnlp/super_tweeteval
  file: data/tweet_topic/{split}.jsonl
  credit: Antypas et al. 2022
  quotas: [10, 28, 10, 3, 14]
  description: The entries are tweets, and the labels are their topics.
  labels:
    [
      arts_&_culture, business_&_entrepreneurs, celebrity_&_pop_culture, diaries_&_daily_life,
      family, fashion_&_style, film_tv_&_video, fitness_&_health, food_&_dining, gaming,
      learning_&_educational, music, news_&_social_concern, other_hobbies, relationships,
      science_&_technology, sports, travel_&_adventure, youth_&_student_life,
    ]

ste-sentiment:
  family: targeted
  repository: cardiffnlp/super_tweeteval
  file: data/tweet_sentiment/{split}.jsonl
  credit: Rosenthal et al. 2017 (SemEval-2017 task 4C)
  quotas: [14, 30, 8, 5, 13]
  description: The entries are tweets, and the labels give the writer's sentiment toward a target.
  labels:
    negative: unfavourable toward the target
    neutral: neither unfavourable nor favourable toward the target
    positive: favourable toward the target
  label_ids: [negative, negative, neutral, positive, positive]
  targets: [ira, kane, ps4, sharknado]
  other_targets: [dunkin, gucci, milan]
  varied:
    filler_targets: [ant-man, dunkin, frank ocean, gucci, ice cube, kendrick, milan, nicki, shawn]

te-stance:
  family: targeted
  repository: cardiffnlp/tweet_eval
  file: stance_{target}/{split}-00000-of-00001.parquet
  credit: Mohammad et al. 2016 (SemEval-2016 task 6)
  quotas: [14, 30, 7, 6, 13]
  description: >-
    The entries are tweets, and the labels give the writer's stance toward a target. The target
    "abortion" stands for legal abortion, "climate" for the claim that climate change is a real
    concern, and "feminist" for the feminist movement.
  labels:
    none: no stance toward the target can be told
    against: opposes the target
    favor: supports the target
  targets: [abortion, climate, feminist]
  other_targets: [atheism, hillary]
  varied:
    splits: [train, validation, test]
    filler_targets: [atheism, hillary]
    description: >-
      The entries are tweets, and the labels give the writer's stance toward a target. The target
      "abortion" stands for legal abortion, "climate" for the claim that climate change is a real
      concern, "feminist" for the feminist movement, and "hillary" for Hillary Clinton.
