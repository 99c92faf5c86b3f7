# What a leaderboard says of each benchmark. The examples are made up, and model-written.
# `baselines` gives each row's name on the page, the baseline behind it, and what that does.
aggregation:
  about: >-
    Can a system count and compare the sentiment of many texts at once? It reads a sample of texts without their labels,
    and answers a question about the whole sample.
  example:
    texts: [The new timetable is a gift., Forty minutes late again., Nobody answers the help line.]
    question: Are more of these texts negative than positive?
    answer: "yes"
  by: [size, dataset]
  baselines: &readers
    The floor: [prior, "reads nothing, and guesses from each label's usual share"]
    The skim: [skim, "knows the labels of 30 texts, and guesses the rest"]
    The ceiling: [gold, "knows every label, and counts without a slip"]
trends:
  about: >-
    Can a system tell how sentiment changed, where, and by how much? It reads a dated feed of posts without their labels,
    and answers an analyst's question about the feed.
  example:
    texts: ["3 May: Lovely crust.", "20 May: Quick and friendly.", "4 June: Cold on arrival.", "18 June: Still my favourite."]
    question: Did the share of negative posts rise, fall or hold from May to June?
    answer: It rose.
  by: [size, dataset]
  baselines: *readers
sentieval:
  about: >-
    Can a system do many kinds of sentiment analysis, however the instruction is worded? It reads one text at a time, and
    gives its sentiment, emotion or stance, or the opinions in it.
  example:
    texts: ["The screen is gorgeous, but the battery gives up by noon."]
    question: What is the sentiment towards the battery?
    answer: negative
  by: [dataset]
  baselines:
    The floor: [prior, "reads nothing, and gives each data set's commonest answer"]
    The ceiling: [gold, gives every answer rightly]
negation:
  about: >-
    Does a sentiment tool understand negation? It reads one sentence at a time, in which a word such as "not" or "never"
    may turn the meaning, and gives its sentiment. The sentences are templated and model-labelled.
  example:
    texts: [I would not call this kettle reliable.]
    question: Is this sentence positive, negative or neutral?
    answer: negative
  by: []
  baselines:
    The floor: [prior, "reads nothing, and gives the commonest answer"]
    The ceiling: [gold, gives every answer rightly]
